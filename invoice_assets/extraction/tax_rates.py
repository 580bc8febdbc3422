"""Linking a tax to its rate and its base."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import permutations

from invoice_assets.extraction.figures import Figure
from invoice_assets.extraction.layout import Number, Sheet
from invoice_assets.model.totals import CENT, ZERO

HIGHEST_TAX_RATE = 40
MOST_FIGURES_MATCHED = 10


def mark_rates_and_bases(figures: Sequence[Figure], rates: list[Number], numbers: list[Number]) -> None:
    """In "VAT 20% on 100.00: 20.00", or a row of a tax table, arithmetic tells the base from the tax."""
    taxes = [figure for figure in figures if figure.roles & {"tax", "withholding"}]
    if not taxes:
        if not any(figure.row_roles for figure in figures):
            _match_rates(figures, rates)
        return
    if _match_rates(figures, rates or numbers):
        return
    for figure in taxes[:-1]:
        if figure.caption == taxes[-1].caption and figure.roles == figure.row_roles:
            figure.roles = frozenset()
    if len({rate.value for rate in rates}) == 1:
        taxes[-1].rate = abs(rates[0].value)


def _match_rates(figures: Sequence[Figure], rates: list[Number]) -> bool:
    if len(figures) > MOST_FIGURES_MATCHED:
        return False
    matches = [(b, t, rate) for b, t in permutations(figures, 2) for rate in rates if _is_tax_on(t, b, rate)]
    for base, tax, rate in sorted(matches, key=lambda match: "net" in match[0].roles):
        tax.roles = tax.roles if "withholding" in tax.roles else frozenset({"tax"})
        tax.rate, tax.base = rate.value, abs(base.value)
        base.roles = frozenset({"base"})
    for figure in figures if matches else ():
        if figure.rate is None and "tax" in figure.roles and figure.roles == figure.row_roles:
            figure.roles = frozenset()
    return bool(matches)


def _is_tax_on(tax: Figure, base: Figure, rate: Number) -> bool:
    if rate in (base.number, tax.number) or not 0 < rate.value <= HIGHEST_TAX_RATE or not tax.value:
        return False
    if tax.roles and not tax.roles & {"tax", "withholding", "total"}:
        return False
    slack = Decimal("0.03") if tax.number.decimals else Decimal("0.5") * (abs(tax.value) > 100)
    return abs(abs(base.value) * rate.value / 100 - abs(tax.value)) <= slack


def implied_by_rates(sheet: Sheet, figures: Sequence[Figure]) -> Iterator[Figure]:
    """A tax or discount that is printed only as a rate, on the subtotal just above. It counts only if it adds up."""
    taken_off = ZERO
    for role, concepts in (("discount", ("discount",)), ("tax", ("tax", "tax_rate"))):
        roles = frozenset({role})
        for cell, _ in () if any(role in figure.roles for figure in figures) else sheet.labelled(*concepts):
            rates = [number for number in sheet.rows[cell.row].numbers if number.is_percent and number.value]
            nets = [f for f in figures if f.roles & {"subtotal", "net"} and 0 < cell.row - f.row < 4]
            if len(rates) == 1 and nets:
                amount = ((nets[-1].value - taken_off) * rates[0].value / 100).quantize(CENT, ROUND_HALF_UP)
                taken_off = abs(amount)
                number = replace(rates[0], value=amount, decimals=2, is_percent=False)
                yield Figure(number, roles, cell.text, roles, is_prose=True, rate=rates[0].value)
                break
