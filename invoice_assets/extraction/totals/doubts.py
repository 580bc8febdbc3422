"""What makes a total doubtful, however likely the ranking finds it."""

from collections.abc import Sequence
from decimal import Decimal

from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.layout.vocabulary import find_labels, vocabulary
from invoice_assets.extraction.totals.equations import Equation
from invoice_assets.extraction.totals.figures import BLOCK_ROWS, SUMS, Figure, is_offer
from invoice_assets.model.invoice import InvoiceLine
from invoice_assets.model.totals import TOLERANCE

ONLY_BALANCE = "Only the balance is printed, not the invoice's own total"
SEQUEL_ROWS = 2


def doubt_about_total(
    sheet: Sheet, equation: Equation, figures: Sequence[Figure], lines: Sequence[InvoiceLine]
) -> str | None:
    gross = equation.gross
    if not gross.value:
        return "The total is zero"
    if gross.number.cell.is_cut_off:
        return "The total runs off the edge of the image"
    if gross.called == "carried":
        return f'"{gross.text}" is only carried to another page'
    is_passed_over = any(f.called in ("gross", "total") and f.value not in (0, gross.value) for f in figures)
    is_charged = equation.adjustments and all(adjustment.figure.called for adjustment in equation.adjustments)
    is_worked_out = equation.adds_up and (equation.tax.amount or is_charged)
    if (not gross.caption or (is_passed_over and not gross.called)) and not is_worked_out:
        return f'Nothing is called the total; the likeliest is "{gross.text}"'
    if rival := _on_another_page(equation, figures):
        return f'The pages give both "{rival.text}" and "{gross.text}"'
    if sequel := _left_out(sheet, equation, figures):
        return f'"{gross.text}" is followed by "{sequel.text}", which may change it'
    if stated := _net_passed_over(equation, figures):
        return f'"{stated.text}" does not fit the lines and the total'
    is_balance = gross.called == "due" and gross.value == abs(gross.number.value)
    if is_balance and not any(f.called in ("gross", "total") and f.value == gross.value for f in figures):
        return _doubt_about_balance(equation, figures) or _doubt_about_last_line(equation, lines)
    return None


def _net_passed_over(equation: Equation, figures: Sequence[Figure]) -> Figure | None:
    """The only subtotal that is printed, where the net was worked out instead. Those of sections come in numbers."""
    net = equation.net
    above = (f for f in figures if f.is_beside and f.value and f.number.is_money and f.row < equation.gross.row)
    stated = {figure.value: figure for figure in above if figure.called in ("subtotal", "net")}
    if net is None or net.figure or len(stated) != 1:
        return None
    ((value, figure),) = stated.items()
    changes = [adjustment.amount for adjustment in (*equation.adjustments, *equation.inside)]
    sums = (
        net.value,
        equation.gross.value,
        net.value - equation.tax.amount,
        equation.gross.value - equation.tax.amount,
    )
    fitting = (each + sign * change for each in sums for change in (0, sum(changes), *changes) for sign in (1, -1))
    return None if any(abs(value - each) < TOLERANCE for each in fitting) else figure


def _left_out(sheet: Sheet, equation: Equation, figures: Sequence[Figure]) -> Figure | None:
    """A discount or a charge just under the total, with no sum after it to show whether it counts."""
    gross, used = equation.gross, {abs(adjustment.amount) for adjustment in (*equation.adjustments, *equation.inside)}
    after = [f for f in figures if 0 < f.row - gross.row < BLOCK_ROWS and f.value and not f.is_prose]
    if any(figure.called in SUMS or figure.role in SUMS for figure in after):
        return None
    for figure in (f for f in after if f.called in ("discount", "shipping") and f.row - gross.row <= SEQUEL_ROWS):
        # Under a taxed total, one without a minus only says what is in it.
        if (
            abs(figure.value) not in used
            and (figure.value < 0 or not equation.tax.amount)
            and not is_offer(sheet, figure)
        ):
            return figure
    return None


def _doubt_about_last_line(equation: Equation, lines: Sequence[InvoiceLine]) -> str | None:
    """With no net or tax under it, nothing shows whether it lowers the price or only what is left to pay."""
    if not lines or (lines[-1].amount or 0) >= 0 or equation.tax.amount or (equation.net and equation.net.figure):
        return None
    is_discount = any(
        "discount" in label.concepts for label in find_labels(lines[-1].description or "", vocabulary().languages)
    )
    return None if is_discount else f'"{lines[-1].description}" may be a payment, and no part of this invoice'


def _on_another_page(equation: Equation, figures: Sequence[Figure]) -> Figure | None:
    """Under the same caption, unless it is the total of a page, a section or the lines."""
    gross = equation.gross
    alike = [f for f in figures if f.caption == gross.caption and f.is_beside and f.value not in (0, gross.value)]
    others = [f for f in alike if f.number.cell.page != gross.number.cell.page and f.role in (None, "gross")]
    is_whole = equation.adds_up and (equation.tax.amount or sum(f.value for f in alike) == gross.value)
    return None if is_whole or not others else others[0]


def _doubt_about_balance(equation: Equation, figures: Sequence[Figure]) -> str | None:
    """An amount due may have payments and earlier bills in it."""
    earlier = {figure.value for figure in figures if figure.called == "previous" and figure.value}
    paid = {abs(figure.value) for figure in figures if figure.called == "paid" and figure.value and not figure.is_prose}
    net = equation.net.figure if equation.net else None
    is_shown = equation.adds_up and (equation.tax.amount or (net and net.called in SUMS))
    if (earlier - paid and not is_shown) or (paid - earlier and not equation.adds_up):
        return ONLY_BALANCE
    last_tax = max((tax.row for tax in equation.tax.figures), default=-1)
    for adjustment in equation.adjustments:
        if (
            adjustment.figure.called is None
            and abs(adjustment.amount) >= 1
            and adjustment.figure.row > last_tax
            and (last_tax >= 0 or adjustment.amount < 0)
        ):
            return f'"{adjustment.figure.text}" may be a payment or an earlier bill, and no part of this invoice'
    return None


def doubt_about_sign(
    sheet: Sheet, equation: Equation, is_negative: bool, printed: Sequence[Figure], line_sum: Decimal
) -> str | None:
    """Unless a title settles it, one lost or stray dash must not turn a credit into a bill, or a bill into a credit."""
    if sheet.labelled("credit_title") or "CR" in sheet.rows[equation.gross.row].text.upper().split():
        return None
    parts = [figure.value for figure in printed if figure.role in ("subtotal", "goods") and figure.value]
    if (parts and all((part < 0) != is_negative for part in parts)) or (is_negative and line_sum > 0):
        return f'"{equation.gross.text}" and the amounts that make it up differ in sign'
    return None
