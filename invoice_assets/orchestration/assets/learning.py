"""Reading invoices again with what the company knows."""

import pyarrow as pa

from invoice_assets.learning.directory import Directory
from invoice_assets.learning.knowledge import BILL, EXPORTED, Knowledge
from invoice_assets.learning.rereading import Rereading
from invoice_assets.learning.shelf import Shelf
from invoice_assets.learning.teachers import Example, teaching_rows
from invoice_assets.model.learning_tables import LESSONS, SECOND_READINGS, TEACHINGS
from invoice_assets.model.schema import Table
from invoice_assets.orchestration.step import Step
from invoice_assets.orchestration.table_assets import table_asset
from invoice_assets.records.decision_log import read_decisions
from invoice_assets.storage.tables import StoredTable

# A first reading depends on these alone, beside its file.
OF_FIRST_READINGS = ("product version", "reading settings", "company settings")


@table_asset(TEACHINGS, group="learning", reads=["decisions"])
def teachings(step: Step, decisions: pa.Table) -> pa.Table:
    """Most decisions leave these rows as they were, and then the second readings are reused."""
    return teaching_rows(read_decisions(step.company), decisions)


@table_asset(SECOND_READINGS, LESSONS, group="learning", reads=OF_FIRST_READINGS)
def second_readings(
    step: Step,
    extracted_invoices: StoredTable,
    ocr_lines: StoredTable,
    teachings: pa.Table,
    learnt_aliases: pa.Table,
    exports: StoredTable,
    suppliers: pa.Table,
    purchase_orders: StoredTable,
    posted_invoices: StoredTable,
) -> list[StoredTable]:
    orders = purchase_orders.arrow(["po_id", "supplier_id", "is_closed"])
    directory = Directory(suppliers.to_pylist(), learnt_aliases.to_pylist())
    knowledge = Knowledge(directory, orders, exports.arrow(EXPORTED), posted_invoices.arrow(BILL))
    examples = [Example.of(row) for row in teachings.to_pylist()]
    rereading = Rereading(Shelf(extracted_invoices, ocr_lines), knowledge, examples, _last(step, LESSONS))
    readings = rereading.second_readings(_last(step, SECOND_READINGS))
    step.metadata["invoices_read_again"] = rereading.read_count
    return [step.io.store.draft(SECOND_READINGS, readings), step.io.store.draft(LESSONS, rereading.lessons)]


def _last(step: Step, table: Table) -> pa.Table:
    """Its rows from the last run, if the first readings are still the same."""
    last = step.io.store.find(table)
    is_alike = last and step.survey.digests(OF_FIRST_READINGS).items() <= last.origin.observed.items()
    return last.arrow() if last and is_alike and last.is_sound else table.schema.empty_table()


ASSETS = (teachings, second_readings)
