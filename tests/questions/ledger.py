"""An invented company's published tables, drawn from a seed."""

import random
import zlib
from datetime import date, timedelta
from decimal import Decimal

import pyarrow.parquet as pq

from invoice_assets.model.published_tables import QUERYABLE_TABLES
from invoice_assets.publishing.generations import publish

TODAY = date(2026, 7, 15)
FIRST_RUN = date(2025, 3, 1)
DIGITS = {"USD": 2, "EUR": 2, "JPY": 0}
SUPPLIERS = {
    "Alder Fasteners Ltd": "USD",
    "Brightwell Office Supplies Inc": "USD",
    "Corvane Logistics LLC": "USD",
    "Dunmore Steel Inc": "USD",
    "Dunmore Paper Co": "USD",
    "Eichhörn Werkzeuge GmbH": "EUR",
    "Fujimori Optics KK": "JPY",
}
ITEMS = (
    "Hex bolt M8",
    "Hex bolt M10",
    "Copy paper A4",
    "Nitrile gloves",
    "Steel angle 40 mm",
    "Toner cartridge black",
    "Cable ties 200 mm",
    "Safety boots",
    "Wood glue 5 L",
    "Battery pack",
)
HOLDS = ("total_mismatch", "price_mismatch", "missing_po", "awaiting_receipt", "bank_account_changed", "needs_review")


def draw_ledger(count=240, suppliers=SUPPLIERS, items=ITEMS):
    """Rows by table name."""
    rng = random.Random(7)
    names = list(suppliers)
    tables = {table.name: [] for table in QUERYABLE_TABLES}
    for number in range(count):
        name = rng.choice(names)
        supplier = {"supplier_id": f"S{names.index(name) + 1:03}", "supplier_name": name, "currency": suppliers[name]}
        _add_invoice(tables, rng, number, supplier, items)
    for number, name in enumerate(names):
        tables["suppliers"].append({"supplier_id": f"S{number + 1:03}", "name": name, "po_required": number > 1})
        tables["po_balances"] += [_order_line(rng, number, line, name, suppliers[name], items) for line in (1, 2)]
    for number, status in enumerate(("extraction_error", "extraction_error", "not_an_invoice", "rejected")):
        document = {"document_id": f"other-{number}.pdf", "part": 1}
        tables["reconciliation"].append(document | {"status": status, "is_cleared": False})
        if status != "rejected":
            tables["holds"].append(document | {"hold": status, "is_open": True})
    return tables


def publish_tables(company, tables):
    def write(generation):
        for table in QUERYABLE_TABLES:
            pq.write_table(table.from_rows(tables.get(table.name, [])), generation.path / f"{table.name}.parquet")

    return publish(company, [write], inputs={}, table_dates={})


def _add_invoice(tables, rng, number, supplier, items):
    key = {"document_id": f"scan-{number}.pdf", "part": 1}
    sign = -1 if number % 23 == 5 else 1
    lines = [
        _line(rng, item, sign, supplier["currency"])
        | key
        | {"line": line, "item_code": f"K{zlib.crc32(item.encode()) % 100_000}"}
        for line, item in enumerate(rng.sample(items, rng.randint(1, 4)), 1)
    ]
    holds = rng.sample(HOLDS, rng.randint(1, 2)) if rng.random() < 0.25 else []
    holds += {7: ["already_paid"], 11: ["wrong_buyer"]}.get(number % 60, [])
    if has_copy := number % 50 == 3:
        holds.insert(0, "duplicate_invoice")
    day = date(2025, 1, 1) + timedelta(rng.randrange(560))
    status = holds[0] if holds else rng.choice(("match", "match", "match", "exported", "released"))
    invoice = key | supplier | _amounts(rng, lines, sign, "total_mismatch" in holds)
    invoice |= {
        "document_type": "invoice" if sign > 0 else "credit_note",
        "invoice_id": f"INV-{1000 + number}",
        "invoice_date": day,
        "due_date": day + timedelta(rng.choice((14, 30, 60))),
        "po_id": None if "missing_po" in holds else f"PO-{int(supplier['supplier_id'][1:]) + 500}",
        "currency_digits": DIGITS[supplier["currency"]],
        "arrived_on": min(max(day + timedelta(3), FIRST_RUN), TODAY),
        "payable_minor": invoice["gross_minor"] - 500 * (number % 10 == 0),
        "is_touched": status == "released",
        "status": status,
        "is_cleared": status in ("match", "released"),
    }
    tables["invoices"].append(invoice)
    tables["reconciliation"].append(invoice)
    tables["invoice_lines"] += lines
    tables["holds"] += [
        key | {"hold": hold, "is_open": True, "detail": f"About {hold}.", "remedy": f"Mend {hold}."} for hold in holds
    ]
    if has_copy:
        copy = {"document_id": f"copy-{number}.pdf", "part": 1, "duplicate_of": key["document_id"]}
        tables["reconciliation"].append(invoice | copy)
        tables["holds"].append(copy | {"hold": "duplicate_invoice", "is_open": True})


def _line(rng, item, sign, currency):
    quantity, price = sign * rng.randint(1, 60), rng.randint(150, 9000)
    return {
        "description": item,
        "quantity": Decimal(quantity),
        "unit_price": Decimal(price).scaleb(-DIGITS[currency]),
        "amount_minor": quantity * price,
        "net_minor": quantity * price,
        "currency": currency,
    }


def _amounts(rng, lines, sign, is_wrong):
    subtotal = sum(line["net_minor"] for line in lines)
    shipping = sign * rng.randint(500, 12000) if rng.random() < 0.8 else None
    discount = sign * rng.randint(100, 140) if rng.random() < 0.2 else None
    tax = subtotal * 8 // 100
    calculated = subtotal + (shipping or 0) - (discount or 0) + tax
    difference = rng.randint(100, 9000) if is_wrong else 0
    return {
        "subtotal_minor": subtotal,
        "shipping_minor": shipping,
        "discount_minor": discount,
        "tax_minor": tax,
        "gross_minor": calculated + difference,
        "calculated_minor": calculated,
        "difference_minor": difference,
        "is_consistent": not is_wrong,
    }


def _order_line(rng, number, line, supplier_name, currency, items):
    ordered, price = rng.randint(50, 90), rng.randint(150, 9000)
    billed, received = rng.randint(0, 30), rng.randint(30, 50)
    return {
        "po_id": f"PO-{number + 501}",
        "po_line": str(line),
        "supplier_id": f"S{number + 1:03}",
        "supplier_name": supplier_name,
        "currency": currency,
        "currency_digits": DIGITS[currency],
        "description": rng.choice(items),
        "is_closed": number == 2,
        "ordered_quantity": Decimal(ordered),
        "received_quantity": Decimal(received),
        "billed_quantity": Decimal(billed),
        "ordered_minor": ordered * price,
        "billed_minor": billed * price,
        "remaining_minor": (ordered - billed) * price,
        "received_not_invoiced_minor": (received - billed) * price,
    }
