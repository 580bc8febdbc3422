"""Whether the text of an e-mail is an invoice, or only a note that speaks of one."""

from invoice_assets.model.invoice import Invoice
from invoice_assets.values.text import squeezed

ONLY_MENTIONED = "It is the text of an e-mail, with no lines or tax, and may be only a notice or a reminder"


def is_laid_out(invoice: Invoice) -> bool:
    """A notice gives a number and a total too, but does not show what makes the total."""
    is_itemised = invoice.has_all_lines or (invoice.subtotal is not None and invoice.tax is not None)
    return invoice.invoice_id is not None and invoice.gross is not None and is_itemised


def is_covering_note(invoice: Invoice, words: str, others: list[Invoice]) -> bool:
    """`others` are what else the file holds."""
    if invoice.gross is None or not others:
        return invoice.gross is None
    if invoice.document_type == "other" or not invoice.invoice_id:
        return True
    numbers = [squeezed(other.invoice_id) for other in others if other.invoice_id]
    alike = [other for other in others if other.gross is not None and abs(other.gross) == abs(invoice.gross)]
    if squeezed(invoice.invoice_id) in numbers or any(not other.invoice_id for other in alike):
        return True
    is_about_another = any(number in squeezed(words) for number in numbers) or any(other.error for other in others)
    return not is_laid_out(invoice) and bool(alike or is_about_another)
