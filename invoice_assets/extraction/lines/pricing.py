"""An item's quantity and price: the likeliest pair that gives its amount."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import permutations
from typing import NamedTuple

from invoice_assets.extraction.candidates.spans import Candidate
from invoice_assets.extraction.layout.sheet import Number
from invoice_assets.extraction.ranking.odds import ADDS_UP, DERIVED
from invoice_assets.extraction.ranking.ranking import Ranking
from invoice_assets.model.totals import CENT
from invoice_assets.values.printed_numbers import find_numbers

ONE = Decimal(1)
PRICE_STEP = Decimal("0.000001")
PRICE_UNITS = (100, 1000)
MOST_NUMBERS = 10
# A quantity, a price, and what their product is multiplied by.
Way = tuple[Decimal, Decimal, Decimal]


class Pricing(NamedTuple):
    """The price is for one unit, after any discount on the line."""

    quantity: Decimal | None = None
    unit_price: Decimal | None = None
    net_amount: Decimal | None = None
    reason: str = "In the column of amounts"
    is_checked: bool = False


class Factor(NamedTuple):
    number: Number
    as_quantity: float
    as_price: float


def price_item(ranking: Ranking, amount: Number, others: Sequence[Candidate]) -> Pricing:
    factors = [
        Factor(c.number, ranking.odds(c, "quantity"), ranking.odds(c, "unit_price"))
        for c in sorted(others, key=lambda c: -ranking.odds(c.cell, "item"))
        if c.number and c.number.value and not (c.number.cell is amount.cell and c.start == amount.start > 0)
    ][:MOST_NUMBERS]
    found = _product(factors, amount.value) or _as_printed(factors, amount.value)
    quantity = found.quantity.copy_sign(amount.value) if found.quantity and amount.value else found.quantity
    return found._replace(quantity=quantity, unit_price=found.unit_price and abs(found.unit_price))


def _product(factors: Sequence[Factor], amount: Decimal) -> Pricing | None:
    pairs = [(q.as_quantity + p.as_price, q.number, p.number) for q, p in permutations(factors, 2)]
    pairs += [(factor.as_price, *split) for factor in factors if (split := _split(factor.number))]
    found: list[tuple[float, int, Way]] = []
    for odds, printed, price in sorted((pair for pair in pairs if pair[0] > -2 * ADDS_UP), key=lambda pair: -pair[0]):
        if not (printed.is_percent or price.is_percent or (found and odds < max(found)[0])):
            rest = [factor.number for factor in factors if factor.number not in (printed, price)]
            ways = enumerate(_ways(abs(printed.value), abs(price.value), rest, printed))
            found += [(odds - DERIVED * bool(i), -i, way) for i, way in ways if _gives(*way, abs(amount))][:1]
    if not found or not amount:
        return None
    quantity, unit_price, factor = max(found)[-1]
    net = (quantity * unit_price).copy_sign(amount).quantize(CENT) if factor > ONE else None  # tax was added
    unit_price = _tidied(unit_price * factor) if factor < ONE else unit_price
    return Pricing(quantity, unit_price, net, "Quantity times price gives it", True)


def _split(number: Number) -> tuple[Number, Number] | None:
    """What looks like 2 283,42 may be a quantity and a price."""
    parts = [replace(number, value=part.value) for part in find_numbers(number.text.replace(" ", "\t", 1), None)]
    return (parts[0], parts[1]) if len(parts) == 2 and parts[0].value and parts[1].value else None


def _ways(quantity: Decimal, price: Decimal, rest: Sequence[Number], printed: Number) -> Iterator[Way]:
    """Another number in the row may be a discount or a tax, as a rate or an amount; or a second count, as of weeks."""
    yield quantity, price, ONE
    if printed.text[-4:-3] in (".", ","):  # 1.000 is one or a thousand
        yield quantity * 1000 if printed.decimals else quantity / 1000, price, ONE
    for other in rest:
        size = abs(other.value)
        shares = [size / 100] * (size < 100) + [size / (quantity * price)] * (not other.is_percent)
        yield from ((quantity, price, 1 + sign * share) for share in shares for sign in (-1, 1))
        yield from [(quantity * size, price, ONE)] * (not other.is_percent)
    yield from ((quantity, price, ONE / unit) for unit in PRICE_UNITS)


def _gives(quantity: Decimal, price: Decimal, factor: Decimal, amount: Decimal) -> bool:
    """Allows for a price that is printed rounded, though not by more than a little of the amount."""
    slack = min(quantity * factor / 200, amount / 500) + Decimal("0.011")
    is_whole = amount.as_tuple().exponent == 0 and amount >= 100
    return 0 < factor < 2 and abs(quantity * price * factor - amount) <= slack + Decimal("0.5") * is_whole


def _as_printed(factors: Sequence[Factor], amount: Decimal) -> Pricing:
    counted = max((f for f in factors if f.as_quantity > max(f.as_price, 0)), key=lambda f: f.as_quantity, default=None)
    priced = max((f for f in factors if f.as_price > max(f.as_quantity, 0)), key=lambda f: f.as_price, default=None)
    quantity, price = (factor and factor.number.value for factor in (counted, priced))
    is_legible = counted is not None and counted.number.cell.is_clear
    if price and amount and not is_legible and (amount / price) % 1 == 0:
        reason = "The quantity is derived from the amount and the price"
        return Pricing(Decimal(int(amount / price)), price, None, reason)
    if counted and priced and min(counted.as_quantity, priced.as_price) < DERIVED:
        return Pricing()  # a pair that does not give the amount would hold the invoice
    if (
        counted
        and quantity
        and not price
        and counted.number.cell.text[counted.number.end :].lstrip()[:2] in ("x ", "× ")
    ):
        return Pricing(quantity, _tidied(amount / quantity))
    return Pricing(quantity, price)


def _tidied(price: Decimal) -> Decimal:
    price = price.quantize(PRICE_STEP)
    return price.quantize(CENT) if price % CENT == 0 else price.normalize()
