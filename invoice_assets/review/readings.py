"""One file's lines and words, fetched from `ocr_lines` when a page wants them."""

from contextlib import suppress

import pyarrow as pa

from invoice_assets.model.company import Company
from invoice_assets.model.document_tables import OCR_LINES
from invoice_assets.model.pages import Page
from invoice_assets.reading.line_rows import reading_from_rows
from invoice_assets.storage.tables import TableStore


def read_pages(company: Company, sha256: str) -> dict[int, Page]:
    """By number. None are given while a run is replacing the table, or if it is damaged."""
    if stored := TableStore(company.settings().storage.url or company.output.as_uri()).find(OCR_LINES):
        with suppress(OSError, pa.ArrowInvalid):
            reading = reading_from_rows(stored.rows_with("sha256", [sha256]).to_pylist())
            return {page.view.number: page for page in reading.pages}
    return {}
