"""Amounts with what their captions say they are: a total, a tax, a charge, a payment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations

from invoice_assets.extraction.layout import Cell, Number, Row, Sheet, count_letters
from invoice_assets.extraction.vocabulary import Label

SUMS = frozenset({"gross", "total", "due", "subtotal", "net"})
CHARGES = frozenset({"shipping", "fee", "discount", "rounding"})
MODIFIERS = frozenset({"including", "excluding", "plus", "after", "of_which"})
# Where a caption has several concepts, the first of these decides.
PRECEDENCE = (
    *("exchange_rate", "not_money", "carried", "previous", "withholding", "rounding", "paid", "tax", "discount"),
    *("shipping", "fee", "due", "gross", "net", "subtotal", "total"),
)
IDENTIFIERS = frozenset({"tax_id", "buyer_tax_id", "other_number", "invoice_number", "order_number"})
PROSE_LETTERS = 48
HIGHEST_TAX_RATE = 40


@dataclass(eq=False)
class Figure:
    number: Number
    roles: frozenset[str]
    """Empty where the caption is unknown, and several where it may mean either."""
    caption: str
    is_prose: bool = False
    is_included: bool = False
    """The caption says that this tax is already in the prices."""
    rate: Decimal | None = None
    base: Decimal | None = None

    @property
    def value(self) -> Decimal:
        return self.number.value

    @property
    def row(self) -> int:
        return self.number.cell.row

    @property
    def text(self) -> str:
        return f"{self.caption} {self.number.text}".strip()


@dataclass(frozen=True)
class Caption:
    text: str = ""
    labels: tuple[Label, ...] = ()
    has_rate: bool = False

    @property
    def concepts(self) -> frozenset[str]:
        return frozenset().union(*(label.concepts for label in self.labels))


def caption_roles(labels: Sequence[Label], has_rate: bool = False) -> frozenset[str]:
    """What comes before "including" or "excluding" is the thing; what follows only qualifies it."""
    concepts = [label.concepts for label in labels if label.concepts & {*PRECEDENCE, *MODIFIERS, "prices_include_tax"}]
    turn = next((i for i, named in enumerate(concepts) if named & (MODIFIERS | {"prices_include_tax"})), len(concepts))
    head, tail = _first_role(concepts[:turn]), _first_role(concepts[turn + 1 :])
    modifier = concepts[turn] if turn < len(concepts) else frozenset()
    if head is None:
        if "prices_include_tax" in modifier or (tail == "tax" and "including" in modifier and not has_rate):
            return frozenset({"tax", "total"})
        if tail == "tax" and "excluding" in modifier:
            return frozenset({"net"})
        return frozenset({tail} if tail else ())
    if head in ("total", "subtotal", "gross", "net") and modifier:
        if "of_which" in modifier and tail == "tax":
            return frozenset({"tax"})
        if "prices_include_tax" in modifier or ("including" in modifier and tail is None):
            return frozenset({"gross", "tax"})
        if "including" in modifier and tail == "tax":
            return frozenset({"gross" if head != "subtotal" else "total"})
        if modifier & {"excluding", "plus"}:
            return frozenset({"net"})
    if head == "tax" and len(concepts) > 1 and any("net" in named for named in concepts) and not has_rate:
        return frozenset({"net", "tax"})
    return frozenset({head})


def _first_role(concepts: Sequence[frozenset[str]]) -> str | None:
    named = frozenset().union(*concepts)
    return next((role for role in PRECEDENCE if role in named), None)


def find_figures(sheet: Sheet) -> list[Figure]:
    return [figure for row in sheet.rows if row.numbers for figure in _row_figures(sheet, row)]


def _row_figures(sheet: Sheet, row: Row) -> Iterator[Figure]:
    for caption, numbers in _captioned_runs(sheet, row):
        roles = caption_roles(caption.labels, any(number.is_percent for number in numbers))
        if not roles and caption.concepts & IDENTIFIERS:
            continue
        amounts = [number for number in numbers if _is_amount(number, roles)]
        figures = [_figure(sheet, number, caption, roles, len(amounts)) for number in amounts]
        _find_rate_and_base(sheet, figures, numbers, roles)
        yield from (figure for figure in figures if figure.number.is_money or figure.roles)


def _captioned_runs(sheet: Sheet, row: Row) -> Iterator[tuple[Caption, list[Number]]]:
    """Each caption in the row with the numbers after it. Words with no label of their own continue a caption."""
    caption, numbers = Caption(), list[Number]()
    previous: Cell | None = None
    for cell in row.cells:
        position = 0
        for number in (*cell.numbers, None):
            end = number.start if number else len(cell.text)
            words = cell.text[position:end].strip(" :")
            labels = tuple(label for label in cell.labels if position <= label.start < end)
            if labels or count_letters(words) > 3:
                has_amount = any(earlier.is_money for earlier in numbers)
                is_near = position > 0 or (
                    previous is not None and cell.box.left - previous.box.right < 2 * cell.height
                )
                has_role = bool(caption_roles(labels))
                if (has_amount and (has_role or count_letters(words) > 4)) or (has_role and not is_near):
                    yield caption, numbers
                    caption, numbers = Caption(), []
                elif not is_near and not caption_roles(caption.labels) and count_letters(words) > 4:
                    caption = Caption()
                caption = Caption(f"{caption.text} {words}".strip(), caption.labels + labels)
            if number:
                if not caption.text and not numbers and number.start == 0:
                    caption = _caption_beside(sheet, cell)
                numbers.append(number)
                position = number.end
        previous = cell
    yield caption, numbers


def _caption_beside(sheet: Sheet, cell: Cell) -> Caption:
    """One that is set a little above or below its amount, and so fell in another row."""
    left = sheet.left_of(cell)
    if left is None or any(n.is_money for n in sheet.rows[left.row].numbers if n.left >= left.box.left):
        return Caption()
    return Caption(left.text, left.labels)


def _is_amount(number: Number, roles: frozenset[str]) -> bool:
    if number.is_percent or number.decimals > 3:
        return False
    is_last = not any(map(str.isalnum, number.cell.text[number.end :]))
    is_code = (
        number.decimals == 0
        and number.text.isdigit()
        and (number.text[0] == "0" != number.text or len(number.text) > 8)
    )
    return number.is_money or (is_last and not is_code and (bool(roles) or not number.cell.letters))


def _figure(sheet: Sheet, number: Number, caption: Caption, roles: frozenset[str], count: int) -> Figure:
    text, labels = caption.text, caption.labels
    if (not roles or count > 1) and number.cell.letters <= 3 and (heading := _heading(sheet, number)):
        headed = caption_roles(heading.labels)
        if headed and (not roles or headed != {"total"} or roles <= SUMS):
            text, labels, roles = heading.text, heading.labels, headed
    concepts = frozenset().union(*(label.concepts for label in labels))
    is_prose = count_letters(text) > PROSE_LETTERS or count_letters(number.cell.text[number.end :]) > 20
    return Figure(number, roles, text, is_prose, bool(concepts & {"including", "of_which", "prices_include_tax"}))


def _heading(sheet: Sheet, number: Number) -> Caption | None:
    """The words at the top of the number's column, in a grid of a few rows."""
    cell: Cell | None = number.cell
    for _ in range(5):
        cell = cell and sheet.over(cell, (number.left - 4, number.right + 4), lines=3)
        if cell and cell.letters > 2:
            if any(other.is_money for other in cell.numbers):
                return None
            labels = cell.labels if cell.box.right - cell.box.left < 130 else _labels_over(cell, number)
            return Caption(cell.text[labels[0].start : labels[-1].end], labels) if labels else None
    return None


