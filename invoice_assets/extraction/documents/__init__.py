"""The documents in a file: where each starts, which are copies, and which come with XML."""
