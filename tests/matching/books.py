"""A company's tables written as plain Python, and one run of the rules on them."""

import hashlib
import json
import random
import re
import tempfile
from collections import defaultdict
from datetime import date
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import pyarrow.parquet as pq

from invoice_assets.matching.workspace import workspace
from invoice_assets.model import document_tables, input_tables, learning_tables, record_tables
from invoice_assets.model.invoice import Invoice, InvoiceLine
from invoice_assets.model.invoice_rows import invoice_to_row
from invoice_assets.model.matching_columns import WORKING_COLUMNS
from invoice_assets.model.settings import Settings
from invoice_assets.model.signs import AMOUNT_FIELDS
from invoice_assets.orchestration.assets import matching
from invoice_assets.storage.tables import TableStore

INPUTS = {
    table.name: table
    for table in (
        document_tables.DOCUMENTS,
        document_tables.EXTRACTED_INVOICES,
        learning_tables.SECOND_READINGS,
        input_tables.STRUCTURED_INVOICES,
        input_tables.SUPPLIERS,
        input_tables.PURCHASE_ORDERS,
        input_tables.GOODS_RECEIPTS,
        input_tables.POSTED_INVOICES,
        record_tables.DECISIONS,
        record_tables.LEARNT_ALIASES,
        record_tables.EXPORTS,
    )
}
EVERY_TABLE = frozenset({"suppliers", "purchase_orders", "goods_receipts"})
DAY = date(2026, 3, 10)


def number(value):
    return None if value is None else Decimal(str(value))


def line(description, quantity, price, code=None, amount=None, net=None, po_id=None, **more):
    amount = number(quantity) * number(price) if amount is None else number(amount)
    return InvoiceLine(code, description, number(quantity), number(price), amount, number(net), po_id, **more)


