"""From what a person typed or chose to the pair of lines that is stored."""

from decimal import Decimal

from invoice_assets.model.errors import UserError
from invoice_assets.model.invoice import InvoiceLine
from invoice_assets.model.schema import TableRow
from invoice_assets.model.totals import CENT
from invoice_assets.records.actions import Pair
from invoice_assets.review.case import Case

FACTORS = (Decimal("0.000001"), Decimal(1_000_000))


def pairing(case: Case, line: str, order_line: str, factor: str) -> Pair:
    """`order_line` is its number, or PO-17:2 where the invoice has several orders."""
    lines = {str(number): each for number, each in enumerate(case.invoice.lines, 1)}
    if (billed := lines.get(line)) is None:
        raise UserError(f"{case.name} has no line {line!r}. Its lines are counted from 1, and it has {len(lines)}.")
    if not any(map(str.isalnum, f"{billed.item_code or ''}{billed.description or ''}")):
        raise UserError(f"Line {line} names no item. Correct its description first.")
    ordered = _order_line(case, order_line)
    return Pair(
        line=int(line),
        item_code=billed.item_code,
        description=billed.description,
        unit=billed.unit,
        po_id=ordered["po_id"],
        po_line=ordered["po_line"],
        order_item_code=ordered["item_code"],
        order_description=ordered["description"],
        factor=_factor(factor.strip()) if factor.strip() else None,
    )


def implied_factor(billed: InvoiceLine, ordered: TableRow) -> str:
    """As it would be typed, where one net price is a whole number of times the other, to the cent."""
    net = billed.net_amount or billed.amount
    price = net / billed.quantity if net and billed.quantity else billed.unit_price
    if not price or not ordered["unit_price"]:
        return ""
    low, high = sorted((abs(price), abs(ordered["unit_price"])))
    times = round(high / low)
    if not 2 <= times <= FACTORS[1] or abs(high - times * low) >= CENT / 2:
        return ""
    return str(times) if high == abs(price) else f"1/{times}"


def _order_line(case: Case, named: str) -> TableRow:
    if not (offered := case.pairable_lines):
        raise UserError(f"{case.name} has no order with lines. Choose its order first.")
    found = [row for row in offered if named in (row["po_line"], f"{row['po_id']}:{row['po_line']}")]
    if len(found) != 1:
        listed = ", ".join(f"{row['po_id']}:{row['po_line']}" for row in (found or offered)[:10])
        raise UserError(f"{named!r} is not exactly one line of its orders. Give one such as {listed}.")
    return found[0]


def _factor(text: str) -> Decimal:
    """1/12 is for pieces billed against boxes ordered."""
    try:
        above, _, below = text.partition("/")
        factor = Decimal(above) / Decimal(below or 1)
        if FACTORS[0] <= factor <= FACTORS[1]:
            return factor
    except ArithmeticError:
        pass
    raise UserError(f"{text!r} is no factor. Give the units ordered for each one billed, such as 12, 0.5 or 1/12.")
