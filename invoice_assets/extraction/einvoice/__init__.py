"""E-invoices: UBL (also in a Peppol envelope), CII, XRechnung, Factur-X and ZUGFeRD 1 and 2."""

from invoice_assets.extraction.einvoice.parsing import parse_einvoice

__all__ = ["parse_einvoice"]
