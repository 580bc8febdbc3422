"""Reasons not to trust the total that was chosen."""

from collections.abc import Sequence
from decimal import Decimal

from invoice_assets.extraction.breakdowns import Arithmetic, rates_fit
from invoice_assets.extraction.captions import SUMS, TOTALS
from invoice_assets.extraction.figures import Figure
from invoice_assets.extraction.geometry import overlap
from invoice_assets.extraction.totals import BLOCK_ROWS, Totals
from invoice_assets.model.totals import TOLERANCE, ZERO

SEQUEL_ROWS = 4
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
    if sequel := _sequel(totals, arithmetic.figures):
        return f'"{gross.text}" is followed by "{sequel.text}", which may change it'
    is_worked_out = totals.adds_up and totals.breakdown and (totals.breakdown.taxes or totals.breakdown.adjustments)
    is_last = not any(
        f.row > gross.row and f.roles & (SUMS | {"tax"}) and f.row_roles and f.value not in (0, gross.value)
        for f in arithmetic.figures
    )
    if not gross.roles & TOTALS and not (is_worked_out and is_last):
        return f'Nothing is called the total; the likeliest is "{gross.text}"'
    is_repeated = any(figure.value == gross.value and figure is not gross for figure in arithmetic.figures)
    if not totals.adds_up:
        return _unconfirmed(totals, arithmetic, is_repeated)
    is_inexact = totals.breakdown is not None and totals.breakdown.total != gross.value
    if is_inexact and gross.number.cell.is_ocr and not is_repeated and not _is_legible(gross):
        return "The total differs slightly from its parts, and may be misread"
    return None


def _unconfirmed(totals: Totals, arithmetic: Arithmetic, is_repeated: bool) -> str | None:
    gross, figures = totals.gross, arithmetic.figures
    if gross.roles == {"due"} and any(figure.roles & {"paid", "previous"} and figure.value for figure in figures):
        return "Only the balance is printed, not the invoice's own total"
    if is_repeated:
        return None
    if not gross.number.is_money or gross.is_prose:
        return f'Nothing confirms "{gross.text}" as the total'
    if totals.breakdown and rates_fit(totals.breakdown.taxes, gross.value):
        return None
    is_alone = not any(f.number.is_money and f.row < gross.row and not f.roles and not f.is_prose for f in figures)
    is_checked_later = arithmetic.line_sums or (totals.breakdown and totals.breakdown.net_figure)
    if not (is_alone or is_checked_later):
        return f'The amounts above "{gross.text}" could not be made to add up to it'
    return None if _is_legible(gross) else "The total is hard to read, and no other figure confirms it"


def _sequel(totals: Totals, figures: Sequence[Figure]) -> Figure | None:
    """Just under the total: a larger amount, or a charge that is not in it. The real total may have a strange label."""
    gross = totals.gross
    used = {adjustment.figure for adjustment in totals.breakdown.adjustments} if totals.breakdown else set()
    balances = _balances(totals, figures)
    for figure in figures:
        is_under = overlap(gross.number.left, gross.number.right, figure.number.left, figure.number.right) > 0
        if not (0 < figure.row - gross.row <= SEQUEL_ROWS and is_under and figure.number.is_money) or figure.is_prose:
            continue
        is_larger = figure.value > gross.value and figure.value not in balances and figure.roles <= SUMS | {"base"}
        is_larger &= figure.value - gross.value >= 1 or not used
        is_left_out = figure.row_roles & {"shipping", "rounding"} and figure.value and figure not in used
        if is_larger or (is_left_out and totals.due is None):
            return figure
    return None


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
    """The sum of a section or of one tax rate, beside a total that arithmetic confirms."""
    if not totals.adds_up or "due" in figure.roles:
        return False
    net = totals.breakdown.net_figure if totals.breakdown else None
    if abs(figure.value) >= totals.gross.value:
        return net is not None and figure.roles == {"total"} and 0 < net.row - figure.row < 4  # before a discount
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
