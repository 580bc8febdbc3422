"""Which amounts are the items': the likeliest that add up to a printed sum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations, groupby
from typing import NamedTuple

from invoice_assets.extraction.candidates.readings import other_values
from invoice_assets.extraction.candidates.spans import Candidate
from invoice_assets.extraction.layout.geometry import overlap
from invoice_assets.extraction.layout.sheet import Number
from invoice_assets.extraction.ranking.odds import ADDS_UP, DERIVED, POSSIBLE
from invoice_assets.extraction.ranking.ranking import Ranking
from invoice_assets.model.totals import CENT, TOLERANCE, ZERO

MOST_CHANGES, MOST_AT_ONCE = 14, 3
MOST_SUMS = 12


@dataclass(frozen=True)
class Items:
    amounts: tuple[Number, ...] = ()
    adds_up: bool = False
    is_sure: bool = False
    """No row is in doubt, so a sum that they miss is the invoice's fault and not the reader's."""

    @property
    def total(self) -> Decimal:
        return sum((amount.value for amount in self.amounts), ZERO)


class Change(NamedTuple):
    """Another amount for a row, or none. Its cost is in log-odds."""

    cost: float
    row: int
    amount: Number | None


def choose_items(ranking: Ranking) -> Items:
    taken, changes = {}, []
    amounts = [c for c in ranking.likely("line_amount", above=POSSIBLE) if not _is_of_account(ranking, c)]
    priced = {candidate.cell.row for candidate in ranking.likely("unit_price")}
    for row, candidates in groupby(amounts, lambda c: c.cell.row):
        ways = [(ranking.odds(c, "line_amount"), c.number) for c in candidates]
        (best, amount), *others = sorted([*ways, (0.0, None)], key=lambda way: -way[0])
        # Among priced rows, one without a price may only say what another includes.
        firmness = 0.5 if len(priced) > 1 and row not in priced else 1
        changes += [Change((best - odds) * firmness, row, other) for odds, other in others]
        if amount:
            taken[row] = amount
            values = other_values(ranking.sheet, amount)
            changes += [Change(DERIVED, row, replace(amount, value=value)) for value in values]
    is_interrupted = any(
        min(taken, default=0) < c.cell.row < max(taken, default=0)
        for c in ranking.likely("discount", "fee", above=-DERIVED)
        if c.cell.row not in taken
    )
    is_sure = not is_interrupted and all(change.cost >= DERIVED for change in changes)
    products = [Change(DERIVED, row, amount) for row, amount in _products(ranking, taken)]
    changes = sorted((c for c in changes + products if c.cost < ADDS_UP), key=lambda c: c.cost)[:MOST_CHANGES]
    trials = [chosen for size in range(MOST_AT_ONCE + 1) for chosen in combinations(changes, size)]
    trials += [tuple(many) for many in (products, _rest_of_column(ranking, taken)) if len(many) > MOST_AT_ONCE]
    costs = ((min(sum(c.cost for c in t), ADDS_UP - 1 if len(t) > MOST_AT_ONCE else ADDS_UP), t) for t in trials)
    sums, total = _printed_sums(ranking), Items(tuple(taken.values())).total
    slack = TOLERANCE / 2 + CENT / 2 * min(len(taken), 20)
    for cost, trial in sorted(costs, key=lambda costed: costed[0]):
        changed = {change.row: change.amount for change in trial}
        moved = sum(_value(amount) - _value(taken.get(row)) for row, amount in changed.items())
        fitting = [n for n, size in sums if abs(abs(total + moved) - size) < (CENT if trial else slack)]
        if cost < ADDS_UP and len(changed) == len(trial) and fitting:
            kept = tuple(amount for _, amount in sorted((taken | changed).items()) if amount)
            if kept and any(number not in kept for number in fitting):
                return Items(kept, True, True)
    return Items(tuple(taken.values()), False, is_sure and bool(taken))


def _is_of_account(ranking: Ranking, amount: Candidate) -> bool:
    """An earlier balance is no item. Nor is a payment, unless the net has it taken off."""
    cells = ranking.sheet.rows[amount.cell.row].cells
    if any(cell.label_share > 0.9 and cell.concepts & {"previous", "carried"} for cell in cells):
        return True
    is_payment = amount.number and amount.number.value < 0 and any(c.concepts & {"paid", "deposit"} for c in cells)
    return bool(is_payment) and not any(net.cell.row > amount.cell.row for net in ranking.likely("subtotal", "tax"))


def _value(amount: Number | None) -> Decimal:
    return amount.value if amount else ZERO


def _products(ranking: Ranking, taken: dict[int, Number]) -> Iterator[tuple[int, Number]]:
    """Quantity times price, for a row whose amount is missing or has lost a digit."""
    from rapidfuzz.distance import Indel  # slow to import

    prices = {price.cell.row: price for price in _numbers(ranking.likely("unit_price", above=-DERIVED))}
    for quantity in _numbers(ranking.likely("quantity")):
        if price := prices.get(quantity.cell.row):
            value, printed = (quantity.value * price.value).quantize(CENT), taken.get(price.cell.row)
            is_unread = printed is None or printed is price or (printed.cell.letters and not printed.is_money)
            if is_unread or (printed and printed.cell.is_ocr and Indel.distance(str(value), str(printed.value)) == 1):
                yield price.cell.row, replace(printed or price, value=value)


def _rest_of_column(ranking: Ranking, taken: dict[int, Number]) -> list[Change]:
    """The amounts under the first, down to the sums. A table of deliveries looks like so many charges for shipping."""
    if (first := next(iter(taken.values()), None)) is None:
        return []
    sums = (each.cell.row for each in ranking.likely("goods", "subtotal", "gross") if each.cell.row > max(taken))
    rows = (row for row in ranking.sheet.rows[first.cell.row : next(sums, 0)] if row.index not in taken)
    lasts = (number for row in rows for number in row.numbers[-1:] if number.is_money)
    under = (number for number in lasts if overlap(number.left, number.right, first.left, first.right) > 0)
    return [Change(DERIVED, number.cell.row, number) for number in under]


def _numbers(candidates: Sequence[Candidate]) -> list[Number]:
    return [candidate.number for candidate in candidates if candidate.number]


def _printed_sums(ranking: Ranking) -> list[tuple[Number, Decimal]]:
    """With what the total leaves without the tax, and without the charges."""
    roles = ("goods", "subtotal", "gross")
    likeliest = sorted(ranking.likely(*roles, above=-DERIVED), key=lambda c: -max(ranking.odds(c, r) for r in roles))
    sums = [(number, abs(number.value)) for number in _numbers(likeliest[:MOST_SUMS])]

    def sizes(*roles: str, above: float = 0.0) -> list[Decimal]:
        return [abs(number.value) for number in _numbers(ranking.likely(*roles, above=above))]

    taxes = {ZERO, *sizes("tax"), sum(sizes("tax_part"), ZERO), sum(sizes("line_tax"), ZERO)}
    charges = {ZERO, sum(sizes("shipping", "fee"), ZERO) - sum(sizes("discount"), ZERO)}
    charges.update(sizes("shipping", "fee", above=-DERIVED / 2))
    totals = _numbers(ranking.likely("gross", "due"))[-MOST_SUMS:]
    sums += [(total, abs(total.value) - tax - charge) for total in totals for tax in taxes for charge in charges]
    return [(number, size) for number, size in sums if size]
