"""How likely each candidate is in each role, by a fitted network."""
