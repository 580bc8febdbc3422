"""Choosing the total: the figure whose caption and arithmetic agree best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from invoice_assets.extraction.breakdowns import ADJUSTING, Arithmetic, Breakdown, adjustment_of
from invoice_assets.extraction.captions import CHARGES, SUMS, TOTALS
from invoice_assets.extraction.figures import Figure
from invoice_assets.model.totals import TOLERANCE, ZERO

PRIORS = {"gross": 3.0, "total": 2.5, "due": 2.2, "net": 0.2, "subtotal": 0.0}
UNCAPTIONED_PRIOR = -0.5
MOST_CANDIDATES = 16
BLOCK_ROWS = 8
MOST_MOVES = 5
SURE_CONFIDENCE = 0.97


@dataclass(frozen=True)
class Totals:
    gross: Figure
    breakdown: Breakdown | None
    """As printed, even where it does not come to the total."""
    adds_up: bool
    due: Figure | None
    payments: tuple[Figure, ...]
    reason: str
    doubt: str | None


def choose_totals(figures: Sequence[Figure], line_sums: Sequence[Decimal], says_inclusive: bool) -> Totals | None:
    arithmetic = Arithmetic(figures, line_sums, says_inclusive)
    explained = {figure: arithmetic.explain(figure) for figure in _candidates(figures)}
    explained = {f: b for f, b in explained.items() if f.roles & SUMS or (b and (b.taxes or b.net_figure is None))}
    if not explained:
        return _only_amount(figures)
    gross = max(explained, key=lambda figure: _score(figure, explained, figures, line_sums))
    breakdown = explained[gross]
    adds_up = breakdown is not None and _is_proof(breakdown, arithmetic.has_tax(gross))
    if not adds_up:
        breakdown = _as_printed(gross, arithmetic)
        adds_up = bool(breakdown and breakdown.net_figure and abs(breakdown.total - gross.value) < TOLERANCE)
    due = _amount_due(gross, figures)
    if not adds_up and (restored := _before_payments(due, arithmetic)):
        (gross, breakdown), adds_up = restored, True
    payments = tuple(figure for figure in figures if "paid" in figure.roles and figure.value and not figure.is_prose)
    repeats = sum(figure.value == gross.value for figure in figures) - 1
    reason = "The other figures add up to it" if adds_up else f'Labelled "{gross.caption}"'
    if gross not in figures:
        reason = "The balance without payments and earlier balances; the other figures add up to that"
    totals = Totals(gross, breakdown, adds_up, due, payments, reason, None)
    return replace(totals, doubt=_rival(totals, figures, line_sums) or _weakness(totals, repeats))


def _before_payments(due: Figure | None, arithmetic: Arithmetic) -> tuple[Figure, Breakdown] | None:
    """Where only a balance is printed, the total is that with payments put back and earlier balances taken off."""
    figures = arithmetic.figures
    if due is None or any(figure.roles & {"gross", "total"} and figure.row_roles for figure in figures):
        return None
    above = [figure for figure in figures if figure.row <= due.row and not figure.is_prose]
    paid = sum(abs(figure.value) for figure in above if "paid" in figure.roles)
    earlier = sum(figure.value for figure in above if figure.roles & {"previous", "carried"})
    for change in (paid, -earlier, paid - earlier):
        total = replace(due, number=replace(due.number, value=due.value + change), roles=frozenset({"total"}))
        breakdown = arithmetic.explain(total) if change else None
        if breakdown and _is_proof(breakdown, arithmetic.has_tax(total)):
            return total, breakdown
    return None


def _amount_due(gross: Figure, figures: Sequence[Figure]) -> Figure | None:
    """The last in the block of totals, as an earlier one may come before the payments."""
    dues = [figure for figure in figures if "due" in figure.roles and not figure.is_prose]
    near = [figure for figure in dues if 0 <= figure.row - gross.row < BLOCK_ROWS and figure.row_roles]
    return near[-1] if near else min(dues, key=lambda due: abs(due.row - gross.row), default=None)


def _only_amount(figures: Sequence[Figure]) -> Totals | None:
    """A page with a single sum of money on it."""
    marked = [figure for figure in figures if figure.number.is_money]
    if len({figure.value for figure in marked}) != 1 or marked[0].roles or not marked[0].number.mark:
        return None
    return Totals(marked[0], None, False, None, (), "The only amount on the page", "Nothing is called the total")


def _prior(figure: Figure) -> float:
    prior = max((PRIORS[role] for role in figure.roles & SUMS), default=UNCAPTIONED_PRIOR)
    return prior - 1.2 * figure.is_prose - 0.8 * (not figure.number.is_money) - 0.3 * (len(figure.roles) > 1)


def _candidates(figures: Sequence[Figure]) -> list[Figure]:
    named = sorted((figure for figure in figures if figure.roles & SUMS), key=lambda f: (-_prior(f), -abs(f.value)))
    unnamed = sorted((figure for figure in figures if not figure.roles), key=lambda figure: -abs(figure.value))
    return named[:MOST_CANDIDATES] + unnamed[:3]


def _score(
    figure: Figure, explained: dict[Figure, Breakdown | None], figures: Sequence[Figure], line_sums: Sequence[Decimal]
) -> float:
    breakdown = explained[figure]
    score = _prior(figure) + (breakdown.score if breakdown else 0)
    score += 0.3 * min(sum(other.value == figure.value for other in figures) - 1, 2)
    if not figure.roles & TOTALS and not (
        breakdown and (breakdown.taxes or _is_untaxed_net(figure, breakdown, figures))
    ):
        score = min(score, 1.0)  # a subtotal is not the total merely because the lines add up to it
    if not figure.value:
        return score - 4
    if breakdown:
        score += any(
            abs(line_sum - amount) < TOLERANCE for line_sum in line_sums for amount in (breakdown.net, figure.value)
        )
        score -= 1.5 * any(adjustment.kind == "withholding" for adjustment in breakdown.adjustments)
    sections = [other.value for other in figures if other.row_roles == {"total"} and other.value != figure.value]
    score += 4 * (breakdown is None and len(sections) > 1 and sum(sections) == figure.value)
    printings = [other for other in explained if other.value == figure.value]
    is_before_tax = not (breakdown and breakdown.taxes) and any(
        figure.row < tax.row < later.row
        for tax in figures
        if tax.roles == {"tax"} and tax.value
        for later in explained
        if later.roles & TOTALS and later.value > figure.value
    )
    if is_before_tax or any(
        _leads_to(same, later, figures) for same in printings for later in explained if _may_end(later, figures)
    ):
        score -= 4
    return score + 1e-4 * figure.row * (figure.number.cell.page == figures[0].number.cell.page or -1)


def _may_end(figure: Figure, figures: Sequence[Figure]) -> bool:
    """Where there is no tax, as in "Gross, less discount, Net", the net is what is owed."""
    is_last = not any(other.row > figure.row and other.roles & (SUMS | {"tax"}) and other.value for other in figures)
    return bool(figure.roles & TOTALS) or ("net" in figure.roles and is_last)


def _is_untaxed_net(figure: Figure, breakdown: Breakdown, figures: Sequence[Figure]) -> bool:
    has_tax = any("tax" in other.roles and other.value for other in figures)
    return bool(breakdown.adjustments) and _may_end(figure, figures) and not has_tax


def _leads_to(figure: Figure, later: Figure, figures: Sequence[Figure]) -> bool:
    """The taxes and charges printed between the two make the later one, so the first is a step on the way."""
    between = [other for other in figures if figure.row < other.row < later.row and other.value]
    taxes = [other.value for other in between if "tax" in other.roles]
    charges = sum((adjustment_of(other).amount for other in between if other.roles & CHARGES), ZERO)
    steps = {charges, charges + sum(taxes), *(charges + tax for tax in taxes)} - {ZERO}
    return later.value != figure.value and any(
        abs(figure.value + step - later.value) < Decimal("0.015") for step in steps
    )


def _is_proof(breakdown: Breakdown, has_tax: bool) -> bool:
    """A total that is only printed twice proves nothing, nor does one that leaves the printed tax out."""
    if breakdown.taxes:
        return not breakdown.is_inclusive or breakdown.net_figure is None or _is_subtotal(breakdown.net_figure)
    if has_tax:
        return False
    return bool(breakdown.adjustments) or breakdown.net_figure is None or _is_subtotal(breakdown.net_figure)


def _is_subtotal(figure: Figure) -> bool:
    return bool(figure.roles & {"subtotal", "net"})


def _as_printed(gross: Figure, arithmetic: Arithmetic) -> Breakdown | None:
    """What the captions alone say."""
    figures = [figure for figure in arithmetic.figures if figure is not gross and not figure.is_prose]
    nets = [figure for figure in figures if _is_subtotal(figure) and figure.row <= gross.row]
    net = nets[-1] if nets else None
    first = net.row if net else gross.row - 8
    block = [figure for figure in figures if first <= figure.row <= gross.row and figure is not net]
    adjustments = tuple(adjustment_of(figure) for figure in block if figure.roles & ADJUSTING and figure.value)
    taxes = _whole_tax([f for f in block if f.roles == {"tax"}] or [f for f in figures if f.roles == {"tax"}])
    if net and not (net.value == gross.value and arithmetic.is_included(taxes, gross.value)):
        return Breakdown(net.value, net, taxes, adjustments)
    if arithmetic.is_included(taxes, gross.value):
        return Breakdown(gross.value, None, taxes, is_inclusive=True)
    if arithmetic.line_sums:
        return Breakdown(arithmetic.line_sums[0], None, taxes, adjustments)
    remainder = gross.value - sum(tax.value for tax in taxes) - sum(adjustment.amount for adjustment in adjustments)
    return Breakdown(remainder, None, taxes, adjustments) if taxes or adjustments else None


def _whole_tax(taxes: list[Figure]) -> tuple[Figure, ...]:
    """Leaves out one that is the sum of the others, and repeats."""
    taxes = list({(tax.value, tax.caption): tax for tax in taxes if tax.value}.values())
    total = sum(tax.value for tax in taxes)
    summary = next((tax for tax in reversed(taxes) if len(taxes) > 1 and 2 * tax.value == total and not tax.rate), None)
    return tuple(tax for tax in taxes if tax is not summary)


def _rival(totals: Totals, figures: Sequence[Figure], line_sums: Sequence[Decimal]) -> str | None:
    """Another figure that is called the total or the amount due, and that nothing on the page accounts for."""
    gross = totals.gross
    is_taxed = totals.breakdown is not None and bool(totals.breakdown.taxes)
    accounted = {ZERO, *line_sums, *_balances(gross, figures, is_taxed)}
    if totals.breakdown:
        accounted |= {totals.breakdown.net, totals.breakdown.tax, gross.value - totals.breakdown.tax}
    for figure in figures:
        is_total = figure.roles & TOTALS and "tax" not in figure.roles and not figure.is_prose
        if not is_total or (gross.number.is_money and not figure.number.is_money):
            continue
        is_part = totals.adds_up and abs(figure.value) < abs(gross.value) and "due" not in figure.roles
        is_part &= figure.roles == {"total"} or figure.row < gross.row or not figure.row_roles
        if not is_part and all(abs(abs(figure.value) - abs(known)) >= TOLERANCE for known in accounted):
            return f'The page gives both "{gross.text}" and "{figure.text}"'
    return None


def _balances(gross: Figure, figures: Sequence[Figure], is_taxed: bool) -> set[Decimal]:
    """What the total may become with payments and earlier balances.

    Whatever is taken off after tax is a payment, but before tax it may be a discount that changes the total.
    """
    named = [abs(figure.value) for figure in figures if figure.roles & {"paid", "previous", "carried", "withholding"}]
    balances = {gross.value}
    for move in [move for move in dict.fromkeys(named) if move][:MOST_MOVES]:
        balances |= {balance + sign * move for balance in balances for sign in (1, -1)}
    after = [
        f for f in figures if 0 < f.row - gross.row < BLOCK_ROWS and not f.row_roles & TOTALS and "due" not in f.roles
    ]
    for figure in after[:MOST_MOVES] if is_taxed else ():
        balances |= {balance - abs(figure.value) for balance in balances}
    return balances


def _weakness(totals: Totals, repeats: int) -> str | None:
    gross = totals.gross
    cell = gross.number.cell
    if not gross.value:
        return "The total is zero"
    if cell.is_cut_off:
        return "The total runs off the edge of the image"
    is_derived = totals.adds_up and totals.breakdown and (totals.breakdown.taxes or totals.breakdown.adjustments)
    if not gross.roles & TOTALS and not is_derived:
        return f'Nothing is called the total; the nearest is "{gross.text}"'
    if totals.adds_up:
        is_inexact = totals.breakdown is not None and totals.breakdown.total != gross.value
        return (
            "The total differs slightly from its parts, and may be misread"
            if is_inexact and cell.is_ocr and not repeats
            else None
        )
    if gross.roles == {"due"} and totals.payments:
        return "Only the balance is printed, not the invoice's total"
    if not gross.number.is_money and not repeats:
        return f'Nothing confirms "{gross.text}" as the total'
    if cell.is_ocr and not repeats and (cell.line.confidence < SURE_CONFIDENCE or cell.line.alternatives):
        return "The total is hard to read, and no other figure confirms it"
    return None
