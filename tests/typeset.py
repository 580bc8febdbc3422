"""Invoices from pages that are typed as plain text."""

from fixtures.typeset import PAGE_BREAK, typeset
from invoice_assets.extraction.invoices import extract_invoices
from invoice_assets.model.invoice import Buyer
from invoice_assets.model.pages import Reading

__all__ = ["PAGE_BREAK", "PLAIN_INVOICE", "invoice_ending", "invoice_in", "invoices_in", "typeset"]

PLAIN_INVOICE = """^Tern Engineering Ltd                                         ^Invoice
4 Dock Road, Leeds LS10 1AB                                   Invoice no: T-2041
Bill to                                                       Invoice date: 17 March 2026
Avon Assembly Ltd                                             Account number: 55501234

Description                              Qty           Price           Amount
Pump overhaul                              2          500.00         1,000.00
                                         Subtotal                    1,000.00
                                         VAT 20%                       200.00
                                         Total                      £1,200.00
"""


def invoices_in(text, buyer=None, **options):
    return extract_invoices(Reading((typeset(text, **options),)), buyer or Buyer())


def invoice_ending(text, buyer=None):
    """A plain invoice for £1,200.00, with these lines under its total."""
    return invoice_in(f"{PLAIN_INVOICE}{text}\n", buyer)


def invoice_in(text, buyer=None, **options):
    (invoice,) = invoices_in(text, buyer, **options)
    return invoice
