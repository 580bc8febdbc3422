"""What the words before an amount, or above it, say that it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from invoice_assets.extraction.layout import Cell, Number, Row, Sheet, count_letters
from invoice_assets.extraction.vocabulary import Label

SUMS = frozenset({"gross", "total", "due", "subtotal", "net"})
TOTALS = frozenset({"gross", "total", "due"})
CHARGES = frozenset({"shipping", "fee", "discount", "rounding"})
MODIFIERS = frozenset({"including", "excluding", "plus", "after", "of_which", "prices_include_tax"})
# Where a caption has several concepts, the first of these decides.
PRECEDENCE = (
    *("exchange_rate", "not_money", "carried", "previous", "withholding", "rounding", "paid", "tax", "discount"),
    *("shipping", "fee", "due", "gross", "net", "subtotal", "total"),
)
MEANINGFUL = MODIFIERS.union(PRECEDENCE)
GRID_ROWS = 6
WIDEST_HEADING = 130


@dataclass(frozen=True)
class Caption:
    text: str = ""
    labels: tuple[Label, ...] = ()
    is_alone: bool = False
    """It heads this one amount, and not a column."""

    @property
    def concepts(self) -> frozenset[str]:
        return frozenset().union(*(label.concepts for label in self.labels))

    def roles(self, has_rate: bool = False) -> frozenset[str]:
        return caption_roles(self.labels, has_rate)


def caption_roles(labels: Sequence[Label], has_rate: bool = False) -> frozenset[str]:
    """What comes before "including" or "excluding" is the thing; what follows only qualifies it.

    Empty for an unknown caption, and several for one that may mean either, such as "Total VAT included".
    """
    concepts = [label.concepts for label in labels if label.concepts & MEANINGFUL]
    turn = next((index for index, named in enumerate(concepts) if named & MODIFIERS), len(concepts))
    head, tail = _first_role(concepts[:turn]), _first_role(concepts[turn + 1 :])
    modifier = concepts[turn] if turn < len(concepts) else frozenset()
    if head is None:
        return _opening_with(modifier, tail, has_rate)
    if head in SUMS - {"due"} and modifier:
        return _qualified_sum(head, modifier, tail)
    if head == "tax" and not has_rate and any("net" in named for named in concepts):
        return frozenset({"net", "tax"})
    return frozenset({head})


def _opening_with(modifier: frozenset[str], tail: str | None, has_rate: bool) -> frozenset[str]:
    if "prices_include_tax" in modifier or (tail == "tax" and "including" in modifier and not has_rate):
        return frozenset({"tax", "total"})
    if tail == "tax" and "excluding" in modifier:
        return frozenset({"net"})
    return frozenset({tail} if tail else ())


def _qualified_sum(head: str, modifier: frozenset[str], tail: str | None) -> frozenset[str]:
    if "of_which" in modifier and tail == "tax":
        return frozenset({"tax"})
    if "prices_include_tax" in modifier or ("including" in modifier and tail is None):
        return frozenset({"gross", "tax"})
    if "including" in modifier and tail == "tax":
        return frozenset({"gross" if head != "subtotal" else "total"})
    return frozenset({"net" if modifier & {"excluding", "plus"} else head})


def _first_role(concepts: Sequence[frozenset[str]]) -> str | None:
    named = frozenset().union(*concepts)
    return next((role for role in PRECEDENCE if role in named), None)


def captioned_runs(sheet: Sheet, row: Row) -> Iterator[tuple[Caption, list[Number]]]:
    """Each caption in the row with the numbers after it. Words that add nothing, such as "on", continue a caption."""
    caption, numbers = Caption(), list[Number]()
    for cell, words, is_near, number in _pieces(row):
        is_worded = count_letters(words.text) > (3 if caption.text or numbers else 2) and cell.letters
        if words.labels or is_worded:
            is_trailing = number is None and bool(numbers) and numbers[-1].cell is cell and not caption.roles()
            if not is_trailing and _starts_run(words, is_near, caption, numbers):
                opens_next = len(numbers) > 1 and numbers[-1].is_percent and numbers[-1].cell is cell  # "and 19% VAT"
                yield caption, numbers[:-1] if opens_next else numbers
                caption, numbers = Caption(), numbers[-1:] if opens_next else []
            caption = Caption(f"{caption.text} {words.text}".strip(), caption.labels + words.labels)
        if number:
            if not caption.text and not numbers and number.start == 0:
                caption = _caption_beside(sheet, cell)
            numbers.append(number)
    yield caption, numbers


def _pieces(row: Row) -> Iterator[tuple[Cell, Caption, bool, Number | None]]:
    """The words before each number and at the end of each cell, and whether they follow closely on the last."""
    edge = None
    for cell in row.cells:
        position = 0
        for number in (*cell.numbers, None):
            end = number.start if number else len(cell.text)
            labels = tuple(label for label in cell.labels if position <= label.start < end)
            is_near = position > 0 or (edge is not None and cell.box.left - edge < 2 * cell.height)
            yield cell, Caption(cell.text[position:end].strip(" :"), labels), is_near, number
            position = number.end if number else end
        edge = cell.box.right


def _starts_run(words: Caption, is_near: bool, caption: Caption, numbers: list[Number]) -> bool:
    has_role, is_wordy = (
        bool(words.roles() or words.concepts & {"including", "of_which"}),
        count_letters(words.text) > 4,
    )
    if any(number.is_money for number in numbers):
        return has_role or is_wordy
    if is_near or not (words.roles() or is_wordy):
        return False
    is_complete = not caption.roles() or any(not number.is_percent for number in numbers)
    return has_role or (is_wordy and is_complete)


def _caption_beside(sheet: Sheet, cell: Cell) -> Caption:
    """One that is set a little above or below its amount, or wraps around it, and so fell in other rows."""
    near = [
        other
        for row in sheet.rows[max(cell.row - 2, 0) : cell.row + 3]
        for other in row.cells
        if other.page == cell.page and other.box.right < cell.box.left and other.letters
        if abs(other.middle - cell.middle) < 1.4 * max(cell.height, other.height)
        if not any(number.is_money and number.left >= other.box.left for number in row.numbers)
        if not any(following.box.right > cell.box.left for following in row.cells)
    ]
    edge = max((other.box.left for other in near), default=0)
    lines = [other for other in near if other.box.right > edge]
    return Caption(" ".join(line.text for line in lines), tuple(label for line in lines for label in line.labels))


def heading_over(sheet: Sheet, number: Number) -> Caption | None:
    """The words at the top of the number's column, in a grid of a few rows."""
    span = (number.left - 4, number.right + 4)
    cell: Cell | None = number.cell
    for _ in range(GRID_ROWS):
        cell = cell and sheet.over(cell, span, lines=3)
        if cell and (cell.letters > 2 or cell.text == "%"):
            return None if _has_own_amount(sheet, cell) else _whole_heading(sheet, cell, number)
    return None


