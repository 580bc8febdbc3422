"""Taxes that no caption names, but that arithmetic shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from invoice_assets.extraction.figures import Figure
from invoice_assets.extraction.item_runs import Item
from invoice_assets.extraction.layout import Number, Sheet
from invoice_assets.extraction.tax_rates import HIGHEST_TAX_RATE
from invoice_assets.model.totals import CENT, TOLERANCE, ZERO

TAX = frozenset({"tax"})
FARTHEST_ROWS = 6


def with_implied_taxes(sheet: Sheet, figures: list[Figure], items: Sequence[Item]) -> list[Figure]:
    """Only where the page has no figure that is called a tax."""
    if any("tax" in figure.roles for figure in figures):
        return figures
    named = [_as_tax(sheet, figure, figures) or figure for figure in figures]
    return named if named != figures else [*figures, *_sum_of_line_taxes(items)]


def _as_tax(sheet: Sheet, figure: Figure, figures: Sequence[Figure]) -> Figure | None:
    """An unknown caption with a rate, whose amount is that rate of a figure above and is added to one below."""
    if figure.roles or not figure.caption or not figure.value:
        return None
    rates = [number.value for number in sheet.rows[figure.row].numbers if number.is_percent]
    if len(rates) != 1 or not 0 < rates[0] <= HIGHEST_TAX_RATE:
        return None
    above = [other.value for other in figures if 0 < figure.row - other.row <= FARTHEST_ROWS]
    below = [other.value for other in figures if 0 < other.row - figure.row <= FARTHEST_ROWS]
    bases = [base for base in above if abs(base * rates[0] / 100 - figure.value) <= 2 * CENT]
    is_added = any(total >= base + figure.value - TOLERANCE for base in bases for total in below)
    return replace(figure, roles=TAX, row_roles=TAX, rate=rates[0]) if is_added else None


def _sum_of_line_taxes(items: Sequence[Item]) -> Iterator[Figure]:
    """A table may give each line's tax and never add them up."""
    taxed = [(item, tax, base) for item in items for tax, base in _line_taxes(item)]
    if taxed:
        total = abs(sum((tax.value for _, tax, _ in taxed), ZERO))
        is_included = all(abs(item.amount.value) > base for item, _, base in taxed)
        yield Figure(replace(taxed[-1][1], value=total), TAX, "Tax on the lines", TAX, is_included=is_included)


def _line_taxes(item: Item) -> Iterator[tuple[Number, Decimal]]:
    """Each amount among the tax columns that is the rate just before it of another amount in the row."""
    header, numbers = item.entry.header, item.entry.numbers
    for index, tax in enumerate(numbers[1:] if header and header.of_kind("tax") else ()):
        rate = numbers[index]
        is_headed = header is not None and any(header.over(n.left, n.right).kind == "tax" for n in (rate, tax))
        if is_headed and tax.is_money and tax.value and tax is not item.amount and 0 < rate.value <= HIGHEST_TAX_RATE:
            bases = [abs(number.value) for number in numbers if number.is_money and number is not rate]
            fitting = [base for base in bases if abs(base * rate.value / 100 - abs(tax.value)) <= CENT]
            yield from ((tax, base) for base in fitting[:1])
