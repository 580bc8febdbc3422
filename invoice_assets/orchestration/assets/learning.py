"""Reading invoices again with what the company knows."""

import pyarrow as pa

from invoice_assets.learning.directory import Directory
from invoice_assets.learning.knowledge import BILL, EXPORTED, Knowledge
from invoice_assets.learning.rereading import Rereading
from invoice_assets.learning.shelf import Pages, Shelf
from invoice_assets.learning.teachers import corrected_examples
from invoice_assets.model.learning_tables import LESSONS, SECOND_READINGS
from invoice_assets.model.schema import Table
from invoice_assets.orchestration.step import Step
from invoice_assets.orchestration.table_assets import table_asset
from invoice_assets.records.decision_log import read_decisions
from invoice_assets.storage.tables import StoredTable

# A first reading depends on these alone, beside its file.
OF_FIRST_READINGS = ("product version", "reading settings", "company settings")


@table_asset(SECOND_READINGS, LESSONS, group="learning", reads=["decisions", *OF_FIRST_READINGS])
def second_readings(
    step: Step,
    extracted_invoices: StoredTable,
    ocr_lines: StoredTable,
    decisions: StoredTable,
    exports: StoredTable,
    suppliers: pa.Table,
    purchase_orders: StoredTable,
    posted_invoices: StoredTable,
) -> list[StoredTable]:
    orders = purchase_orders.arrow(["po_id", "supplier_id", "is_closed"])
    knowledge = Knowledge(
        Directory(suppliers.to_pylist()), orders, exports.arrow(EXPORTED), posted_invoices.arrow(BILL)
    )
    choices = decisions.arrow([*Pages._fields, "supplier_id"]).drop_null().to_pylist()
    examples, chosen = (
        corrected_examples(read_decisions(step.company)),
        {Pages.of(row): row["supplier_id"] for row in choices},
    )
    rereading = Rereading(Shelf(extracted_invoices, ocr_lines), knowledge, examples, chosen, _last(step, LESSONS))
    readings = rereading.second_readings(_last(step, SECOND_READINGS))
    step.metadata["invoices_read_again"] = rereading.read_count
    return [step.io.store.draft(SECOND_READINGS, readings), step.io.store.draft(LESSONS, rereading.lessons)]


def _last(step: Step, table: Table) -> pa.Table:
    """Its rows from the last run, if the first readings are still the same."""
    last = step.io.store.find(table)
    is_alike = last and step.survey.digests(OF_FIRST_READINGS).items() <= last.origin.observed.items()
    return last.arrow() if last and is_alike and last.is_sound else table.schema.empty_table()


ASSETS = (second_readings,)
