"""Reasons not to trust the total that was chosen."""

from collections.abc import Sequence
from decimal import Decimal

from invoice_assets.extraction.breakdowns import Arithmetic
from invoice_assets.extraction.captions import TOTALS
from invoice_assets.extraction.figures import Figure
from invoice_assets.extraction.totals import BLOCK_ROWS, Totals
from invoice_assets.model.totals import TOLERANCE, ZERO

MOST_MOVES = 5
SURE_CONFIDENCE = 0.97


def doubt_about(totals: Totals, arithmetic: Arithmetic) -> str | None:
    gross = totals.gross
    if not gross.value:
        return "The total is zero"
    if gross.number.cell.is_cut_off:
        return "The total runs off the edge of the image"
    if rival := _rival(totals, arithmetic):
        return f'The page gives both "{gross.text}" and "{rival.text}"'
    is_worked_out = totals.adds_up and totals.breakdown and (totals.breakdown.taxes or totals.breakdown.adjustments)
    if not gross.roles & TOTALS and not is_worked_out:
        return f'Nothing is called the total; the likeliest is "{gross.text}"'
    is_repeated = any(figure.value == gross.value and figure is not gross for figure in arithmetic.figures)
    if not totals.adds_up:
        return _unconfirmed(gross, arithmetic.figures, is_repeated)
    is_inexact = totals.breakdown is not None and totals.breakdown.total != gross.value
    if is_inexact and gross.number.cell.is_ocr and not is_repeated and not _is_legible(gross):
        return "The total differs slightly from its parts, and may be misread"
    return None


def _unconfirmed(gross: Figure, figures: Sequence[Figure], is_repeated: bool) -> str | None:
    if gross.roles == {"due"} and any(figure.roles & {"paid", "previous"} and figure.value for figure in figures):
        return "Only the balance is printed, not the invoice's own total"
    if is_repeated:
        return None
    if not gross.number.is_money or gross.is_prose:
        return f'Nothing confirms "{gross.text}" as the total'
    return None if _is_legible(gross) else "The total is hard to read, and no other figure confirms it"


def _is_legible(figure: Figure) -> bool:
    line = figure.number.cell.line
    return line.confidence >= SURE_CONFIDENCE and not line.alternatives


def _rival(totals: Totals, arithmetic: Arithmetic) -> Figure | None:
    """Another figure that is called the total or the amount due, and that nothing on the page accounts for."""
    gross, breakdown = totals.gross, totals.breakdown
    accounted = {ZERO, *arithmetic.line_sums, *_balances(totals, arithmetic.figures)}
    if breakdown:
        accounted |= {breakdown.net, breakdown.tax, gross.value - breakdown.tax}
    for figure in arithmetic.figures:
        is_total = figure.roles & TOTALS and "tax" not in figure.roles and not figure.is_prose
        if not is_total or (gross.number.is_money and not figure.number.is_money) or _is_part(figure, totals):
            continue
        if all(abs(abs(figure.value) - abs(known)) >= TOLERANCE for known in accounted):
            return figure
    return None


def _is_part(figure: Figure, totals: Totals) -> bool:
    """A smaller sum, of a section or of one tax rate, beside a total that arithmetic confirms."""
    if not totals.adds_up or abs(figure.value) >= totals.gross.value or "due" in figure.roles:
        return False
    return figure.roles == {"total"} or figure.row < totals.gross.row or not figure.row_roles


def _balances(totals: Totals, figures: Sequence[Figure]) -> set[Decimal]:
    """What the total may become with payments and earlier balances.

    Whatever is taken off after tax is a payment, but before tax it may be a discount that changes the total.
    """
    moves = [abs(figure.value) for figure in figures if figure.roles & {"paid", "previous", "carried", "withholding"}]
    balances = {totals.gross.value}
    for move in [move for move in dict.fromkeys(moves) if move][:MOST_MOVES]:
        balances |= {balance + sign * move for balance in balances for sign in (1, -1)}
    after = [figure for figure in figures if 0 < figure.row - totals.gross.row < BLOCK_ROWS]
    deductions = [abs(f.value) for f in after if not f.row_roles & TOTALS and "due" not in f.roles]
    for deduction in deductions[:MOST_MOVES] if totals.is_taxed else ():
        balances |= {balance - deduction for balance in balances}
    return balances
