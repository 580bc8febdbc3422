"""The items: the likeliest rows that add up."""
