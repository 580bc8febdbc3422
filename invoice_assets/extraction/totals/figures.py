"""The amounts outside the items, each with its caption and what that says it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from invoice_assets.extraction.candidates.spans import Candidate
from invoice_assets.extraction.layout.phrases import concepts_in
from invoice_assets.extraction.layout.sheet import Cell, Number, Sheet, count_letters
from invoice_assets.extraction.layout.vocabulary import Label
from invoice_assets.extraction.ranking.odds import POSSIBLE
from invoice_assets.extraction.ranking.ranking import Ranking
from invoice_assets.extraction.ranking.roles import CHANGES
from invoice_assets.model.totals import CENT, ZERO

TOTALS = frozenset({"gross", "total", "due"})
SUMS = TOTALS | {"subtotal", "net"}
# Where a caption has several concepts, the first of these decides.
PRECEDENCE = (
    *("exchange_rate", "not_money", "carried", "previous", "withholding", "rounding", "paid", "tax", "discount"),
    *("shipping", "fee", "due", "gross", "net", "subtotal", "total"),
)
INCLUSION = frozenset({"including", "of_which", "prices_include_tax"})
MODIFIERS = INCLUSION | {"excluding", "plus", "after"}
RANKED = ("gross", "due", "subtotal", "goods", "tax", "tax_part", "tax_base", *CHANGES)
PROSE_LETTERS, PROSE_LETTERS_AFTER = 48, 20
# Totals, taxes and payments stand within this many rows of each other.
BLOCK_ROWS = 8


@dataclass(frozen=True, eq=False)
class Figure:
    candidate: Candidate
    number: Number
    value: Decimal
    """As on an invoice, even where a credit note prints it negative."""
    caption: str
    called: str | None
    """What the labels in its caption call it. Rules about payment go by this."""
    role: str | None
    """The ranking's likeliest, if any is likely."""
    is_beside: bool
    """Its caption is in its row, and not above it."""
    is_prose: bool
    is_included: bool
    """Its caption has a word such as "including"."""

    @property
    def row(self) -> int:
        return self.number.cell.row

    @property
    def place(self) -> tuple[int, float]:
        return self.row, self.number.left

    @property
    def text(self) -> str:
        return f"{self.caption} {self.number.text}".strip()


def sum_of(figures: Sequence[Figure]) -> Decimal:
    return sum((figure.value for figure in figures), ZERO)


def is_offer(sheet: Sheet, figure: Figure) -> bool:
    """It is a discount for paying early, or what would then be paid."""
    words = f"{figure.caption} {figure.number.cell.text}"
    return "cash_discount" in concepts_in(words, sheet.label_languages)


def find_figures(ranking: Ranking, item_rows: set[int]) -> list[Figure]:
    """In reading order."""
    possible = set(ranking.likely(*RANKED, above=2 * POSSIBLE))
    figures = []
    for candidate in ranking.candidates:
        number = candidate.number
        if number is None or number.is_percent or not (number.is_money or candidate in possible):
            continue
        if ranking.odds(candidate, "invoice_id") > 0 and not number.is_money:
            continue
        odds, role = max((ranking.odds(candidate, role), role) for role in RANKED)
        if odds > POSSIBLE or (number.is_money and number.cell.row not in item_rows):
            figures.append(_figure(ranking.sheet, candidate, number, role if odds > 0 else None))
    figures += _rated_discounts(ranking, figures)
    return sorted(figures, key=lambda figure: figure.place)


def _rated_discounts(ranking: Ranking, figures: Sequence[Figure]) -> list[Figure]:
    """One that is printed only as a rate is on the sum just above it."""
    sums = {figure.row + 1: figure.value for figure in figures if figure.role in ("subtotal", "goods")}
    rows = {cell.row for cell, _ in ranking.sheet.labelled("discount")} & set(sums) - {figure.row for figure in figures}
    rates = [(c, c.number) for c in (ranking.candidates if rows else ()) if c.number and c.number.is_percent]
    return [
        replace(_figure(ranking.sheet, c, rate, None), value=(sums[c.cell.row] * rate.value / 100).quantize(CENT))
        for c, rate in rates
        if c.cell.row in rows
    ]


def _figure(sheet: Sheet, candidate: Candidate, number: Number, role: str | None) -> Figure:
    cell = number.cell
    source, start, end = _caption(sheet, number)
    caption, labels = source.text[start:end].strip(" :"), [x for x in source.labels if start <= x.start < end]
    letters_after = count_letters(cell.text[number.end :])
    is_prose = max(count_letters(caption), cell.letters - 10) > PROSE_LETTERS or letters_after > PROSE_LETTERS_AFTER
    is_included = any(label.concepts & INCLUSION for label in labels)
    is_beside = source is cell or source.box.right <= number.left + cell.height
    called = _called(labels)
    # "Outstanding balance" and "Credits applied" mean one thing or another by where they stand.
    called = role if (called, role) in (("due", "previous"), ("discount", "paid")) else called
    return Figure(candidate, number, number.value, caption, called, role, is_beside, is_prose, is_included)


def _caption(sheet: Sheet, number: Number) -> tuple[Cell, int, int]:
    """The words before it in its cell; or else the nearest to its left, or above it in a grid."""
    cell = number.cell
    earlier = [other.end for other in cell.numbers if other.end <= number.start and other.is_money]
    for start in (*earlier[-1:], 0):
        if count_letters(cell.text[start : number.start]) > 3 - (not start):
            return cell, start, number.start
    before = [other for other in sheet.beside(cell) if other.box.left < cell.box.left]
    worded = [other for other in before if other.letters > 1]
    follows_amount = bool(before) and not before[-1].letters and any(n.is_money for n in before[-1].numbers)
    above = sheet.over(cell, (number.left - 4, number.right + 4), lines=3)
    if above and above.letters > 2 and not above.numbers and (not worded or (follows_amount and above.labels)):
        return above, 0, len(above.text)
    source = worded[-1] if worded else cell
    return source, 0, len(source.text) * bool(worded or cell.letters)


def _called(labels: Sequence[Label]) -> str | None:
    """What comes before "including" or "excluding" is the thing; what follows only qualifies it."""
    named: set[str] = set()
    for label in labels:
        if label.concepts & MODIFIERS and not named.isdisjoint(PRECEDENCE):
            named = {"net"} if "excluding" in label.concepts and named & SUMS else named
            break
        named |= label.concepts
    return next((concept for concept in PRECEDENCE if concept in named), None)
