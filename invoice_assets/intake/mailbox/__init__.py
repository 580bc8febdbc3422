"""Taking mail from an IMAP folder into `records/`."""
