"""The figures of one table row, and how they multiply out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations

from invoice_assets.extraction.geometry import overlap
from invoice_assets.extraction.layout import Number, Row, count_letters
from invoice_assets.extraction.numbers import find_numbers
from invoice_assets.extraction.table_headings import Header

MOST_UNIT_LETTERS = 9
MOST_NUMBERS = 10
PRICE_UNITS = (100, 1000)
ONE = Decimal(1)


@dataclass(frozen=True)
class Product:
    quantity: Number
    price: Number
    factor: Decimal = ONE
    """What else the amount was multiplied by: a discount, a tax, or a price per hundred."""
    modifier: Number | None = None


def standing_numbers(row: Row, header: Header | None) -> list[Number]:
    """Those in columns of their own, as opposed to the sizes and counts inside a description."""
    numbers = []
    for cell in row.cells:
        for number in cell.numbers:
            heading = header.over(number.left, number.right) if header else None
            is_worded = heading is not None and heading.kind in ("description", "item", "code", "position")
            is_under = heading is not None and overlap(heading.left, heading.right, number.left, number.right) > 0
            if cell.letters > MOST_UNIT_LETTERS and "@" in cell.text:
                continue
            if cell.letters <= MOST_UNIT_LETTERS and count_letters(cell.text[: number.start]) <= 4:
                if not (is_worded and (is_under or cell.letters > 4)):
                    numbers.append(number)
            elif (is_under and not is_worded and count_letters(cell.text[number.end :]) <= 4) or (
                header is None and number.is_money and count_letters(cell.text[number.end :]) <= 2
            ):
                numbers.append(number)
    return numbers


def multiplies(numbers: Sequence[Number], amount: Number | None = None) -> bool:
    if len(numbers) < 3:
        return False
    amounts = [amount] if amount else [number for number in numbers[:1:-1] if not number.is_percent]
    if any(number.decimals == 2 for number in numbers):  # then one times nine is nine by chance
        amounts = [number for number in amounts if number.is_money or number.value > 99]
    return any(next(products(numbers, candidate), None) for candidate in amounts)


def products(numbers: Sequence[Number], amount: Number) -> Iterator[Product]:
    """Each way in which two of the numbers give the amount, the plainest first."""
    others = [number for number in numbers if number is not amount and number.value][-MOST_NUMBERS:]
    pairs = [(q, p) for q, p in permutations(others, 2) if not q.is_percent and p.left < amount.left]
    if not amount.value:
        return
    for quantity, price in pairs:
        if price.is_percent:
            continue
        if _gives(quantity, price, ONE, amount):
            yield Product(quantity, price)
    pairs = [(quantity, price) for quantity, price in pairs if not price.is_percent and (price.decimals or price.mark)]
    for quantity, price in pairs:
        full = abs(quantity.value * price.value)
        for other in others:
            if other is quantity or other is price or other.left < min(quantity.left, price.left):
                continue
            size = abs(other.value)
            factors = [1 - size / 100, 1 + size / 100] if size < 100 else []
            factors += [] if other.is_percent else [1 - size / full, 1 + size / full]
            for factor in factors:
                if factor > 0 and _gives(quantity, price, factor, amount):
                    yield Product(quantity, price, factor, other)
        for unit in PRICE_UNITS:
            if abs(amount.value) > 1 and amount.decimals <= 2 and _gives(quantity, price, ONE / unit, amount):
                yield Product(quantity, price, ONE / unit)


def _gives(quantity: Number, price: Number, factor: Decimal, amount: Number) -> bool:
    """Allows for a price that is printed rounded, though not by more than a little of the amount."""
    expected, printed = abs(quantity.value * price.value * factor), abs(amount.value)
    slack = min(abs(quantity.value) * factor / 200, printed / 500) + Decimal("0.011")
    return abs(expected - printed) <= (slack if amount.decimals or printed < 100 else slack + Decimal("0.5"))


def regrouped(numbers: Sequence[Number]) -> Iterator[list[Number]]:
    """Other readings of the row: "2 283,42" may be a quantity and a price, and "1.000" one or a thousand."""
    for index, number in enumerate(numbers):
        cell = number.cell
        head, space, _ = number.text.partition(" ")
        if space and head.isdigit():
            split = number.start + len(head)
            text = f"{cell.text[:split]}\t{cell.text[split + 1 :]}"
            readings = [find_numbers(text, None)]
        elif number.text[-4:-3] in (".", ","):
            readings = [find_numbers(cell.text, mark) for mark in ".,"]
        else:
            continue
        for reading in readings:
            parts = [Number.placed(cell, p) for p in reading if number.start <= p.start < number.end]
            yield [*numbers[:index], *parts, *numbers[index + 1 :]]
