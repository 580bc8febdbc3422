"""A PDF that carries its invoice as XML too."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from invoice_assets.extraction.documents.copies import completed
from invoice_assets.model.invoice import Doubt, Invoice
from invoice_assets.model.pages import Page
from invoice_assets.values.text import squeezed


def merged_with_page(stated: Invoice, shown: Invoice, pages: Sequence[Page]) -> Invoice:
    """The XML is the invoice, but a person approves what the pages show, so the two must agree."""
    agreed = {
        name: replace(evidence, reason="The page and the e-invoice's XML agree")
        for name, evidence in shown.evidence.items()
        if evidence.box and hasattr(shown, name) and getattr(shown, name) == getattr(stated, name)
    }
    text = squeezed(" ".join(line.text for page in pages for line in page.lines))
    merged = completed(stated, shown)
    return replace(
        merged,
        first_page=shown.first_page,
        last_page=shown.last_page,
        doubts=(*merged.doubts, *_disagreements(stated, shown, text)),
        evidence=merged.evidence | agreed,
    )


def _disagreements(stated: Invoice, shown: Invoice, text: str) -> Iterator[Doubt]:
    """A value that could not be picked out of the page need only be printed somewhere on it."""
    unsure = {doubt.field for doubt in shown.doubts}
    if stated.invoice_id and squeezed(stated.invoice_id) != squeezed(shown.invoice_id or ""):
        is_unread = shown.invoice_id is None or "invoice_id" in unsure
        if not (is_unread and squeezed(stated.invoice_id) in text):
            yield _doubt("invoice_id", "number", shown.invoice_id, stated.invoice_id)
    if stated.gross is not None and not _is_same_total(stated, shown, text):
        yield _doubt("gross", "total", shown.gross, stated.gross)
    for field, name in (("currency", "currency"), ("document_type", "type")):
        printed = getattr(shown, field)
        if printed and printed != getattr(stated, field) and field not in unsure and shown.gross is not None:
            yield _doubt(field, name, printed, getattr(stated, field))


def _is_same_total(stated: Invoice, shown: Invoice, text: str) -> bool:
    """XML keeps rounding and withholding out of its total, where a page may show its total with them."""
    totals = [stated.gross, None if stated.payment_notice else stated.payable]
    if shown.gross is None:
        return any(squeezed(f"{total.normalize():f}") in text for total in totals if total is not None)
    return any(abs(total) == abs(shown.gross) for total in totals if total is not None)


def _doubt(field: str, name: str, printed: object, stated: object) -> Doubt:
    page = f"The page gives the {name} as {printed}" if printed is not None else f"The page shows no {name}"
    return Doubt(field, f"{page}, but its XML has {stated}")
