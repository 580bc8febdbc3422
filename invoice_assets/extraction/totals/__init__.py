"""The total and its parts: the likeliest figures that add up."""
