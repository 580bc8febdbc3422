"""Publishes invoices given as literal values, for what works on a report and not on documents."""

import hashlib
import json
import re
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal
from functools import partial

import pyarrow.parquet as pq

from invoice_assets.model.document_tables import OCR_LINES
from invoice_assets.model.holds import CLEARED_CODES, HOLD_CODES
from invoice_assets.model.money import minor_digits, to_major
from invoice_assets.model.pages import Box, Content, Line, Page, PageView, Reading, Word
from invoice_assets.model.published_tables import DECISION_LOG, PUBLISHED_TABLES
from invoice_assets.publishing.due_dates import write_due_dates
from invoice_assets.publishing.freshness import Survey
from invoice_assets.publishing.generations import publish
from invoice_assets.publishing.report import write_report
from invoice_assets.reading.line_rows import line_rows
from invoice_assets.storage.tables import TableStore

MARKUP = "<img src=x onerror=\"document.title='run'\">&amp;"
FORMULA = "=HYPERLINK(A1)"


def invoice(document_id, status="match", gross_minor=12000, **values):
    """One dict with the columns of every table that has a row for it."""
    currency = values.get("currency", "EUR")
    hold = {"hold": status, "detail": f"Held as {status}"}
    return {
        "document_id": document_id,
        "part": 1,
        "sha256": hashlib.sha256(document_id.encode()).hexdigest(),
        "first_page": 1,
        "last_page": 1,
        "document_type": "invoice",
        "supplier_id": "S1",
        "supplier_name": "Acme Tools",
        "invoice_id": f"N-{document_id}",
        "invoice_date": date(2026, 3, 17),
        "due_date": date.today() + timedelta(days=20),
        "arrival": 1,
        "arrived_on": date.today(),
        "currency": currency,
        "currency_digits": minor_digits(currency),
        "gross_minor": gross_minor,
        "gross": None if gross_minor is None else to_major(gross_minor, currency),
        "payable_minor": gross_minor,
        "status": status,
        "is_cleared": status in CLEARED_CODES,
        "is_touched": False,
        "values_digest": f"values {gross_minor}",
        "holds": [hold] if status in HOLD_CODES else [],
        "lines": [{"description": "Bolts", "quantity": Decimal(4), "unit_price": Decimal(25), "amount": Decimal(100)}],
    } | values


def store_words(company, sha256, *lines):
    """Puts one page in `ocr_lines`, from (left, top, text), and gives the `page_views` of its invoice."""

    def placed(left, top, text):
        words = tuple(
            Word(each[0], left + 6 * each.start(), left + 6 * each.end()) for each in re.finditer(r"\S+", text)
        )
        return Line(text, Box(left, top, words[-1].right, top + 10), words)

    page = Page(PageView(1, 600, 800), tuple(placed(*line) for line in lines))
    rows = OCR_LINES.from_rows(row | {"sha256": sha256} for row in line_rows(Reading((Content((page,)),))))
    store = TableStore(company.output.as_uri())
    store.commit(store.draft(OCR_LINES, rows))
    return json.dumps([{"number": 1, "width": 600, "height": 800}])


def held_against(other, hold="duplicate_invoice"):
    part = None if hold == "already_posted" else 1
    other_key = {"other_document_id": other, "other_part": part, "other_key": f"key {other}"}
    return {"hold": hold, "detail": f"{other} is like it", "field": "invoice_id"} | other_key


def publish_invoices(company, invoices, previous=None, *, with_report=False, **other_tables):
    rows = defaultdict(list, other_tables)
    for row in invoices:
        key = {name: row[name] for name in ("document_id", "part", "currency")}
        rows["reconciliation"].append(row)
        rows["invoice_details"].append(row)
        for hold in row["holds"]:
            rows["holds"].append(key | {"is_open": row["status"] in HOLD_CODES, "hold_digest": repr(hold)} | hold)
        if row["status"] not in ("extraction_error", "not_an_invoice", "rejected") and not row.get("duplicate_of"):
            rows["invoices"].append(row)
            for number, line in enumerate(row["lines"], 1):
                amount = int(line["amount"] * 100)
                rows["invoice_lines"].append(key | line | {"line": number, "amount_minor": amount, "net_minor": amount})

    def write_tables(generation):
        for table in (*PUBLISHED_TABLES, DECISION_LOG):
            pq.write_table(table.from_rows(rows[table.name]), generation.path / f"{table.name}.parquet")

    survey = Survey(company)
    writers = [
        write_tables,
        partial(write_due_dates, company),
        *([partial(write_report, company, previous=previous)] if with_report else []),
    ]
    return publish(company, writers, inputs=survey.digests(), table_dates=survey.table_dates)
