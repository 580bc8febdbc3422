"""Pages, corrections and tables written as plain Python, and the second readings that come of them."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

from invoice_assets.extraction.rows import extraction_rows
from invoice_assets.learning.directory import Directory
from invoice_assets.learning.knowledge import Knowledge
from invoice_assets.learning.rereading import Rereading
from invoice_assets.learning.shelf import Pages, Shelf
from invoice_assets.learning.teachers import Example
from invoice_assets.model.changes import Corrections
from invoice_assets.model.document_tables import EXTRACTED_INVOICES, OCR_LINES
from invoice_assets.model.input_tables import POSTED_INVOICES, PURCHASE_ORDERS, SUPPLIERS
from invoice_assets.model.invoice import Buyer
from invoice_assets.model.invoice_rows import invoice_from_row
from invoice_assets.model.learning_tables import LESSONS, SECOND_READINGS
from invoice_assets.model.record_tables import EXPORTS
from invoice_assets.model.totals import check_totals
from invoice_assets.reading.line_rows import line_rows
from invoice_assets.storage.tables import TableStore


def holds_of(invoice):
    if invoice.document_type == "other":
        return ["It is no invoice"]
    return list(
        filter(None, (invoice.error, check_totals(invoice).mismatch, *(each.reason for each in invoice.doubts)))
    )


class Office:
    """A document's name stands for the digest of its bytes too."""

    def __init__(self, folder):
        self.store, self.rows, self.examples, self.first = TableStore(folder.as_uri()), defaultdict(list), [], {}
        self.lessons, self.readings = LESSONS.schema.empty_table(), SECOND_READINGS.schema.empty_table()

    def receive(self, name, reading, buyer=None):
        rows = [row | {"sha256": name} for row in extraction_rows(buyer or Buyer(), reading)]
        self.rows[EXTRACTED_INVOICES] += rows
        self.rows[OCR_LINES] += [row | {"sha256": name} for row in line_rows(reading)]
        self.first[name] = invoice_from_row(rows[0])
        return self.first[name]

    def correct(self, name, **values):
        numbers = dict.fromkeys(values, len(self.examples) + 1)
        self.examples.insert(0, Example(Pages(name, self.first[name].first_page), name, Corrections(**values), numbers))

    def add(self, table, **row):
        self.rows[table].append(row)

    def post(self, supplier_id, *numbers, currency="GBP"):
        for day, number in enumerate(numbers, 1):
            self.add(
                POSTED_INVOICES,
                supplier_id=supplier_id,
                invoice_id=number,
                currency=currency,
                invoice_date=date(2026, 1, day),
            )

    def export(self, name, **corrected):
        row = self.row(name) | corrected
        self.add(EXPORTS, **row | {"document_id": name, "gross_minor": int(Decimal(row["gross"]) * 100), "lines": []})

    def run(self):
        tables = {table: table.from_rows(self.rows[table]) for table in (PURCHASE_ORDERS, EXPORTS, POSTED_INVOICES)}
        shelf = Shelf(
            *(self.store.draft(table, table.from_rows(self.rows[table])) for table in (EXTRACTED_INVOICES, OCR_LINES))
        )
        directory = Directory(SUPPLIERS.from_rows(self.rows[SUPPLIERS]).to_pylist())
        knowledge = Knowledge(directory, tables[PURCHASE_ORDERS], tables[EXPORTS], tables[POSTED_INVOICES])
        rereading = Rereading(shelf, knowledge, self.examples, self.lessons)
        self.readings = rereading.second_readings(self.readings)
        self.lessons, self.read_count = rereading.lessons, rereading.read_count
        self.second = {row["sha256"]: row for row in self.readings.to_pylist() if row["learnt"] and row["part"] == 1}
        return self

    def row(self, name):
        return self.second.get(name) or next(row for row in self.rows[EXTRACTED_INVOICES] if row["sha256"] == name)

    def __getitem__(self, name):
        return invoice_from_row(self.row(name))
