"""Every stretch of a page that may be a field. Nothing here says which is."""
