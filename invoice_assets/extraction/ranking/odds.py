"""What arithmetic is worth beside the ranking, in log-odds. Cross-validation is flat around these values."""

# For figures that add up, over figures that do not.
ADDS_UP = 6.0
# Against a figure that is not printed as such: one that is worked out, or is a second reading of the pixels.
DERIVED = 2.0
# A candidate with lower odds than these cannot be rescued by adding up.
POSSIBLE = -ADDS_UP
# For what a rule settles.
CERTAIN = 30.0
