"""The figures in one row."""

import re
from collections.abc import Iterator, Sequence

from invoice_assets.extraction.captions import CHARGES, MEANINGFUL, SUMS, Caption, captioned_runs, heading_over
from invoice_assets.extraction.figures import Figure
from invoice_assets.extraction.layout import Number, Row, Sheet, count_letters
from invoice_assets.extraction.table_headings import Header
from invoice_assets.extraction.tax_rates import mark_rates_and_bases

IDENTIFIERS = frozenset({"tax_id", "buyer_tax_id", "other_number", "invoice_number", "order_number"})
INCLUSION = frozenset({"including", "of_which", "prices_include_tax"})
# With a rate, initials that the labels do not know name some country's tax.
TAX_INITIALS = re.compile(r"(?:[A-ZÀ-ÞА-ЯΑ-Ω]\.?){3,4}(?: ?[(@])?")
PROSE_LETTERS = 48
STRAY_LETTERS = 18
PROSE_LETTERS_AFTER = 20
LONGEST_WHOLE_AMOUNT = 8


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
        mark_rates_and_bases(figures, rates, numbers)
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
    if heading and (headed := heading.roles()):
        # "Amount" heads every kind of amount, so it says nothing of a row that has words or a date of its own.
        is_listed = (count_letters(caption.text) > 2 or is_dated) and not heading.is_alone
        if headed != {"total"} or (roles <= SUMS if roles else not is_listed):
            caption, roles = heading, headed
    is_included = bool(caption.concepts & INCLUSION) or "of_which" in number.cell.concepts
    return Figure(number, roles, caption.text, row_roles, _is_prose(number, caption, roles), is_included)


def _is_prose(number: Number, caption: Caption, roles: frozenset[str]) -> bool:
    letters, cell = count_letters(caption.text), number.cell
    if max(letters, cell.letters - 10) > PROSE_LETTERS or count_letters(cell.text[number.end :]) > PROSE_LETTERS_AFTER:
        return True
    labelled = sum(len(label.key) for label in caption.labels if label.concepts & MEANINGFUL)
    return roles == {"total"} and letters - labelled > STRAY_LETTERS


def _keep_last_charge(figures: Sequence[Figure]) -> None:
    """In "Discount 10% of 147.30: 14.73" only the last amount is the discount."""
    charges = [figure for figure in figures if figure.roles & CHARGES and figure.roles == figure.row_roles]
    last = max(reversed(charges), key=lambda figure: figure.number.is_money, default=None)
    for figure in charges:
        if figure is not last:
            figure.roles = frozenset({"not_money"})
