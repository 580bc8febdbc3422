"""Lines to layout elements and invoices; e-invoices."""
