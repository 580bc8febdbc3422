"""What only the original tells of an invoice: the e-mails that it came in, and all that its XML says."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from invoice_assets.extraction.einvoice.readable import Readable, readable_invoice
from invoice_assets.extraction.einvoice.tree import UnreadableXml
from invoice_assets.model.limits import Limits
from invoice_assets.model.pages import LOT_STEP, PageView
from invoice_assets.reading.containers.parts import Envelope, Part
from invoice_assets.reading.failures import UnreadableError, damage_reported
from invoice_assets.reading.file_types import file_type
from invoice_assets.reading.render import file_at, pdf_views
from invoice_assets.records.originals import read_original
from invoice_assets.review.case import Case

MOST_EMBEDDED_PAGES = 20


@dataclass(frozen=True)
class Origin:
    """Empty where the original is missing or cannot be opened, as its row says why."""

    case: Case

    @property
    def envelopes(self) -> tuple[Envelope, ...]:
        return self._file.envelopes if self._file else ()

    @cached_property
    def einvoice(self) -> Readable | None:
        with suppress(UnreadableXml, IndexError):
            if self._file and self._file.kind == "xml":
                return readable_invoice(self._file.data, -self._place // LOT_STEP)
        return None

    @cached_property
    def embedded_pages(self) -> list[tuple[bytes, PageView]]:
        pages: list[tuple[bytes, PageView]] = []
        for pdf in self.einvoice.pdfs if self.einvoice else ():
            with suppress(UnreadableError):
                pages += [(pdf, view) for view in pdf_views(pdf, MOST_EMBEDDED_PAGES - len(pages), self.limits)]
        return pages

    @cached_property
    def limits(self) -> Limits:
        return self.case.snapshot.company.settings().limits

    @property
    def _place(self) -> int:
        return self.case.row["first_page"] or 0

    @cached_property
    def _file(self) -> Part | None:
        with suppress(UnreadableError), damage_reported("original"):
            data = read_original(self.case.snapshot.company, self.case.row["sha256"]) if self.case.has_original else b""
            if file_type(data) not in (None, "image", "pdf") or (data and self._place < 0):
                return file_at(data, self._place, self.limits)[0]
        return None
