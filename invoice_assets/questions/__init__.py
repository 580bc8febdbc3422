"""Questions and read-only SQL on the published tables."""
