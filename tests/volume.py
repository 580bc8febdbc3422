"""A company of any size: one-page digital invoices in several layouts, each with its order and receipts."""

import csv
import random
from datetime import date, timedelta
from decimal import Decimal
from itertools import product

from fixtures.drawing import LAYOUTS, Bill, Line, draw_pdf
from invoice_assets.model.company import Company

PLACES = (
    "Alder Birch Cedar Dunmore Elm Fenwick Garth Hazel Ivel Juniper "
    "Kestrel Linden Marl Norbeck Oriel Pike Quarry Rowan Sedge Tamar"
)
TRADES = (
    "Tools Plastics Timber Cables Paints Bearings Freight Papers Glass Valves "
    "Textiles Castings Seals Pumps Labels Resins Springs Filters Abrasives Optics"
)
SUPPLIERS = [f"{place} {trade} Ltd" for place, trade in product(PLACES.split(), TRADES.split())]
ITEMS = ["Hex bolts", "Steel brackets", "Cable ties", "Drill bits", "Gasket sheet", "Copper lugs", "Sanding discs"]
HEADINGS = {
    "suppliers": ["supplier_id", "name", "currency"],
    "purchase_orders": [
        "po_id",
        "supplier_id",
        "currency",
        "line",
        "item_code",
        "description",
        "quantity",
        "unit_price",
    ],
    "goods_receipts": ["po_id", "line", "quantity"],
}
# One invoice in this many is still waiting for its goods; the rest match.
WAITING_EVERY = 20


def make_company(folder, invoices):
    (folder / "inbox").mkdir(parents=True)
    company = Company.open(folder)
    company.settings_file.write_text(f'[company]\nnames = ["{Bill.buyer}"]\n')
    for name, headings in HEADINGS.items():
        _append(company, name, [headings])
    _append(company, "suppliers", ([f"S{index}", name, "GBP"] for index, name in enumerate(SUPPLIERS)))
    add_orders(company, range(invoices))
    add_invoices(company, range(invoices))
    return company


def add_invoices(company, numbers):
    layouts = sorted(LAYOUTS)
    for number in numbers:
        layout = layouts[number % len(SUPPLIERS) % len(layouts)]
        (company.inbox / file_name(number)).write_bytes(draw_pdf(_bill(number), layout))


def add_orders(company, numbers):
    orders, receipts = [], []
    for number in numbers:
        supplier, bill = number % len(SUPPLIERS), _bill(number)
        for position, line in enumerate(bill.lines, 1):
            ordered = [line.item_code, line.description, line.quantity, line.unit_price]
            orders.append([bill.po, f"S{supplier}", "GBP", position, *ordered])
            if number % WAITING_EVERY:
                receipts.append([bill.po, position, line.quantity])
    _append(company, "purchase_orders", orders)
    _append(company, "goods_receipts", receipts)


def file_name(number):
    return f"{number:07d}.pdf"


def expected_statuses(numbers):
    return {file_name(number): "match" if number % WAITING_EVERY else "awaiting_receipt" for number in numbers}


def _bill(number):
    chance = random.Random(number)
    day = date(2026, 1, 1) + timedelta(chance.randrange(360))
    lines = tuple(
        Line(item, chance.randint(1, 90), Decimal(chance.randint(50, 9000)).scaleb(-2), f"K{ITEMS.index(item)}40")
        for item in chance.sample(ITEMS, chance.randint(2, 6))
    )
    return Bill(
        number=f"INV-{1_000_000 + number}",
        supplier=SUPPLIERS[number % len(SUPPLIERS)],
        tax_id=None,
        iban=None,
        invoice_date=day,
        due_date=day + timedelta(30),
        po=f"PO-{4_500_000 + number}",
        lines=lines,
    )


def _append(company, table, rows):
    with (company.root / f"{table}.csv").open("a", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
