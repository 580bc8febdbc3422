"""The first readings and their pages, fetched only for the few invoices that are looked at again."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.model.invoice import Invoice
from invoice_assets.model.invoice_rows import invoice_from_row
from invoice_assets.model.schema import TableRow
from invoice_assets.reading.line_rows import reading_from_rows
from invoice_assets.storage.tables import StoredTable

FILES_AT_A_TIME = 1000


class Pages(NamedTuple):
    """Names an invoice, whichever documents have its bytes."""

    sha256: str
    first_page: int

    @classmethod
    def of(cls, row: TableRow) -> "Pages":
        return cls(row["sha256"], row["first_page"])


class Opened(NamedTuple):
    row: TableRow
    invoice: Invoice
    sheet: Sheet | None
    """None where the values come from XML, which has nothing to teach or learn."""


class Shelf(NamedTuple):
    extracted: StoredTable
    lines: StoredTable

    def opened(self, wanted: Collection[Pages]) -> Iterator[Opened]:
        files = sorted({pages.sha256 for pages in wanted})
        for start in range(0, len(files), FILES_AT_A_TIME):
            yield from self._opened(files[start : start + FILES_AT_A_TIME], wanted)

    def _opened(self, files: list[str], wanted: Collection[Pages]) -> Iterator[Opened]:
        parts: dict[str, list[TableRow]] = defaultdict(list)
        for row in self.extracted.rows_with("sha256", files).to_pylist():
            parts[row["sha256"]] += [row] * (Pages.of(row) in wanted)
        lines: Iterable[TableRow] = (
            row for batch in self.lines.rows_with("sha256", files).to_batches(1000) for row in batch.to_pylist()
        )
        for sha256, own in groupby(lines, itemgetter("sha256")):
            printed = [
                page
                for content in reading_from_rows(list(own)).contents
                if content.xml is None
                for page in content.pages
            ]
            for row in parts[sha256]:
                pages = [page for page in printed if row["first_page"] <= page.view.number <= row["last_page"]]
                yield Opened(row, invoice_from_row(row), Sheet(pages) if any(page.lines for page in pages) else None)
