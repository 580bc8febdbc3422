"""What has changed since yesterday. Old reports are deleted, so each hands the statuses of then on to the next."""

from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from invoice_assets.model.holds import STATUSES
from invoice_assets.model.money import to_major
from invoice_assets.model.published_tables import INVOICE_KEY, RECONCILIATION
from invoice_assets.model.schema import TableRow
from invoice_assets.model.wording import shown
from invoice_assets.publishing.generations import DamagedOutputError, Generation
from invoice_assets.publishing.report_rows import DOCUMENT_HEADINGS, document_cells, listed, status_label
from invoice_assets.publishing.sheets import Worksheet

TITLE = "Changes since yesterday"
HEADINGS = (*DOCUMENT_HEADINGS, "Was", "Now")
EARLIER = "earlier_statuses.parquet"


def changes_sheet(documents: pa.Table, generation: Generation, previous: Generation | None) -> Worksheet:
    try:
        before = _earlier_statuses(generation, previous) if previous else None
    except DamagedOutputError:
        before = None
    if before is None:
        return Worksheet(TITLE, HEADINGS, [], "There is no earlier report to compare with.")
    pq.write_table(before, generation.path / EARLIER)
    joined = documents.join(before, list(INVOICE_KEY), right_suffix="_before")
    is_changed = pc.field("status") != pc.field("status_before")
    is_restated = pc.field("gross_minor") != pc.field("gross_minor_before")
    changed = joined.filter(pc.field("status_before").is_null() | is_changed | is_restated)

    def cells(row: TableRow) -> tuple[Any, ...]:
        was = STATUSES[row["status_before"]].label if row["status_before"] in STATUSES else "New"
        if row["gross_minor_before"] not in (None, row["gross_minor"]):
            was += f", with a total of {to_major(row['gross_minor_before'], row['currency_before']):,}"
        return (*document_cells(row), was, status_label(row))

    new_count = changed["status_before"].null_count
    then = datetime.fromisoformat(before.schema.metadata[b"published_at"].decode())
    note = f"Since the report of {shown(then)}: {len(changed) - new_count:,} changed and {new_count:,} new."
    changed = changed.sort_by([(name, "ascending") for name in ("status_before", *INVOICE_KEY)])
    return listed(TITLE, HEADINGS, changed, cells, note)


def _earlier_statuses(generation: Generation, previous: Generation) -> pa.Table:
    """Those of the last report before today or, on the first day, of the first report."""
    days = {datetime.fromisoformat(each.published_at).astimezone().date() for each in (generation, previous)}
    if len(days) == 1 and EARLIER in previous.files:
        with pq.ParquetFile(previous.file(EARLIER)) as file:
            return file.read()
    rows = previous.read(RECONCILIATION, [*INVOICE_KEY, "status", "gross_minor", "currency"])
    return rows.replace_schema_metadata({"published_at": previous.published_at})
