"""What kind of document it is, from its root element, its type code and the sign of its total together."""

from dataclasses import dataclass
from decimal import Decimal

from invoice_assets.extraction.einvoice.syntax import meanings
from invoice_assets.extraction.einvoice.tree import Node
from invoice_assets.model.invoice import DocumentType


@dataclass(frozen=True)
class Kind:
    document_type: DocumentType
    doubt: str | None = None
    replacement_notice: str | None = None
    is_stated_as_invoice: bool = False
    """It is a credit note whose amounts have an invoice's signs."""


def kind_of(document: Node, stated_gross: Decimal | None) -> Kind:
    text = document.text("type_code") or ""
    code = text.lstrip("0")
    meant = meanings(document.syntax.types, code)
    if document.flag("is_other") or "other" in meant:
        return Kind("other")
    is_negative = (stated_gross or 0) < 0
    is_called_credit = document.flag("is_credit") or "credit_note" in meant

    doubt = None
    if document.flag("is_test"):
        doubt = "The e-invoice is marked as a test"
    elif "self_billed" in meant or document.flag("is_self_billed"):
        doubt = "It is self-billed: the buyer issued it, so it may be in the ledger already"
    elif is_called_credit and is_negative:
        doubt = "It is a credit note with a negative total, which may mean a refund or the reversal of one"
    elif text and not meant:
        doubt = f"Its type code, {text[:20]}, is not that of an invoice or a credit note"

    if is_negative or is_called_credit:
        return Kind("credit_note", doubt, is_stated_as_invoice=not is_negative)
    notice = f"Type code {code}: a corrected invoice" if "corrected" in meant else document.text("replacement_notice")
    return Kind("invoice", doubt, notice)
