"""The invoice's lines: code, description, quantity, price and amount."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from invoice_assets.extraction.descriptions import describe, fragments
from invoice_assets.extraction.item_groups import rows_of_items
from invoice_assets.extraction.item_rows import Item, ItemRows
from invoice_assets.extraction.layout import Number, Row, Sheet
from invoice_assets.extraction.row_arithmetic import ONE, Product, products, regrouped, standing_numbers
from invoice_assets.model.invoice import Evidence, InvoiceLine

LEADING_COUNT = re.compile(r"([1-9]\d{0,2}) ?[xX×] (?=[^\W\d])")
SURE_CONFIDENCE = 0.9
PRICE_STEP = Decimal("0.000001")


@dataclass(frozen=True)
class ReadLine:
    line: InvoiceLine
    evidence: Evidence
    rows: tuple[Row, ...]
    is_checked: bool
    """Quantity times price gives the amount."""
    tax_rate: Decimal | None


def read_lines(sheet: Sheet, table: ItemRows) -> list[ReadLine]:
    if not table.items:
        return []
    right_edge = _description_edge(table.items[0])
    groups = rows_of_items(sheet, table.items, right_edge)
    return [_read(item, rows, right_edge) for item, rows in zip(table.items, groups, strict=True)]


def _description_edge(item: Item) -> float:
    """Where the next column starts."""
    words = fragments(item.entry.row, item)[1]
    described = item.entry.header.of_kind("description", "item") if item.entry.header else []
    start = described[-1].right if described else words[0].left if words else item.entry.row.box.left
    lefts = [number.left for number in item.entry.numbers]
    lefts += [heading.left for heading in item.entry.header.headings] if item.entry.header else []
    return min((left for left in lefts if left > start), default=item.amount.left)


def _read(item: Item, rows: list[Row], right_edge: float) -> ReadLine:
    numbers = item.entry.numbers
    product = _best_product(item, numbers)
    if product is None and len(rows) > 1:  # the figures may be staggered over the item's rows
        near = [row for row in rows if abs(row.index - item.entry.row.index) == 1]
        numbers = [*numbers, *(number for row in near for number in standing_numbers(row, item.entry.header))]
        product = _best_product(item, numbers)
    amount = item.amount.value
    code, description = describe(item, rows, right_edge)
    quantity, price, net_amount, reason = _from_product(item, product) if product else _from_headings(item, numbers)
    if quantity is None and description and (counted := LEADING_COUNT.match(description)):
        quantity, description = Decimal(counted[1]), description[counted.end() :]
        price = _tidy((amount / quantity).quantize(PRICE_STEP))
    if quantity is not None and price is not None and amount:
        quantity, price = abs(quantity).copy_sign(amount), abs(price)
    line = InvoiceLine(code, description, quantity, price, amount, net_amount)
    rates = [
        number.value for number in numbers if _kind(item, number) == "tax" and (number.is_percent or number.value <= 30)
    ]
    evidence = item.amount.evidence(reason)
    return ReadLine(line, evidence, tuple(rows), product is not None, rates[0] if rates else None)


def _kind(item: Item, number: Number) -> str | None:
    return item.entry.header.over(number.left, number.right).kind if item.entry.header else None


def _best_product(item: Item, numbers: Sequence[Number]) -> Product | None:
    def plausibility(product: Product) -> float:
        quantity, price = product.quantity, product.price
        kinds = _kind(item, quantity), _kind(item, price)
        score = (
            2.0 * (kinds[0] == "quantity") + 2 * (kinds[1] == "price") - 3 * (kinds[0] in ("position", "code", "tax"))
        )
        score += (price.mark is not None) - (quantity.mark is not None) + 0.5 * (price.decimals > quantity.decimals)
        return score + 0.3 * (quantity.left < price.left) - 1.5 * (product.factor != ONE) + quantity.left / 10_000

    for reading in (numbers, *regrouped([number for number in numbers if number is not item.amount])):
        if best := max(products(reading, item.amount), key=plausibility, default=None):
            return best
    return None


Reading = tuple[Decimal | None, Decimal | None, Decimal | None, str]


def _from_product(item: Item, product: Product) -> Reading:
    """The unit price is for one unit, after any discount on the line."""
    quantity, price = product.quantity.value, product.price.value
    reason = "Quantity times price gives it"
    if product.factor > ONE:  # tax was added to the amount
        return quantity, price, abs(quantity * price).copy_sign(item.amount.value).quantize(item.amount.value), reason
    if product.factor < ONE:
        price = _tidy((price * product.factor).quantize(PRICE_STEP))
    return quantity, price, None, reason


def _from_headings(item: Item, numbers: Sequence[Number]) -> Reading:
    by_kind = {_kind(item, number): number for number in numbers if number is not item.amount}
    quantity, price = by_kind.get("quantity"), by_kind.get("price")
    amount = item.amount.value
    if price and price.is_percent:
        return None, None, None, "In the column of amounts"
    if (
        quantity
        and quantity.value
        and price
        and "discount" in by_kind
        and abs(amount) < abs(quantity.value * price.value)
    ):
        return quantity.value, _tidy((amount / quantity.value).quantize(PRICE_STEP)), None, "In the column of amounts"
    is_legible = quantity is not None and quantity.cell.line.confidence >= SURE_CONFIDENCE
    if price and price.value and amount and not is_legible and (amount / price.value) % 1 == 0:
        return (
            Decimal(int(amount / price.value)),
            price.value,
            None,
            "The quantity is derived from the amount and the price",
        )
    return quantity.value if quantity else None, price.value if price else None, None, "In the column of amounts"


def _tidy(price: Decimal) -> Decimal:
    cents = price.quantize(Decimal("0.01"))
    return cents if cents == price else price.normalize()
