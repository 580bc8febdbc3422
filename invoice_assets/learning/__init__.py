"""Reading an invoice again with what the company knows: its corrections, its tables and its earlier invoices."""
