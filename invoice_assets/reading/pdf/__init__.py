"""PDF pages: the text that a person can see on them, and their pixels."""
