"""The company's tables, read as ERPs and people save them."""
