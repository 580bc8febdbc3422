"""The joint choice of total, net, charges and tax: the likeliest figures, with a bonus if they add up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations, product
from typing import NamedTuple

from invoice_assets.extraction.candidates.readings import other_values
from invoice_assets.extraction.ranking.odds import ADDS_UP, DERIVED, POSSIBLE
from invoice_assets.extraction.ranking.ranking import Ranking
from invoice_assets.extraction.totals.figures import BLOCK_ROWS, Figure, is_offer, sum_of
from invoice_assets.extraction.totals.taxes import Tax, is_included, tax_options, values_of
from invoice_assets.model.totals import CENT, TOLERANCE, ZERO

ADJUSTING = ("shipping", "fee", "discount", "rounding", "withholding")
MOST_ADJUSTMENTS, MOST_TAXES = 7, 14
# An equation this much less likely than the best is no rival.
HOPELESS = 12


class Term(NamedTuple):
    """A total or a net. One with no figure is worked out."""

    value: Decimal
    score: float
    figure: Figure | None = None
    must_add_up: bool = False


class Adjustment(NamedTuple):
    figure: Figure
    kind: str
    """One of ADJUSTING, or `unknown`."""
    amount: Decimal
    """What it adds to the total."""
    odds: float


@dataclass(frozen=True)
class Equation:
    score: float
    gross: Figure
    net: Term | None
    tax: Tax
    adjustments: tuple[Adjustment, ...] = ()
    is_inclusive: bool = False
    """The tax is inside the net."""
    adds_up: bool = False
    inside: tuple[Adjustment, ...] = ()
    """Those that are in the net already."""

    def term(self, field: str) -> tuple[Decimal | None, Figure | None]:
        """The `gross`, `subtotal` or `tax`, with the figure that prints it."""
        if field == "gross":
            return self.gross.value, self.gross
        if field == "tax":
            return self.tax.amount, self.tax.figures[0] if self.tax.figures else None
        if self.net and not self.is_inclusive:
            return self.net.value, self.net.figure
        if self.net or self.tax.amount or self.adjustments:
            return (self.net.value if self.net else self.gross.value - _added(self.adjustments)) - self.tax.amount, None
        return None, None


class Arithmetic:
    def __init__(self, ranking: Ranking, figures: Sequence[Figure], line_sum: Decimal | None) -> None:
        self.ranking, self.figures, self.line_sum = ranking, figures, line_sum
        self.taxes = tax_options(ranking, figures)[:MOST_TAXES]
        self.adjustments = sorted(self._adjustments(), key=lambda adjustment: -adjustment.odds)
        self.nets, self.no_net = self._nets()

    def equations(self) -> list[Equation]:
        """The likeliest first."""
        found = []
        totals = list(self._totals())
        for total in totals:
            if total.figure and total.score > totals[0].score - HOPELESS - ADDS_UP:
                gross = replace(total.figure, value=total.value)
                own = [
                    *self._adding_up(total.figure, gross),
                    *[self._as_printed(total.figure)] * (not total.must_add_up),
                ]
                found += [replace(equation, score=equation.score + total.score) for equation in own]
        found.sort(key=lambda equation: -equation.score)
        return [replace(best, inside=self._inside(best.net, best.adjustments)) for best in found[:1]] + found[1:]

    def _readings(self, figure: Figure, score: float) -> list[Term]:
        values = other_values(self.ranking.sheet, figure.number)
        return [Term(figure.value, score, figure), *(Term(abs(v), score - DERIVED, figure, True) for v in values)]

    def _totals(self) -> Iterator[Term]:
        """Where only a balance is printed, the total is that with payments put back and earlier balances taken off."""
        values, none = values_of(self.ranking, "gross", self.figures)
        yield from (term for figure, score in values for term in self._readings(figure, score))
        if any(f.called in ("gross", "total") and f.role == "gross" for f in self.figures):
            return
        for due in [figure for figure in self.figures if "due" in (figure.called, figure.role)][-2:]:
            above = [figure for figure in self.figures if figure.row <= due.row and not figure.is_prose]
            paid = sum(abs(f.value) for f in above if (f.called or f.role) in ("paid", "withholding"))
            earlier = sum_of([f for f in above if (f.called or f.role) in ("previous", "carried")])
            best = max(none, next((score for figure, score in values if figure.value == due.value), none))
            # What is withheld may as well be inside the printed total.
            best -= 2 * DERIVED * any(f.value and (f.called or f.role) == "withholding" for f in above)
            yield from (Term(due.value + move, best, due, True) for move in {paid, -earlier, paid - earlier} if move)

    def _nets(self) -> tuple[list[Term], float]:
        stated, none = values_of(self.ranking, "subtotal", self.figures)
        nets = [term for figure, score in stated for term in self._readings(figure, score)]
        goods, _ = values_of(self.ranking, "goods", self.figures)
        nets += [Term(figure.value, max(none, -DERIVED) + score, figure, True) for figure, score in goods]
        bases = sum({figure.value for figure in self.figures if figure.role == "tax_base"}, ZERO)
        nets += [Term(self.line_sum, max(none, -ADDS_UP / 2) - 0.1)] if self.line_sum else []
        nets += [Term(bases, max(none, -ADDS_UP / 2) - DERIVED, must_add_up=True)]
        nets = [net for net in nets if not net.figure or net.figure.called != "not_money" or net.figure.number.mark]
        return [net for net in nets if net.value and net.score > -HOPELESS], none

    def _adjustments(self) -> Iterator[Adjustment]:
        """A discount is taken off however it is signed. Rounding and an unknown deduction may lack their signs."""
        last_tax = max((figure.row for figure in self.figures if figure.role in ("tax", "tax_part")), default=None)
        for figure in self.figures:
            if last_tax is not None and figure.row > last_tax and is_offer(self.ranking.sheet, figure):
                continue
            odds, kind = max((self.ranking.odds(figure.candidate, role), role) for role in ADJUSTING)
            if figure.called in ADJUSTING and figure.role in (None, *ADJUSTING) and not figure.is_prose:
                odds, kind = max(odds, -DERIVED / 2), figure.called
            elif odds < 0 or (figure.called is None and figure.caption and odds < DERIVED):
                is_open = (
                    figure.role in (None, *ADJUSTING)
                    or self.ranking.odds(figure.candidate, figure.role or "") < DERIVED
                )
                is_unknown = figure.called is None and is_open and figure.caption
                odds, kind = (
                    (max(odds, POSSIBLE / 2), "unknown") if is_unknown and not figure.is_prose else (odds, kind)
                )
            if figure.value and odds > POSSIBLE:
                amount = -abs(figure.value) if kind in ("discount", "withholding") else figure.value
                yield Adjustment(figure, kind, amount, odds)
                if kind in ("rounding", "unknown") and amount > 0:
                    yield Adjustment(figure, kind, -amount, odds - 0.1)

    def _adding_up(self, printed: Figure, gross: Figure) -> Iterator[Equation]:
        near = [a for a in self.adjustments if a.figure is not printed]
        near = [a for a in near if a.odds > 0 or 0 <= gross.row - a.figure.row < 2 * BLOCK_ROWS][:MOST_ADJUSTMENTS]
        by_tenths: dict[int, list[tuple[Adjustment, ...]]] = {}
        for chosen in (chosen for size in range(5) for chosen in combinations(near, size)):
            if chosen and not _added(chosen) and not all(adjustment.figure.called for adjustment in chosen):
                continue  # any figure that is printed twice would cancel itself
            by_tenths.setdefault(int(10 * _added(chosen)), []).append(chosen)
        for net, stated in product(self.nets, self.taxes):
            if net.figure is printed or printed in stated.figures or net.figure in stated.figures:
                continue
            if net.score + stated.score < -HOPELESS:
                continue
            may_be_inside = stated.amount and is_included(self.ranking.sheet, stated, gross.value)
            for is_inclusive in (False, True)[: 1 + bool(may_be_inside)]:
                rest = gross.value - net.value - stated.amount * (not is_inclusive)
                tenths = int(10 * rest)
                fitting = by_tenths.values() if stated.rate else (by_tenths.get(tenths + i, ()) for i in (-1, 0, 1))
                for chosen in (chosen for alike in fitting for chosen in alike):
                    tax = stated.on(net.value + sum(a.amount for a in chosen if a.kind == "discount"))
                    gap = abs(rest - _added(chosen) - tax.amount * bool(tax.rate))
                    # Among many figures, some come within a few cents by chance.
                    is_loose = len(chosen) > 2 or net.must_add_up or any(a.odds < 0 for a in chosen)
                    used = [net.figure, *tax.figures, *(adjustment.figure for adjustment in chosen)]
                    if gap < (2 * CENT if is_loose else TOLERANCE) and len(set(used)) == len(used):
                        score = net.score + tax.score + self._score(chosen, near, net, gross) - 0.5 * bool(gap)
                        # A total that equals a subtotal says less than one that a captioned tax leads to.
                        is_taxed = tax.amount and tax.figures and all(f.called == "tax" for f in tax.figures)
                        score += ADDS_UP / 2 * bool(is_taxed and not (is_inclusive or chosen))
                        yield Equation(score + self._bonus(net, gross), gross, net, tax, chosen, is_inclusive, True)

    def _bonus(self, net: Term, gross: Figure) -> float:
        """Less where the lines, which add up too, tell of more than this total."""
        is_short = (self.line_sum or 0) > max(gross.value, net.value) and not self._inside(net, ())
        return ADDS_UP + (self.line_sum in (net.value, gross.value)) - 2 * DERIVED * is_short

    def _inside(self, net: Term | None, counted: Sequence[Adjustment]) -> tuple[Adjustment, ...]:
        """The charges and discounts that lead from the lines to the net, and so are in it already."""
        used = {adjustment.figure for adjustment in counted}
        others = [a for a in self.adjustments if a.figure not in used and a.kind not in ("withholding", "rounding")]
        starts = [self.line_sum] if self.line_sum else [f.value for f in self.figures if f.role == "goods"]
        for chosen in (chosen for size in (1, 2, 3) for chosen in combinations(others[:MOST_ADJUSTMENTS], size)):
            if net and any(abs(start + _added(chosen) - net.value) < 2 * CENT for start in starts):
                return chosen
        row = net.figure.row if net and net.figure else -1
        kinds = {"shipping", "fee", "discount"} - {adjustment.kind for adjustment in counted}
        return tuple(a for a in others if a.odds > 0 and a.kind in kinds and 0 <= row - a.figure.row <= BLOCK_ROWS)

    @staticmethod
    def _score(chosen: Sequence[Adjustment], near: Sequence[Adjustment], net: Term, gross: Figure) -> float:
        """One that is printed before the net, or after the total, is expected not to count."""
        first, used = net.figure.place if net.figure else (-1, 0), {adjustment.figure for adjustment in chosen}
        score = 0.0
        for adjustment in near:
            is_between = first <= adjustment.figure.place and adjustment.figure.row <= gross.row
            odds = adjustment.odds if is_between else min(adjustment.odds, 0) - DERIVED
            if adjustment in chosen:
                score += min(odds, 0) - 0.05
            elif adjustment.figure not in used:
                score -= min(max(odds, 0), DERIVED)
        return score

    def _as_printed(self, gross: Figure) -> Equation:
        """What the ranking alone says."""
        tax = next((tax for tax in self.taxes if not tax.must_add_up and gross not in tax.figures), Tax(ZERO, POSSIBLE))
        nets = [net for net in self.nets if not net.must_add_up and net.figure not in (gross, *tax.figures)]
        net = max(
            (net for net in nets if net.figure or net.score > self.no_net - 1), key=lambda n: n.score, default=None
        )
        net = net if net and (net.figure is None or net.score > self.no_net) else None
        first = net.figure.row if net and net.figure else gross.row - BLOCK_ROWS
        between = {a.figure: a for a in self.adjustments[::-1] if a.odds > 0 and first <= a.figure.row <= gross.row}
        adjustments = tuple(a for a in between.values() if a.kind != "unknown" and a.figure is not gross)
        is_inclusive = is_included(self.ranking.sheet, tax, gross.value) and not (
            net and net.figure and net.value != gross.value
        )
        score = tax.score + max(net.score if net else self.no_net, self.no_net)
        return Equation(score, gross, net, tax, adjustments, is_inclusive)


def _added(adjustments: Sequence[Adjustment]) -> Decimal:
    return sum((adjustment.amount for adjustment in adjustments), ZERO)


def amount_due(ranking: Ranking, gross: Figure, figures: Sequence[Figure]) -> Figure | None:
    """The last in the block of totals, as an earlier one may come before the payments."""
    dues = [
        f
        for f in figures
        if not f.is_prose and (f.called == "due" or (f.role == "due" and f.called in (None, "total")))
    ]
    dues = [figure for figure in dues if figure.number.is_money or figure.role or not figure.value]
    # What is due if it is paid late, or on the whole account, or in an example on a later page, is not.
    apart = [f for f in dues if f.value > gross.value or f.number.cell.page != gross.number.cell.page]
    dues = [f for f in dues if f not in apart or f.value == gross.value or ranking.odds(f.candidate, "due") > POSSIBLE]
    near = [figure for figure in dues if 0 <= figure.row - gross.row < BLOCK_ROWS and figure.is_beside]
    return near[-1] if near else min(dues, key=lambda due: abs(due.row - gross.row), default=None)
