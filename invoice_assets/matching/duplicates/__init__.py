"""Each bill against the others: twins, look-alikes and replacements."""
