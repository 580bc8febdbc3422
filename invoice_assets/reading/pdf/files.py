"""Opening PDFs. PDFium is not thread-safe, so every use of it, closing included, is under one lock."""

import threading
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from invoice_assets.model.pages import Code, Line
from invoice_assets.reading.failures import UnreadableError

_LOCK = threading.RLock()


class Pdf:
    def __init__(self, document: pdfium.PdfDocument) -> None:
        self.document = document
        self.page_count = len(document)
        self.pictures_read: dict[Hashable, tuple[list[Line], list[Code]]] = {}
        """A letterhead is on every page, and is read once."""

    @contextmanager
    def page(self, index: int) -> Iterator[pdfium.PdfPage]:
        """Form fields, stamps and typed notes become part of the page, and are read like the rest of it."""
        page = self.document[index]
        if _prepare_annotations(page):
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
            page.close()
            page = self.document[index]
        with closing(page):
            yield page


@contextmanager
def open_pdf(data: bytes) -> Iterator[Pdf]:
    with _LOCK:
        try:
            with closing(pdfium.PdfDocument(data[max(0, data.find(b"%PDF-")) :])) as document:
                if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
                    document.init_forms()
                yield Pdf(document)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableError("The PDF is locked: it needs a password") from error
            raise UnreadableError("The PDF is damaged or incomplete") from error


def _prepare_annotations(page: pdfium.PdfPage) -> bool:
    """Whether any is drawn. Flattening would bring out those that are only for the printer, so they are hidden."""
    is_any_drawn = False
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_NOVIEW:
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
        is_any_drawn |= raw.FPDFAnnot_GetSubtype(annotation) not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
        raw.FPDFPage_CloseAnnot(annotation)
    return is_any_drawn
