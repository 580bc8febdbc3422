"""What the tax may be: one figure, several, the sum of the lines' or a printed rate."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations
from math import exp, log, log1p
from typing import NamedTuple

from invoice_assets.extraction.candidates.readings import other_values
from invoice_assets.extraction.layout.sheet import Number, Sheet
from invoice_assets.extraction.ranking.odds import DERIVED, POSSIBLE
from invoice_assets.extraction.ranking.ranking import Ranking
from invoice_assets.extraction.totals.figures import Figure, sum_of
from invoice_assets.model.totals import CENT, TOLERANCE, ZERO

HIGHEST_RATE = 40
HIGHEST_SHARE = Decimal("0.34")
MOST_VALUES, MOST_PARTS = 4, 6
LEAST_CHANCE = 1e-6


class Tax(NamedTuple):
    amount: Decimal
    score: float
    """The logarithm of its probability."""
    figures: tuple[Figure, ...] = ()
    rate: Decimal | None = None
    """Set where only a rate is printed, so that the amount depends on the net."""
    must_add_up: bool = False

    def on(self, net: Decimal) -> "Tax":
        return self._replace(amount=(net * self.rate / 100).quantize(CENT, ROUND_HALF_UP)) if self.rate else self


def values_of(ranking: Ranking, role: str, figures: Sequence[Figure]) -> tuple[list[tuple[Figure, float]], float]:
    """The likeliest values with the logarithms of their chances, and that of none."""
    by_candidate = {figure.candidate: figure for figure in figures}
    options = ranking.options(role, lambda candidate: by_candidate[candidate].value, by_candidate)
    none = max(1 - sum(option.chance for option in options), LEAST_CHANCE)
    return [(by_candidate[option.candidate], log(option.chance)) for option in options[:MOST_VALUES]], log(none)


def tax_options(ranking: Ranking, figures: Sequence[Figure]) -> list[Tax]:
    """The likeliest first."""
    wholes, none = values_of(ranking, "tax", figures)
    parts = list(_sums_of_parts(ranking, figures))
    options = [tax._replace(score=tax.score + none) for tax in parts]
    for figure, score in wholes:
        alike = max((tax for tax in parts if tax.amount == figure.value), key=lambda tax: tax.score, default=None)
        options.append(
            Tax(figure.value, score, (figure,))._replace(
                figures=alike.figures if alike and len(alike.figures) > 1 and alike.score > -DERIVED else (figure,)
            )
        )
        values = other_values(ranking.sheet, figure.number)
        options += [Tax(abs(value), score - DERIVED, (figure,), must_add_up=True) for value in values]
    on_lines = abs(sum((c.number.value for c in ranking.likely("line_tax") if c.number), ZERO))
    rates = {
        abs(c.number.value) for c in ranking.likely("tax_rate", above=-DERIVED) if c.number and c.number.is_percent
    }
    # A hotel posts the same tax for each night.
    posted = tuple(f for f in figures if f.role in ("tax", "tax_part") and f.is_beside and f.value)
    if len({figure.value for figure in posted}) < len(posted):
        options.append(Tax(sum_of(posted), -DERIVED, posted, must_add_up=True))
    options += [Tax(on_lines, none - DERIVED, must_add_up=True)] * bool(on_lines)
    options += [Tax(ZERO, none - DERIVED, rate=rate, must_add_up=True) for rate in sorted(rates)[:MOST_VALUES] if rate]
    return sorted(options, key=lambda tax: -tax.score)


def _sums_of_parts(ranking: Ranking, figures: Sequence[Figure]) -> Iterator[Tax]:
    """Including none of them. Taxes are often printed twice, so leaving out a repeat costs little."""
    odds = {
        f: max(ranking.odds(f.candidate, "tax_part"), ranking.odds(f.candidate, "tax") - 2 * DERIVED) for f in figures
    }
    distinct = {
        (f.value, f.caption, f.number.left if not f.is_beside else 0): f for f in sorted(odds, key=odds.__getitem__)
    }
    likeliest = sorted((f for f in distinct.values() if f.value and odds[f] > POSSIBLE), key=lambda f: -odds[f])
    parts = sorted(likeliest[:MOST_PARTS], key=figures.index)
    for size in range(len(parts) + 1):
        for chosen in combinations(parts, size):
            values = {figure.value for figure in chosen} | {sum_of(chosen)}
            taken = sum(log1p(exp(-odds[figure])) for figure in chosen)
            left = sum(
                min(log1p(exp(odds[f])), DERIVED / 2 if f.value in values else -POSSIBLE)
                for f in parts
                if f not in chosen
            )
            yield Tax(sum_of(chosen), -taken - left, chosen)


def rate_of(sheet: Sheet, tax: Figure) -> Decimal | None:
    """The only percentage in its row, or the one in its caption."""
    rates = {abs(number.value) for number in _near(sheet, tax) if number.is_percent and 0 < abs(number.value) <= 100}
    return rates.pop() if len(rates) == 1 else None


def _near(sheet: Sheet, tax: Figure) -> list[Number]:
    """Those of its row, back to the words that caption it."""
    own = tax.number.cell
    if before := [number for number in own.numbers if number.is_percent and number.end <= tax.number.start]:
        return before[-1:]
    cells = [cell for cell in sheet.rows[tax.row].cells if cell.box.left <= own.box.left]
    first = max((index for index, cell in enumerate(cells) if cell.letters > 2), default=0)
    above = sheet.over(tax.number.cell, lines=3) if not tax.is_beside else None
    return [
        number
        for cell in ([above] if above and above.numbers and above.letters else cells[first:])
        for number in cell.numbers
    ]


def is_included(sheet: Sheet, tax: Tax, gross: Decimal) -> bool:
    """The page says so, or the rates make the tax out of the gross amount."""
    if not 0 < tax.amount < gross * HIGHEST_SHARE:
        return False
    # Brazil's prices always include its taxes.
    if sheet.labelled("prices_include_tax") or "R$" in sheet.marks or any(figure.is_included for figure in tax.figures):
        return True
    rated = [(figure.value, rate) for figure in tax.figures if (rate := rate_of(sheet, figure))]
    if not rated or len(rated) < len(tax.figures):
        return not _is_round_rate(tax.amount, gross) and (
            not tax.figures or _is_round_rate(tax.amount, gross - tax.amount)
        )
    taxed = sum((amount * 100 / rate for amount, rate in rated), ZERO)
    slack = sum(2 / rate for _, rate in rated) + TOLERANCE
    return any(abs(base + tax.amount - gross) < slack for base in (taxed, taxed / len(rated)))


def _is_round_rate(tax: Decimal, base: Decimal) -> bool:
    return abs(round(100 * tax / base) * base / 100 - tax) <= CENT