class Books:
    def __init__(self, present=EVERY_TABLE, settings=None):
        self.rows = defaultdict(list)
        self.present, self.settings = frozenset(present), settings or Settings()

    def add(self, table, **row):
        self.rows[table].append(row)
        return row

    def supplier(self, supplier_id, name, **row):
        return self.add("suppliers", supplier_id=supplier_id, name=name, **row)

    def order(self, po_id, supplier_id, *lines, received=True, currency="EUR", **row):
        """With lines, each is received in full unless `received` lists the quantities."""
        row = {name: number(value) if name.endswith(("amount", "allowance")) else value for name, value in row.items()}
        header = {"po_id": po_id, "supplier_id": supplier_id, "currency": currency} | row
        if not lines:
            self.add("purchase_orders", **header)
        for index, item in enumerate(lines):
            stated = {name: getattr(item, name) for name in ("item_code", "description", "quantity", "unit_price")}
            self.add("purchase_orders", line=str(index + 1), **stated, **header)
            if quantity := item.quantity if received is True else received and received[index]:
                self.add("goods_receipts", po_id=po_id, line=str(index + 1), quantity=number(quantity))

    def invoice(self, document_id, *lines, arrival=1, arrived_on=None, sha256=None, intake=None, **stated):
        """Totals that are not given follow from the lines, with 20% tax."""
        sha256 = sha256 or hashlib.sha256(document_id.encode()).hexdigest()
        if not any(row["document_id"] == document_id for row in self.rows["documents"]):
            known = {f"intake_{name}": value for name, value in (intake or {}).items()}
            known |= {"arrival": arrival, "arrived_on": arrived_on or stated.get("invoice_date") or DAY}
            self.add("documents", document_id=document_id, sha256=sha256, **known)
        for name in AMOUNT_FIELDS:
            if name in stated:
                stated[name] = number(stated[name])
        if lines:
            stated.setdefault("subtotal", sum(item.net_amount or item.amount for item in lines))
            net = stated["subtotal"] + stated.get("shipping", 0) + stated.get("fees", 0) - stated.get("discount", 0)
            stated.setdefault("tax", round(net / 5, 2))
            stated.setdefault("gross", net + stated["tax"])
        kind = "credit_note" if (stated.get("gross") or 0) < 0 else "invoice"
        usual = {"document_type": kind, "currency": "EUR", "invoice_date": DAY, "first_page": 1, "last_page": 1}
        row = invoice_to_row(Invoice(lines=lines, **usual | {"has_all_lines": bool(lines)} | stated), sha256)
        if not any((sha256, row["part"]) == (old["sha256"], old["part"]) for old in self.rows["extracted_invoices"]):
            self.rows["extracted_invoices"].append(row)
        return row

    def keyed(self, document_id, supplier_id, invoice_id, gross, **row):
        sha256 = hashlib.sha256(f"{document_id}{invoice_id}{gross}".encode()).hexdigest()
        usual = {"sha256": sha256, "arrival": 1, "currency": "EUR", "gross_amount": number(gross)}
        stated = {"document_id": document_id, "supplier_id": supplier_id, "invoice_id": invoice_id}
        return self.add("structured_invoices", **stated, **usual | row)

    def posted(self, supplier_id, invoice_id, gross, **row):
        usual = {"row_id": f"row {len(self.rows['posted_invoices'])}", "currency": "EUR", "gross_amount": number(gross)}
        return self.add("posted_invoices", supplier_id=supplier_id, invoice_id=invoice_id, **usual | row)

    def decide(self, document_id, pages=(1, 1), corrections=None, **decision):
        sources = self.rows["documents"] + self.rows["structured_invoices"]
        (sha256,) = (row["sha256"] for row in sources if row["document_id"] == document_id)
        binding = {"document_id": document_id, "sha256": sha256, "first_page": pages[0], "last_page": pages[1]}
        if corrections:
            decision["corrections"] = json.dumps(corrections)
        for row in self.rows["decisions"]:
            if binding.items() <= row.items():
                return row.update(decision)
        return self.add("decisions", **binding, **decision)

    def reject(self, document_id, at_arrival=1, **decision):
        self.decide(document_id, is_rejected=True, rejected_at_arrival=at_arrival, **decision)

    def release(self, document_id, report):
        row = report.row(document_id)
        shown = [hold["hold_digest"] for hold in report.holds(document_id)]
        pages = row["first_page"], row["last_page"]
        self.decide(document_id, pages, released_values=row["values_digest"], released_holds=shown)

    def export(self, document_id, report, batch=1, **changes):
        row = report.row(document_id)
        assert row["is_cleared"], row
        (details,), (invoice,) = report.of("invoice_details", document_id), report.of("invoices", document_id)
        frozen = {"lines": report.of("invoice_lines", document_id), "usage": report.of("order_usage", document_id)}
        self.add("exports", **details | row | invoice | frozen | {"batch": batch, "bill_lines": []} | changes)

    def run(self, spark, shuffled_by=None):
        with tempfile.TemporaryDirectory() as folder:
            store, tables = TableStore(Path(folder).as_uri()), {}
            for name, table in INPUTS.items():
                rows = self.rows.get(name, [])
                if shuffled_by is not None:
                    rows = random.Random(shuffled_by).sample(rows, len(rows))
                is_absent = name in EVERY_TABLE - self.present
                tables[name] = store.draft(table, None if is_absent else table.from_rows(rows))
            with workspace(spark, store) as work:
                for asset in matching.ASSETS:
                    tables |= apply_rules(asset, tables, work, self.settings)
                assert undeclared_columns(Path(folder)) == []
            return Report({name: tables[name].arrow() for name in Report.TABLES})


def apply_rules(asset, tables, work, settings):
    """One asset of matching on stored tables, without a company or the cost of a Dagster run."""
    given = {name: tables[name].opened(kind, lambda: work.spark) for name, kind in asset.upstream.items()}
    made = asset.compute(SimpleNamespace(workspace=work, settings=settings), **given)
    made = made if isinstance(made, list) else [work.write(asset.tables[0], made)]
    return {stored.table.name: stored for stored in made}


def undeclared_columns(folder):
    """Those of the kept frames that model/matching_columns.py lacks."""
    names = {name for file in folder.glob("work/*/*.parquet") for name in pq.read_schema(file).names}
    return sorted(
        name for name in names if {name, re.sub("^(other|a|b|listed)_", "", name)}.isdisjoint(WORKING_COLUMNS)
    )


class Report:
    TABLES = ("reconciliation", "invoices", "invoice_lines", "holds", "order_usage", "po_balances", "invoice_details")

    def __init__(self, tables):
        self.tables = {name: table.to_pylist() for name, table in tables.items()}

    def of(self, table, document_id):
        return [row for row in self.tables[table] if row["document_id"] == document_id]

    def row(self, document_id, part=1):
        (row,) = (row for row in self.of("reconciliation", document_id) if row["part"] == part)
        return row

    def status(self, document_id, part=1):
        return self.row(document_id, part)["status"]

    def holds(self, document_id, code=None):
        return [hold for hold in self.of("holds", document_id) if code in (None, hold["hold"])]

    def balances(self, po_id):
        return sorted(
            (row for row in self.tables["po_balances"] if row["po_id"] == po_id), key=lambda row: row["po_line"]
        )
