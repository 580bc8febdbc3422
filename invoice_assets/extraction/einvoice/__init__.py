"""E-invoices. Each format is a table of paths in `syntaxes/`, and one parser reads them all."""

from invoice_assets.extraction.einvoice.parsing import parse_einvoices

__all__ = ["parse_einvoices"]
