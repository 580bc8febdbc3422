"""Bills against their orders and receipts."""
