"""How likely each chosen value is to be right, and whether that is enough."""