def _has_own_amount(sheet: Sheet, cell: Cell) -> bool:
    right = sheet.right_of(cell)
    numbers = [*cell.numbers, *(right.numbers if right and right.letters < 2 else ())]
    return any(number.is_money for number in numbers)


def _whole_heading(sheet: Sheet, cell: Cell, number: Number) -> Caption | None:
    """A heading may wrap, or be set so close to its neighbours that they were read as one cell."""
    if cell.box.right - cell.box.left > WIDEST_HEADING and (len(cell.labels) > 2 or cell.label_share <= 0.6):
        extents = [(label, cell.extent(label.start, label.end)) for label in cell.labels if cell.label_share > 0.5]
        labels = tuple(label for label, (left, right) in extents if left < number.right and right > number.left)
        return Caption(cell.text[labels[0].start : labels[-1].end], labels) if labels else None
    above = sheet.over(cell, lines=0.6)
    if (
        above
        and above.label_share > 0.6
        and above.box.right - above.box.left < 90
        and not _has_own_amount(sheet, above)
    ):
        return Caption(f"{above.text} {cell.text}", above.labels + cell.labels)
    below = sheet.under(number.cell, lines=1.5)
    is_alone = sheet.over(number.cell, lines=3) is cell and not (below and any(n.is_money for n in below.numbers))
    is_header = any(other.concepts & {"description_column", "item_column"} for other in sheet.rows[cell.row].cells)
    return Caption(cell.text, cell.labels, is_alone and not is_header)
