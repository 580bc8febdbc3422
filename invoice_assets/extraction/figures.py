"""Amounts with what their captions say they are: a total, a tax, a charge, a payment."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import permutations

from invoice_assets.extraction.captions import CHARGES, MEANINGFUL, SUMS, Caption, captioned_runs, heading_over
from invoice_assets.extraction.layout import Number, Row, Sheet, count_letters
from invoice_assets.extraction.table_headings import Header
from invoice_assets.model.totals import CENT

IDENTIFIERS = frozenset({"tax_id", "buyer_tax_id", "other_number", "invoice_number", "order_number"})
INCLUSION = frozenset({"including", "of_which", "prices_include_tax"})
# With a rate, initials that the labels do not know name some country's tax.
TAX_INITIALS = re.compile(r"(?:[A-ZÀ-ÞА-ЯΑ-Ω]\.?){3,4}(?: ?[(@])?")
PROSE_LETTERS = 48
STRAY_LETTERS = 18
PROSE_LETTERS_AFTER = 20
HIGHEST_TAX_RATE = 40
MOST_FIGURES_MATCHED = 10
LONGEST_WHOLE_AMOUNT = 8


@dataclass(eq=False)
class Figure:
    number: Number
    roles: frozenset[str]
    """Empty where the caption is unknown, and several where it may mean either."""
    caption: str
    row_roles: frozenset[str]
    """Those that the words to its left give it, before any heading above is heeded."""
    is_prose: bool = False
    is_included: bool = False
    """The caption says that this tax is already in the prices."""
    rate: Decimal | None = None
    base: Decimal | None = None

    @property
    def value(self) -> Decimal:
        return self.number.value

    @property
    def row(self) -> int:
        return self.number.cell.row

    @property
    def text(self) -> str:
        return f"{self.caption} {self.number.text}".strip()


def row_figures(sheet: Sheet, row: Row, header: Header | None) -> Iterator[Figure]:
    """`header` is that of the last line table above the row, whose columns a row of sums may keep to."""
    is_dated = any(cell.dates for cell in row.cells)
    for caption, numbers in captioned_runs(sheet, row):
        roles = caption.roles(any(number.is_percent for number in numbers))
        if not roles and caption.concepts & IDENTIFIERS:
            continue
        if not roles and TAX_INITIALS.fullmatch(caption.text) and len(numbers) == 2 and numbers[0].is_percent:
            roles = frozenset({"tax"})
        amounts = [number for number in numbers if _is_amount(sheet, number, roles)]
        figures, rates = [], [number for number in numbers if number.is_percent]
        for number in amounts:
            is_in_grid = (not roles or len(amounts) > 1) and number.cell.letters <= 3
            heading = _heading(sheet, number, header if roles & SUMS else None) if is_in_grid else None
            if heading and _heads_rates(heading, number):
                rates.append(number)
            else:
                figures.append(_figure(number, caption, roles, heading, is_dated))
        _find_rate_and_base(figures, rates, numbers)
        _keep_last_charge(figures)
        yield from (figure for figure in figures if figure.number.is_money or figure.roles)


def _is_amount(sheet: Sheet, number: Number, roles: frozenset[str]) -> bool:
    """A whole number without a currency mark counts only where it stands alone, or straight after a label."""
    if number.is_percent or number.decimals > 3:
        return False
    if number.is_money:
        return True
    cell, text = number.cell, number.text
    if text.isdigit() and (len(text) > LONGEST_WHOLE_AMOUNT or (text[0] == "0" and len(text) > 1)):
        return False
    before, after = cell.text[: number.start].rstrip(" :"), cell.text[number.end :]
    if any(map(str.isalnum, after)) or after.startswith(("]", ")", "}")):
        return False
    follows_label = any(label.end >= len(before) for label in cell.labels) and not cell.dates
    is_likely = (follows_label and len(text) > 2) or not sheet.has_cents
    return not cell.letters or (bool(roles) and is_likely and not (len(text) < 3 and "terms" in cell.concepts))


def _heading(sheet: Sheet, number: Number, header: Header | None) -> Caption | None:
    near = heading_over(sheet, number)
    if near or header is None:
        return near
    heading = header.over(number.left, number.right)
    return Caption(heading.text, heading.labels)


def _heads_rates(heading: Caption, number: Number) -> bool:
    names_rate = "%" in heading.text and not any(map(str.isdigit, heading.text))
    return (names_rate or "tax_rate" in heading.concepts) and 0 <= number.value <= 100 and not number.mark


def _figure(
    number: Number, caption: Caption, row_roles: frozenset[str], heading: Caption | None, is_dated: bool
) -> Figure:
    roles = row_roles
    headed = heading.roles() if heading else None
    # "Amount" heads every kind of amount, so it says nothing of a row that has words or a date of its own.
    is_listed = (count_letters(caption.text) > 2 or is_dated) and not (heading and heading.is_alone)
    if heading and headed and (headed != {"total"} or (roles <= SUMS if roles else not is_listed)):
        caption, roles = heading, headed
    strays = count_letters(caption.text) - sum(
        len(label.key) for label in caption.labels if label.concepts & MEANINGFUL
    )
    is_prose = max(count_letters(caption.text), number.cell.letters - 10) > PROSE_LETTERS or (
        roles == {"total"} and strays > STRAY_LETTERS
    )
    is_prose |= count_letters(number.cell.text[number.end :]) > PROSE_LETTERS_AFTER
    return Figure(
        number,
        roles,
        caption.text,
        row_roles,
        is_prose,
        bool(caption.concepts & INCLUSION or "of_which" in number.cell.concepts),
    )


def _find_rate_and_base(figures: Sequence[Figure], rates: list[Number], numbers: list[Number]) -> None:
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


def _keep_last_charge(figures: Sequence[Figure]) -> None:
    """In "Discount 10% of 147.30: 14.73" only the last amount is the discount."""
    charges = [figure for figure in figures if figure.roles & CHARGES and figure.roles == figure.row_roles]
    last = max(reversed(charges), key=lambda figure: figure.number.is_money, default=None)
    for figure in charges:
        if figure is not last:
            figure.roles = frozenset({"not_money"})


def implied_by_rates(sheet: Sheet, figures: Sequence[Figure]) -> Iterator[Figure]:
    """A tax or discount that is printed only as a rate, on the subtotal just above. It counts only if it adds up."""
    for role in ("tax", "discount"):
        if any(role in figure.roles for figure in figures):
            continue
        for cell, _ in sheet.labelled(role, "tax_rate") if role == "tax" else sheet.labelled(role):
            rates = [number for number in sheet.rows[cell.row].numbers if number.is_percent and number.value]
            nets = [f for f in figures if f.roles & {"subtotal", "net"} and 0 < cell.row - f.row < 4]
            if len(rates) == 1 and nets:
                amount = (nets[-1].value * rates[0].value / 100).quantize(CENT, ROUND_HALF_UP)
                number = replace(rates[0], value=amount, decimals=2, is_percent=False)
                yield Figure(
                    number, frozenset({role}), cell.text, frozenset({role}), is_prose=True, rate=rates[0].value
                )
                break
