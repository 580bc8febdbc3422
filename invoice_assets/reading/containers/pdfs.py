"""The files that are attached to a PDF, apart from its own e-invoice, which is read with its pages."""

from contextlib import suppress
from dataclasses import replace

from invoice_assets.reading.containers.parts import Allowance, Part
from invoice_assets.reading.failures import UnreadableError
from invoice_assets.reading.pdf.embedded import embedded_files, is_einvoice, own_einvoice
from invoice_assets.reading.pdf.files import open_pdf


def opened(file: Part, allowance: Allowance) -> list[Part]:
    own, parts = None, []
    with suppress(UnreadableError), open_pdf(file.data) as pdf:  # reading its pages reports a damaged one
        own = own_einvoice(pdf, allowance.limits)
        parts = [Part(*embedded) for embedded in embedded_files(pdf, allowance.limits)]
    others = [part for part in parts if part.data != own]
    # ZUGFeRD and ISDOC refer to each embedded supporting document as "#ef=" and a name, which may since have changed.
    are_all_named = own is not None and own.count(b"#ef=") >= len(others)
    return [replace(part, aside=_aside(part, own, are_all_named)) for part in others]


def _aside(part: Part, einvoice: bytes | None, is_named: bool) -> str | None:
    """An e-invoice's supporting documents, such as the hotel bill that it recharges, are named in its XML."""
    is_no_page = part.kind not in ("pdf", "image", "xml", "email")
    if einvoice and (is_named or is_no_page or (part.name and part.name.encode() in einvoice)):
        return "a supporting document of the e-invoice"
    return "the PDF's own data" if part.kind == "xml" and not is_einvoice(part.data) else None


def page_count(data: bytes) -> int:
    """0 if it does not open."""
    with suppress(UnreadableError), open_pdf(data) as pdf:
        return pdf.page_count
    return 0