def _labels_over(cell: Cell, number: Number) -> tuple[Label, ...]:
    """Where headings are set so close that they were read as one cell."""
    if len(cell.labels) < 3 and cell.label_share > 0.6:
        return cell.labels
    extents = [(label, cell.extent(label.start, label.end)) for label in cell.labels if cell.label_share > 0.5]
    return tuple(label for label, (left, right) in extents if left < number.right and right > number.left)


def _find_rate_and_base(sheet: Sheet, figures: list[Figure], numbers: list[Number], roles: frozenset[str]) -> None:
    """In "VAT 20% on 100.00: 20.00", or a row of a tax table, arithmetic tells the base from the tax."""
    if not roles & {"tax", "withholding"} and not any("tax" in figure.roles for figure in figures):
        if not roles and len(figures) > 1:
            _match_rate(figures, [number for number in numbers if number.is_percent])
        return
    percents = [number for number in numbers if number.is_percent]
    if _match_rate(figures, percents or numbers):
        return
    taxes = [figure for figure in figures if figure.roles & {"tax", "withholding"}]
    for figure in taxes[:-1]:
        if figure.caption == taxes[-1].caption:
            figure.roles = frozenset()
    if taxes and len(percents) == 1:
        taxes[-1].rate = abs(percents[0].value)
        bases = [figure for figure in figures if figure.number.is_money and figure.number.left < taxes[-1].number.left]
        taxes[-1].base = abs(bases[0].value) if len(bases) == 1 and bases[0].value != taxes[-1].rate else None


def _match_rate(figures: list[Figure], rates: list[Number]) -> bool:
    if len(figures) > 10:
        return False
    is_matched = False
    for base, tax in permutations(figures, 2):
        for rate in rates:
            if rate in (base.number, tax.number) or not 0 < rate.value <= HIGHEST_TAX_RATE or not tax.value:
                continue
            is_close = abs(abs(base.value) * rate.value / 100 - abs(tax.value)) < Decimal("0.03")
            if (
                is_close
                and tax.number.is_money
                and tax.rate is None
                and (rate.is_percent or rate.left < tax.number.left or "tax" in tax.roles)
            ):
                tax.roles = tax.roles if "withholding" in tax.roles else frozenset({"tax"})
                tax.rate, tax.base, is_matched = rate.value, abs(base.value), True
                base.roles = frozenset({"base"})
    if is_matched:
        for figure in figures:
            if figure.rate is None and "tax" in figure.roles:
                figure.roles = frozenset()
    return is_matched
