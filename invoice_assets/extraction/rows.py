"""What is cached of a file's layout and invoices."""

from dataclasses import asdict
from typing import Any

from invoice_assets.extraction.documents.elements import layout_elements
from invoice_assets.extraction.invoices import extract_invoices, rank_contents
from invoice_assets.model.invoice import Buyer, Invoice
from invoice_assets.model.invoice_rows import invoice_to_row
from invoice_assets.model.pages import PageView, Reading


def extraction_rows(buyer: Buyer, reading: Reading) -> list[dict[str, Any]]:
    def views(invoice: Invoice) -> list[PageView]:
        spans = [range(aside.first_page, aside.last_page + 1) for aside in invoice.set_aside]
        spans.append(range(invoice.first_page, invoice.last_page + 1))
        return [page.view for page in reading.pages if any(page.view.number in span for span in spans)]

    rankings = rank_contents(reading)
    elements = [asdict(element) | {"bbox": list(element.bbox)} for element in layout_elements(rankings)]
    first, *others = (
        invoice_to_row(invoice, "", views(invoice)) for invoice in extract_invoices(reading, buyer, rankings)
    )
    return [first | {"elements": elements}, *others]
