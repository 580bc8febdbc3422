"""One file's lines and words, fetched from `ocr_lines` when a page wants them."""

from contextlib import suppress
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.model.company import Company
from invoice_assets.model.document_tables import OCR_LINES
from invoice_assets.model.pages import Page
from invoice_assets.reading.line_rows import reading_from_rows
from invoice_assets.storage.document_cache import read_segment, segment_keys
from invoice_assets.storage.tables import TableStore

# A table's files are never changed, so what is known of one holds for good.
_keys_in = lru_cache(maxsize=1000)(segment_keys)


def read_pages(company: Company, sha256: str) -> dict[int, Page]:
    """By number. None are given while a run is replacing the table, or if it is damaged."""
    stored = TableStore(company.settings().storage.url or company.output.as_uri()).find(OCR_LINES)
    for url in stored.urls if stored else ():
        with suppress(OSError, pa.ArrowInvalid):
            if sha256 in _keys_in(url):
                return _pages_in(url, sha256)
    return {}


@lru_cache(maxsize=16)
def _pages_in(url: str, sha256: str) -> dict[int, Page]:
    rows = read_segment(url)
    reading = reading_from_rows(rows.filter(pc.equal(rows["sha256"], sha256)).to_pylist())
    return {page.view.number: page for page in reading.pages}
