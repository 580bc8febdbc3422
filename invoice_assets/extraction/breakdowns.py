"""The ways in which printed figures add up to a total: net, plus charges, less discounts, plus tax."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from invoice_assets.extraction.captions import CHARGES, SUMS
from invoice_assets.extraction.figures import Figure
from invoice_assets.model.totals import TOLERANCE, ZERO

MOST_ADJUSTMENTS = 6
MOST_TAXES = 8
MOST_NETS = 12
ADJUSTING = CHARGES | {"withholding"}


@dataclass(frozen=True)
class Adjustment:
    figure: Figure
    kind: str
    """One of the charges, `withholding`, or `unknown`."""
    amount: Decimal
    """What it adds to the total."""


@dataclass(frozen=True)
class Breakdown:
    net: Decimal
    net_figure: Figure | None
    """None where the net is the sum of the lines or of the taxes' bases."""
    taxes: tuple[Figure, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    is_inclusive: bool = False
    """The tax is inside `net`."""
    score: float = 0.0

    @property
    def tax(self) -> Decimal:
        return sum((tax.value for tax in self.taxes), ZERO)

    @property
    def total(self) -> Decimal:
        adjusted = self.net + sum(adjustment.amount for adjustment in self.adjustments)
        return adjusted if self.is_inclusive else adjusted + self.tax


def adjustment_of(figure: Figure) -> Adjustment:
    """A discount is taken off however it is signed."""
    kind = next(iter(figure.roles & ADJUSTING), "unknown")
    return Adjustment(figure, kind, -abs(figure.value) if kind in ("discount", "withholding") else figure.value)


def tax_choices(figures: Sequence[Figure]) -> list[tuple[Figure, ...]]:
    """Taxes are often printed twice, as parts and as their sum: any run of them may be the whole."""
    taxes = [figure for figure in figures if "tax" in figure.roles and figure.value][-MOST_TAXES:]
    runs = [tuple(taxes[start:end]) for start in range(len(taxes)) for end in range(start + 1, len(taxes) + 1)]
    rated = tuple(tax for tax in taxes if tax.rate is not None)
    return sorted(dict.fromkeys([*runs, *([rated] if rated else [])]), key=lambda run: (-len(run), -run[0].row))


class Arithmetic:
    """All the sums that one document's figures can make."""

    def __init__(self, figures: Sequence[Figure], line_sums: Sequence[Decimal], says_inclusive: bool) -> None:
        self.figures = figures
        self.line_sums = line_sums
        self.says_inclusive = says_inclusive
        self.taxes = tax_choices(figures)
        self._least_tax = min((run[0].value for run in self.taxes if not run[0].is_prose), default=None)
        self._is_tax_plain = any(run[0].roles == {"tax"} and not run[0].is_prose for run in self.taxes)

    def has_tax(self, total: Figure) -> bool:
        """A figure such as "VAT included" may be the tax or the total: its size tells."""
        return self._is_tax_plain or (self._least_tax is not None and self._least_tax < total.value / 3)

    def explain(self, total: Figure) -> Breakdown | None:
        return max(self.explanations(total), key=lambda breakdown: breakdown.score, default=None)

    def explanations(self, total: Figure) -> Iterator[Breakdown]:
        adjustment_choices = list(self._adjustment_choices(total))
        taxes = [(run, sum(tax.value for tax in run)) for run in [(), *self.taxes] if total not in run]
        for net, figure in self._nets(total, taxes):
            for adjustments, added in adjustment_choices:
                rest = total.value - net - added
                if not _lies_between(adjustments, figure, total):
                    continue
                for run, tax in taxes:
                    if figure in run:
                        continue
                    if abs(rest - tax) < TOLERANCE:
                        yield self._scored(total, Breakdown(net, figure, run, adjustments))
                    elif abs(rest) < TOLERANCE and self.is_included(run, total.value, net):
                        yield self._scored(total, Breakdown(net, figure, run, adjustments, is_inclusive=True))

    def is_included(self, taxes: Sequence[Figure], *grosses: Decimal) -> bool:
        """The page says so, or the rates fit a gross amount."""
        tax = sum((figure.value for figure in taxes), ZERO)
        if not taxes or not 0 < tax / (grosses[0] or 1) < Decimal("0.34"):
            return False
        if self.says_inclusive or any(figure.is_included for figure in taxes):
            return True
        if not all(figure.rate for figure in taxes):
            return False
        taxed = sum(figure.value * 100 / (figure.rate or 1) for figure in taxes)
        slack = sum(2 / (figure.rate or 1) for figure in taxes) + TOLERANCE
        return any(abs(base + tax - gross) < slack for gross in grosses for base in (taxed, taxed / len(taxes)))

    def _nets(
        self, total: Figure, taxes: list[tuple[tuple[Figure, ...], Decimal | int]]
    ) -> Iterator[tuple[Decimal, Figure | None]]:
        named = [
            figure for figure in self.figures if figure.roles & (SUMS - {"due"} | {"base"}) and figure is not total
        ]
        unnamed = [figure for figure in self.figures if not figure.roles and figure is not total]
        for figures, most in ((named, MOST_NETS), (unnamed, 4)):
            for figure in sorted(figures, key=lambda figure: abs(figure.row - total.row))[:most]:
                if figure.value:
                    yield figure.value, figure
        for line_sum in self.line_sums:
            yield line_sum, None
        for run, _ in taxes:
            if len(run) > 1 and all(tax.base for tax in run):
                yield sum((tax.base or ZERO for tax in run), ZERO), None

    def _adjustment_choices(self, total: Figure) -> Iterator[tuple[tuple[Adjustment, ...], Decimal]]:
        def is_candidate(figure: Figure) -> bool:
            is_near = 0 < total.row - figure.row < 14 and figure.caption and not figure.is_prose
            return bool(
                figure.value and figure is not total and (figure.roles & ADJUSTING or (not figure.roles and is_near))
            )

        nearest = sorted(filter(is_candidate, self.figures), key=lambda f: (not f.roles, abs(f.row - total.row)))
        adjustments = [adjustment_of(figure) for figure in nearest[:MOST_ADJUSTMENTS]]
        # Rounding, or a deduction that the labels do not know, may be printed without its sign.
        unsigned = [a for a in adjustments if a.kind in ("rounding", "unknown") and a.amount > 0][:2]
        adjustments += [Adjustment(a.figure, a.kind, -a.amount) for a in unsigned]
        for size in range(min(len(adjustments), 5) + 1):
            for chosen in combinations(adjustments, size):
                if len({id(adjustment.figure) for adjustment in chosen}) == size:
                    yield chosen, sum((adjustment.amount for adjustment in chosen), ZERO)

    def _scored(self, total: Figure, breakdown: Breakdown) -> Breakdown:
        """Prefers a stated net, exactness, few and known adjustments, and a use for the printed tax."""
        figure = breakdown.net_figure
        roles = figure.roles if figure else frozenset({"lines"})
        is_trivial = not breakdown.taxes and not breakdown.adjustments
        score = 3.0 + 0.5 * ("net" in roles) + 0.3 * ("subtotal" in roles) - 0.6 * ("lines" in roles) - (not roles)
        score -= 0.8 * breakdown.is_inclusive + 0.5 * (breakdown.total != total.value)
        score -= sum(0.8 if adjustment.kind == "unknown" else 0.15 for adjustment in breakdown.adjustments)
        score += 0.05 * sum(tax.rate is not None for tax in breakdown.taxes)
        if self.has_tax(total) and not breakdown.taxes:
            score -= 2.5
        elif is_trivial and figure and not roles & {"subtotal", "net"}:
            score -= 1.5  # the total merely printed twice
        if breakdown.is_inclusive and figure and not roles & {"subtotal"}:
            score -= 0.5
        if figure and figure.row > total.row:
            score -= 0.1
        return Breakdown(breakdown.net, figure, breakdown.taxes, breakdown.adjustments, breakdown.is_inclusive, score)


def _lies_between(adjustments: Sequence[Adjustment], net: Figure | None, total: Figure) -> bool:
    """An amount with an unknown caption adjusts the total only if it stands between the net and the total."""
    first = net.row if net else -1
    return all(
        adjustment.figure is not net and (adjustment.kind != "unknown" or first < adjustment.figure.row < total.row)
        for adjustment in adjustments
    )
