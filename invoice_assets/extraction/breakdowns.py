"""The ways in which printed figures add up to a total: net, plus charges, less discounts, plus tax."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations

from invoice_assets.extraction.captions import CHARGES, SUMS
from invoice_assets.extraction.figures import Figure
from invoice_assets.model.totals import CENT, TOLERANCE, ZERO

Taxes = tuple[Figure, ...]
ADJUSTING = CHARGES | {"withholding"}
NETS = (SUMS - {"due"}) | {"base"}
# The search takes the figures nearest the total, up to these many of each kind.
MOST_ADJUSTMENTS = 6
MOST_TAXES = 10
MOST_NETS = 10
MOST_UNNAMED_NETS = 3
FARTHEST_ROWS = 14
HIGHEST_TAX_SHARE = Decimal("0.34")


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
    """None where the net is the sum of the lines, of the taxes' bases or of the sections' totals."""
    taxes: Taxes = ()
    adjustments: tuple[Adjustment, ...] = ()
    is_inclusive: bool = False
    """The tax is inside `net`."""
    score: float = 0.0

    @property
    def tax(self) -> Decimal:
        return sum_of(self.taxes)

    @property
    def total(self) -> Decimal:
        adjusted = self.net + sum(adjustment.amount for adjustment in self.adjustments)
        return adjusted if self.is_inclusive else adjusted + self.tax

    @property
    def starts_from_subtotal(self) -> bool:
        return self.net_figure is None or bool(self.net_figure.roles & {"subtotal", "net"})


def sum_of(figures: Sequence[Figure]) -> Decimal:
    return sum((figure.value for figure in figures), ZERO)


def rates_fit(taxes: Taxes, gross: Decimal) -> bool:
    """The taxes are what their rates make of a gross amount, each on a share of it or all on the whole."""
    rates = [figure.rate for figure in taxes if figure.rate]
    if not taxes or len(rates) < len(taxes):
        return False
    taxed = sum((figure.value * 100 / rate for figure, rate in zip(taxes, rates, strict=True)), ZERO)
    slack = sum(2 / rate for rate in rates) + TOLERANCE
    return any(abs(base + sum_of(taxes) - gross) < slack for base in (taxed, taxed / len(taxes)))


def is_stray_tax(figure: Figure, total: Figure) -> bool:
    """Larger than the total and far from it, as the share capital after a VAT number is."""
    return "tax" in figure.roles and figure.value > total.value and abs(figure.row - total.row) > FARTHEST_ROWS


def _is_round_rate(tax: Decimal, base: Decimal) -> bool:
    return abs(round(100 * tax / base) * base / 100 - tax) <= CENT


def adjustment_of(figure: Figure) -> Adjustment:
    """A discount is taken off however it is signed."""
    kind = next(iter(figure.roles & ADJUSTING), "unknown")
    return Adjustment(figure, kind, -abs(figure.value) if kind in ("discount", "withholding") else figure.value)


class Arithmetic:
    """All the sums that one document's figures can make."""

    def __init__(self, figures: Sequence[Figure], line_sums: Sequence[Decimal], says_inclusive: bool) -> None:
        self.figures = figures
        self.line_sums = line_sums
        self._says_inclusive = says_inclusive
        self._taxes = [figure for figure in figures if "tax" in figure.roles and figure.value]

    def has_tax(self, total: Figure) -> bool:
        """A figure such as "VAT included" may be the tax or the total: its size tells."""
        if any(f.roles == {"tax"} and not f.value and 0 < total.row - f.row < 3 for f in self.figures):
            plain = [tax for tax in self._taxes if tax.row <= total.row]  # after a nil tax, another is only a remark
        else:
            plain = self._taxes
        ceiling = total.value * HIGHEST_TAX_SHARE
        possible = [tax for tax in plain if not tax.is_prose and not is_stray_tax(tax, total)]
        return any(tax.roles == {"tax"} or tax.value < ceiling for tax in possible)

    def is_proof(self, total: Figure, breakdown: Breakdown) -> bool:
        """A total that is only printed twice proves nothing, nor does one that leaves the printed tax out."""
        if breakdown.taxes:
            return not breakdown.is_inclusive or breakdown.starts_from_subtotal
        return not self.has_tax(total) and (bool(breakdown.adjustments) or breakdown.starts_from_subtotal)

    def is_included(self, taxes: Taxes, total: Figure, *grosses: Decimal) -> bool:
        """The page says so, or the rates fit the total or another gross amount."""
        tax = sum_of(taxes)
        if not 0 < tax / (total.value or 1) < HIGHEST_TAX_SHARE:
            return False
        if self._says_inclusive or any(figure.is_included for figure in taxes):
            return True
        if not any(figure.rate for figure in taxes):
            is_round_only_inside = _is_round_rate(tax, total.value - tax) and not _is_round_rate(tax, total.value)
            return is_round_only_inside or (total.is_included and all(figure.row > total.row for figure in taxes))
        return any(rates_fit(taxes, gross) for gross in (total.value, *grosses))

    def explain(self, total: Figure) -> Breakdown | None:
        has_tax = self.has_tax(total)
        scored = (replace(found, score=_score(total, found, has_tax)) for found in self._explanations(total))
        return max(scored, key=lambda breakdown: breakdown.score, default=None)

    def _explanations(self, total: Figure) -> Iterator[Breakdown]:
        runs = sorted(self._tax_runs(total), key=sum_of)
        tax_sums = [sum_of(run) for run in runs]
        choices = list(self._adjustment_choices(total))
        for net, figure in self._nets(total, runs):
            for adjustments, added in choices:
                rest = total.value - net - added
                fitting = runs[bisect_right(tax_sums, rest - TOLERANCE) : bisect_left(tax_sums, rest + TOLERANCE)]
                if not fitting or not _lies_between(adjustments, figure, total):
                    continue
                # Among many figures, some come within a few cents by chance.
                must_be_exact = len(adjustments) > 2 or any(a.kind == "unknown" for a in adjustments)
                for run in fitting:
                    if figure not in run and not (must_be_exact and abs(sum_of(run) - rest) > CENT):
                        yield Breakdown(net, figure, run, adjustments)
                for run in runs if abs(rest) < TOLERANCE else ():
                    if figure not in run and self.is_included(run, total, net):
                        yield Breakdown(net, figure, run, adjustments, is_inclusive=True)

    def _tax_runs(self, total: Figure) -> list[Taxes]:
        """Taxes are often printed twice, as parts and as their sum: any run of them may be the whole, or none."""
        nearest = _nearest([tax for tax in self._taxes if tax is not total], total, MOST_TAXES)
        taxes = tuple(tax for tax in self._taxes if tax in nearest)
        runs = [taxes[start:end] for start in range(len(taxes)) for end in range(start + 1, len(taxes) + 1)]
        by_row = [tuple(tax for tax in taxes if tax.row == row) for row in {tax.row for tax in taxes}]
        rated = tuple(tax for tax in taxes if tax.rate is not None)
        # The whole is no less than the least tax that is plainly captioned just above the total.
        above = [
            tax for tax in taxes if tax.row_roles == tax.roles == {"tax"} and 0 < total.row - tax.row < FARTHEST_ROWS
        ]
        plain = [tax.value for tax in above if not tax.is_prose and tax.value < total.value * HIGHEST_TAX_SHARE]
        least = max(min(plain, default=CENT), CENT)
        return [(), *(run for run in dict.fromkeys([*runs, *by_row, rated]) if abs(sum_of(run)) >= least and run)]

    def _nets(self, total: Figure, runs: Sequence[Taxes]) -> Iterator[tuple[Decimal, Figure | None]]:
        others = [figure for figure in self.figures if figure is not total and figure.value]
        named = _nearest([figure for figure in others if figure.roles & NETS], total, MOST_NETS)
        unnamed = _nearest([figure for figure in others if not figure.roles], total, MOST_UNNAMED_NETS)
        yield from ((figure.value, figure) for figure in (*named, *unnamed))
        bases = [sum(tax.base or ZERO for tax in run) for run in runs if len(run) > 1 and all(t.base for t in run)]
        sections = [f for f in others if f.row_roles == {"total"} and f.row < total.row and f.value < total.value]
        in_sections = [sum_of(sections)] if len(sections) > 1 else []
        yield from ((net, None) for net in dict.fromkeys([*self.line_sums, *bases, *in_sections]) if net)

    def _adjustment_choices(self, total: Figure) -> Iterator[tuple[tuple[Adjustment, ...], Decimal]]:
        others = [figure for figure in self.figures if figure is not total and figure.value]
        known = _nearest([figure for figure in others if figure.roles & ADJUSTING], total, MOST_ADJUSTMENTS)
        unknown = [f for f in others if not f.roles and f.caption and 0 < total.row - f.row < FARTHEST_ROWS]
        unknown = _nearest([figure for figure in unknown if not figure.is_prose], total, MOST_ADJUSTMENTS - len(known))
        adjustments = [adjustment_of(figure) for figure in (*known, *unknown)]
        # Rounding, or a deduction that the labels do not know, may be printed without its sign.
        unsigned = [a for a in adjustments if a.kind in ("rounding", "unknown") and a.amount > 0][:2]
        adjustments += [replace(adjustment, amount=-adjustment.amount) for adjustment in unsigned]
        for size in range(min(len(adjustments), MOST_ADJUSTMENTS) + 1):
            for chosen in combinations(adjustments, size):
                if len({adjustment.figure for adjustment in chosen}) == size:
                    yield chosen, sum((adjustment.amount for adjustment in chosen), ZERO)


