"""The files that are attached to a PDF."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import chain

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from invoice_assets.model.limits import Limits
from invoice_assets.reading.failures import UnreadableError
from invoice_assets.reading.pdf.files import Pdf

INVOICE_ROOT = re.compile(
    rb"<([\w.-]+:)?(CrossIndustry(Invoice|Document)|FatturaElettronica(Semplificata)?|Faktura|Facturae|Comprobante|NFe)"
    rb"[\s>]|xsd:(Invoice|CreditNote)-2|isdoc\.cz/namespace"
)
STANDARD_NAMES = ("factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml", "invoice.isdoc")


def is_einvoice(xml: bytes) -> bool:
    return INVOICE_ROOT.search(xml) is not None


def own_einvoice(pdf: Pdf, limits: Limits) -> bytes | None:
    """The XML of a Factur-X, ZUGFeRD, XRechnung or ISDOC.PDF file, or any other e-invoice that it carries."""
    xml_files = [file for file in _listed(pdf) if file.get_name().lower().endswith((".xml", ".isdoc"))]
    for file in sorted(xml_files, key=lambda file: file.get_name().lower() not in STANDARD_NAMES):
        xml = _data(file)
        if error := limits.size_error(len(xml)):
            raise UnreadableError(f"Embedded XML: {error}")
        if is_einvoice(xml):
            return xml
    return None


def embedded_files(pdf: Pdf, limits: Limits) -> list[tuple[str, bytes]]:
    """Those of the document, then those pinned to a page; each once."""
    files: dict[tuple[str, bytes], None] = {}
    size = 0
    for file in chain(_listed(pdf), _pinned(pdf) if pdf.page_count <= limits.pages else ()):
        if (found := (file.get_name(), _data(file))) not in files:
            files[found], size = None, size + len(found[1])
        if size > 2 * limits.file_bytes:
            break  # past the limit even without the PDF's own e-invoice, so the caller refuses them
    return list(files)


def _listed(pdf: Pdf) -> list[pdfium.PdfAttachment]:
    return [pdf.document.get_attachment(index) for index in range(pdf.document.count_attachments())]


def _pinned(pdf: Pdf) -> Iterator[pdfium.PdfAttachment]:
    for number in range(pdf.page_count):
        with closing(pdf.document[number]) as page:
            for index in range(raw.FPDFPage_GetAnnotCount(page)):
                annotation = raw.FPDFPage_GetAnnot(page, index)
                file = raw.FPDFAnnot_GetFileAttachment(annotation)
                raw.FPDFPage_CloseAnnot(annotation)
                if file:
                    yield pdfium.PdfAttachment(file, pdf.document)


def _data(file: pdfium.PdfAttachment) -> bytes:
    try:
        return bytes(file.get_data())
    except pdfium.PdfiumError:
        return b""
