"""Fitting the model that ranks candidates, and the trust in what it chooses."""