def _nearest(figures: list[Figure], total: Figure, most: int) -> list[Figure]:
    return sorted(figures, key=lambda figure: abs(figure.row - total.row))[:most]


def _lies_between(adjustments: Sequence[Adjustment], net: Figure | None, total: Figure) -> bool:
    """An amount with an unknown caption adjusts the total only if it stands between the net and the total."""
    first = net.row if net else -1
    return all(
        adjustment.figure is not net and (adjustment.kind != "unknown" or first < adjustment.figure.row < total.row)
        for adjustment in adjustments
    )


def _score(total: Figure, breakdown: Breakdown, has_tax: bool) -> float:
    """Prefers a stated net, exactness, few and known adjustments, and a use for the printed tax."""
    net, taxes, adjustments = breakdown.net_figure, breakdown.taxes, breakdown.adjustments
    score = 3.0 - 0.5 * (breakdown.total != total.value)
    if net is None:
        score -= 0.6
    else:
        score += 0.5 * ("net" in net.roles) + 0.3 * ("subtotal" in net.roles) - (not net.roles)
        score -= 0.1 * (net.row > total.row) + 0.4 * sum(a.figure.row < net.row for a in adjustments)
    score -= sum(0.8 if adjustment.kind == "unknown" else 0.15 for adjustment in adjustments)
    score += 0.05 if taxes and all(tax.rate for tax in taxes) else -0.03 * len(taxes)
    if breakdown.is_inclusive:
        score -= 1.3 if net and "subtotal" not in net.roles else 0.8
        score += 0.2 * rates_fit(taxes, total.value)
    if has_tax and not taxes:
        return score - 2.5
    is_mere_repeat = not taxes and not adjustments and not breakdown.starts_from_subtotal
    return score - 1.5 * is_mere_repeat
