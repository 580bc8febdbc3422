"""What the Dagster UI shows of a table and of a check."""

from typing import Any

import dagster as dg

from invoice_assets.model.schema import Table
from invoice_assets.storage.tables import StoredTable

PREVIEW_ROWS = 5
PREVIEW_CHARACTERS = 120
FAULTS_SHOWN = 200
# These can hold bank details, and Dagster's event log is kept outside `records/`.
NOT_PREVIEWED = {"evidence", "text", "xml", "content", "expected", "found", "detail", "problem", "cause", "difference"}


def described(table: Table) -> dict[str, Any]:
    """Arguments for the asset that is this table."""
    columns = [dg.TableColumn(column.name, str(column.type), column.description) for column in table.columns]
    metadata = {"dagster/column_schema": dg.TableSchema(columns), "dagster/table_name": table.name}
    return {"description": table.description, "metadata": metadata, "kinds": {"parquet"}}


def previewed(stored: StoredTable) -> dict[str, Any]:
    shown = [each.name for each in stored.table.columns if each.name not in NOT_PREVIEWED and not each.type.num_fields]
    first = next(stored.batches(shown, PREVIEW_ROWS), None)
    # A table's cells are shown as text, where Markdown would obey what a document says.
    records = [
        dg.TableRecord({key: _cell(value) for key, value in row.items()})
        for row in (first.to_pylist() if first else ())
    ]
    schema = dg.TableSchema([dg.TableColumn(column) for column in shown])
    return {"dagster/row_count": stored.row_count, "preview": dg.MetadataValue.table(records, schema)}


def check_result(faults: list[str], **options: Any) -> dg.AssetCheckResult:
    named: dict[str, Any] = {}
    if faults:  # the UI shows text at once, and JSON only after a click
        named = {"first_fault": faults[0], "faults": dg.MetadataValue.json(faults[:FAULTS_SHOWN])}
    return dg.AssetCheckResult(passed=not faults, metadata={"fault_count": len(faults), **named}, **options)


def _cell(value: Any) -> str:
    return "" if value is None else str(value)[:PREVIEW_CHARACTERS]
