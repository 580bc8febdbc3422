"""Folds the rows of an order export into order lines with a net unit price, and orders with only an amount."""

import re
from decimal import Decimal

from invoice_assets.intake.tables.cells import BadCell
from invoice_assets.intake.tables.layouts import Layout
from invoice_assets.intake.tables.numbers import stored
from invoice_assets.intake.tables.rows import (
    CAUSES,
    ROW_NUMBER,
    Row,
    absorb,
    group_by,
    is_blank,
    merge_by,
    report,
    require,
    set_default,
    take_causes,
    without_repeats,
)
from invoice_assets.model.money import MAX_MINOR, minor_digits

ORDER_COLUMNS = ("supplier_id", "currency", "billing", "shipping_allowance", "entity")
AMOUNTS = ("line_amount", "net_amount", "gross_amount")
CODE_BEFORE_NAME = re.compile(r"\[([^\]]+)\] (.+)")
ZERO, ONE = Decimal(0), Decimal(1)
DEFAULTS = {"receipt_required": True, "billing": "single", "shipping_allowance": ZERO}
MAX_AMOUNT = Decimal(MAX_MINOR) / 1000


def fold_orders(rows: list[Row], layout: Layout, currency: str | None) -> list[Row]:
    _fill_down(rows)
    require(rows, "po_id")
    orders = group_by(rows, lambda row: row["po_id"] or row[ROW_NUMBER])
    for order in orders.values():
        _share_order_columns(order)
    for name, default in {**DEFAULTS, "currency": currency}.items():
        set_default(rows, name, default)
    rows = [row for order in orders.values() for row in _fold_order(order, layout)]
    require(rows, "supplier_id", "currency")
    return rows


def _fill_down(rows: list[Row]) -> None:
    """Odoo, and merged cells, name the order and its supplier on its first row only."""
    above = None
    for row in rows:
        if row["po_id"] is None and is_blank(row, "po_id", "supplier_id"):
            row["po_id"] = above
        above = row["po_id"]


def _fold_order(rows: list[Row], layout: Layout) -> list[Row]:
    is_numbered = len({row.get("line") for row in rows}) > 1
    lines: list[Row] = []
    others: list[Row] = []
    for row in rows:
        (lines if _is_line(row, layout, is_numbered) else others).append(row)
    if not lines:
        if layout.lines_have_items:
            for row in others:
                row.update(
                    gross_amount=row.get("line_amount") or row.get("net_amount"), line_amount=None, net_amount=None
                )
        return [_fold_amounts(others)]
    lines = _fold_lines(lines)
    folded = [line for line in lines if line["line"] is not None]
    if others or len(folded) < len(lines):
        folded += _as_one([line for line in lines if line["line"] is None] + _stray_rows(others, lines, layout))
    return folded


def _as_one(bad_rows: list[Row]) -> list[Row]:
    """An order's bad rows that have no line number share a key, so one stands for all."""
    for row in bad_rows[1:]:
        take_causes(bad_rows[0], row)
    for row in bad_rows[:1]:
        row.update(line=None, is_closed=bool(row.get("is_closed")))
    return bad_rows[:1]


def _share_order_columns(rows: list[Row]) -> None:
    """What is said of the order on one of its rows holds for all, and they must agree."""
    first = rows[0]
    for name in ORDER_COLUMNS:
        if name not in first:
            continue
        source = next((row for row in rows if row[name]), first)
        for row in rows:
            if not row[name]:
                row[name] = source[name]
            elif row[name] != source[name]:
                report(row, f"this order has another {name} in row {source[ROW_NUMBER]}")
    for name in ("is_closed", "status"):
        if first.get(name):
            for row in rows:
                row[name] = row[name] is not False


def _is_line(row: Row, layout: Layout, is_numbered: bool) -> bool:
    has_quantity = row.get("quantity") is not None
    if layout.lines_have_items and not has_quantity and is_blank(row, "item_code"):
        return False
    if row.get("unit_price") is not None:
        return True
    if is_blank(row, "item_code", "description"):
        return False
    is_lump_sum = is_numbered and row.get("line") is not None and not is_blank(row, "net_amount")
    return has_quantity or is_lump_sum or not is_blank(row, "line_amount", "item_code")


def _fold_amounts(rows: list[Row]) -> Row:
    """An order that has no lines."""
    first, *repeats = rows
    for repeat in repeats:
        absorb(first, repeat)
    if first.get("net_amount") is None:
        first["net_amount"] = first.get("line_amount")
    if is_blank(first, *AMOUNTS):
        report(first, "it has neither a quantity and unit_price nor a net_amount or gross_amount")
    if any(abs(first.get(name) or ZERO) > MAX_AMOUNT for name in AMOUNTS):
        report(first, "its amount is too large")
    first.update(line=None, quantity=None, received_quantity=None, receipt_required=False)
    first["is_closed"] = any(first.get(name) for name in ("is_closed", "status", "is_deleted"))
    return first


def _fold_lines(lines: list[Row]) -> list[Row]:
    if "line" not in lines[0] or all(is_blank(line, "line") for line in lines):
        lines = without_repeats(lines)
        for number, line in enumerate(lines, start=1):
            line["line"] = str(number)
    require(lines, "line")
    lines = merge_by(lines, "line")
    for line in lines:
        _complete_line(line)
    # A deleted line is no part of its order. An order whose lines are all deleted is closed.
    return [line for line in lines if not line.get("is_deleted") or CAUSES in line] or lines


def _complete_line(line: Row) -> None:
    if line.get("item_code") is None and (coded := CODE_BEFORE_NAME.fullmatch(line.get("description") or "")):
        line["item_code"], line["description"] = coded.groups()
    if line.get("description") is None and is_blank(line, "item_code", "description"):
        report(line, "it has neither an item_code nor a description")
    if line.get("quantity") is None and is_blank(line, "quantity", "unit_price") and not is_blank(line, *AMOUNTS):
        line["quantity"] = ONE  # a lump sum
    if line.get("quantity") is None:
        require([line], "quantity")
    _set_net_price(line)
    if "received_quantity" in line or "undelivered_quantity" in line:
        line["received_quantity"] = _received(line)
    line["is_closed"] = bool(line.get("is_closed") or line.get("status") or line.get("is_deleted"))
    line["net_amount"] = line["gross_amount"] = None


def _set_net_price(line: Row) -> None:
    try:
        price = _net_price(line)
        if price is not None and abs(price * (line.get("quantity") or ONE)) > MAX_AMOUNT:
            raise BadCell("is too large")
        line["unit_price"] = price if price is None or price is line.get("unit_price") else stored(price)
    except BadCell as fault:
        line["unit_price"] = None
        report(line, f"its amount {fault}")
    if line["unit_price"] is None and CAUSES not in line:
        report(line, "unit_price is empty")


def _net_price(line: Row) -> Decimal | None:
    price, quantity, amount = line.get("unit_price"), line.get("quantity"), line.get("line_amount")
    if price is None:
        amount = line.get("net_amount") if amount is None else amount
    else:
        if line.get("price_unit"):
            price /= line["price_unit"]
        if line.get("discount_percent"):
            price *= 1 - line["discount_percent"] / 100
    if not quantity:
        return ZERO if price is None and quantity == 0 else price
    # The amount has been through every discount and unit conversion, so it wins unless the gap is rounding.
    if amount is not None and (price is None or abs(price * quantity - amount) >= _minor_unit(line)):
        price = amount / quantity
    if price is not None and "inclusive" in (line.get("tax_treatment") or "").lower():
        if line.get("line_tax") is None:
            raise BadCell("includes tax, and the row does not give the line's tax")
        price -= line["line_tax"] / quantity
    return price


def _minor_unit(line: Row) -> Decimal:
    return ONE.scaleb(-minor_digits(line.get("currency")))


def _received(line: Row) -> Decimal:
    """Where the export tells what was received, an empty cell means nothing yet."""
    if line.get("received_quantity") is not None:
        return line["received_quantity"]
    if line.get("quantity") is None or line.get("undelivered_quantity") is None:
        return ZERO
    return max(ZERO, line["quantity"] - max(ZERO, line["undelivered_quantity"]))


def _stray_rows(others: list[Row], lines: list[Row], layout: Layout) -> list[Row]:
    """Beside an order's lines, summaries and notes are dropped. Any other row is a problem."""
    total = sum((line.get("quantity") or ZERO) * (line.get("unit_price") or ZERO) for line in lines)
    strays = []
    for row in others:
        amounts = [row[name] for name in AMOUNTS if row.get(name) is not None]
        is_summary = any(abs(amount - total) <= len(lines) * _minor_unit(row) for amount in amounts)
        if amounts and not is_summary and layout.erp == "Any":
            report(row, "this order has lines, so each of its rows needs a description, quantity and unit_price")
        if CAUSES in row:
            strays.append(row)
    return strays
