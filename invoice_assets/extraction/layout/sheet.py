"""Pages as rows of cells, each with the labels, numbers and dates that it holds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise

from invoice_assets.extraction.layout.baselines import page_rows, type_height
from invoice_assets.extraction.layout.geometry import enclosing_box, overlap, page_fractions
from invoice_assets.extraction.layout.vocabulary import Label, detect_languages, find_labels
from invoice_assets.model.invoice import Evidence
from invoice_assets.model.pages import Box, Line, Page, PageView
from invoice_assets.values.currency_marks import WORD_LIKE, meanings
from invoice_assets.values.dates import PrintedDate, find_dates
from invoice_assets.values.printed_numbers import PrintedNumber, find_numbers, infer_decimal_mark

SURE_CONFIDENCE = 0.9
# As a multiple of the usual height of the type.
LARGE = 1.25
BOX_NUMBER = re.compile(r"\(?\d{1,2}[a-z]?[.)] ?")


@dataclass(eq=False)
class Cell:
    line: Line
    view: PageView
    row: int
    text: str
    box: Box
    height: float
    labels: tuple[Label, ...]
    dates: tuple[PrintedDate, ...]
    numbers: list["Number"] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.page, self.middle = self.view.number, (self.box.top + self.box.bottom) / 2
        self.is_ocr = self.line.source == "ocr"

    @property
    def is_clear(self) -> bool:
        return self.line.confidence >= SURE_CONFIDENCE

    @property
    def is_cut_off(self) -> bool:
        return self.is_ocr and (
            self.box.left < 0.3 * self.height or self.view.width - self.box.right < 0.3 * self.height
        )

    @cached_property
    def concepts(self) -> frozenset[str]:
        return frozenset().union(*(label.concepts for label in self.labels))

    @cached_property
    def letters(self) -> int:
        """How many there are outside currency marks."""
        if len(self.text) > 1 and self.text in meanings():
            return 0
        return count_letters(self.text) - sum(count_letters(number.text) for number in self.numbers)

    @cached_property
    def label_share(self) -> float:
        """The share of its letters that belong to labels."""
        labelled = sum(count_letters(self.text[label.start : label.end]) for label in self.labels)
        return labelled / self.letters if self.letters else float(bool(self.labels))

    def opens_with(self, label: Label) -> bool:
        """Nothing comes before the label but, on a form, the number of its box."""
        before = self.text[: label.start]
        return not any(map(str.isalnum, before)) or bool(BOX_NUMBER.fullmatch(before))

    def extent(self, start: int, end: int) -> tuple[float, float]:
        """The left and right edges of a part of the text."""
        if start == 0 and end >= len(self.text):
            return self.box.left, self.box.right
        return self._x(start, is_end=False), self._x(end, is_end=True)

    def _x(self, offset: int, is_end: bool) -> float:
        position = 0
        for word in self.line.words:
            position = self.text.find(word.text, position)
            if position < 0:
                break
            if offset < position + len(word.text) + is_end:
                return word.left + (word.right - word.left) * max(offset - position, 0) / max(len(word.text), 1)
            position += len(word.text)
        return self.box.left + (self.box.right - self.box.left) * offset / max(len(self.text), 1)

    def evidence(self, reason: str, start: int = 0, end: int | None = None) -> Evidence:
        end = len(self.text) if end is None else end
        left, right = self.extent(start, end)
        box = page_fractions(Box(left, self.box.top, right, self.box.bottom), self.view)
        return Evidence(self.page, box, self.text[start:end].strip(), reason)


@dataclass(eq=False, slots=True)
class Number:
    cell: Cell
    value: Decimal
    start: int
    end: int
    decimals: int
    mark: str | None
    is_percent: bool
    left: float
    right: float

    @classmethod
    def placed(cls, cell: Cell, printed: PrintedNumber) -> "Number":
        return cls(cell, *printed, *cell.extent(printed.start, printed.end))

    @property
    def text(self) -> str:
        return self.cell.text[self.start : self.end]

    @property
    def is_money(self) -> bool:
        return not self.is_percent and (self.decimals in (2, 3) or self.mark is not None)

    def evidence(self, reason: str) -> Evidence:
        return self.cell.evidence(reason, self.start, self.end)


@dataclass(eq=False)
class Row:
    index: int
    cells: list[Cell]

    @cached_property
    def page(self) -> int:
        return self.cells[0].page

    @cached_property
    def box(self) -> Box:
        return enclosing_box([cell.box for cell in self.cells])

    @cached_property
    def height(self) -> float:
        return sorted(cell.height for cell in self.cells)[len(self.cells) // 2]

    @cached_property
    def middle(self) -> float:
        return sum(cell.middle for cell in self.cells) / len(self.cells)

    @cached_property
    def numbers(self) -> list[Number]:
        return [number for cell in self.cells for number in cell.numbers]

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)


class Sheet:
    """Some pages of one document, in reading order."""

    def __init__(self, pages: Sequence[Page], decimal_mark: str | None = None) -> None:
        rows = [(page.view, row) for page in pages for row in page_rows(page.lines)]
        texts = [line.text for _, row in rows for line in row]
        self.pages = pages
        self.languages = detect_languages(texts)
        self.decimal_mark = decimal_mark or infer_decimal_mark(texts) or (None if self.languages else ".")
        self.label_languages = frozenset(("en", *self.languages))
        self.rows = [
            Row(index, [self._cell(line, view, index) for line in row]) for index, (view, row) in enumerate(rows)
        ]
        for row in self.rows:
            _lend_marks(row.cells)
        self.cells = [cell for row in self.rows for cell in row.cells]
        self.text_height = sorted(cell.height for cell in self.cells)[len(self.cells) // 2] if self.cells else 1.0
        self.has_cents = any(number.decimals == 2 for cell in self.cells for number in cell.numbers)
        self.marks = {number.mark for cell in self.cells for number in cell.numbers}
        self._by_concept: dict[str, list[tuple[Cell, Label]]] = {}
        for cell in self.cells:
            for label in cell.labels:
                for concept in label.concepts:
                    self._by_concept.setdefault(concept, []).append((cell, label))

    def _cell(self, line: Line, view: PageView, row: int) -> Cell:
        text = line.text
        labels = find_labels(text, self.label_languages, line.source == "ocr")
        cell = Cell(line, view, row, text, line.box, type_height(line), labels, find_dates(text))
        cell.numbers = [Number.placed(cell, printed) for printed in find_numbers(text, self.decimal_mark)]
        return cell

    @cached_property
    def unclear_share(self) -> float:
        return sum(not cell.is_clear for cell in self.cells) / len(self.cells)

    def is_large(self, cell: Cell) -> bool:
        return cell.height > LARGE * self.text_height

    def labelled(self, *concepts: str) -> list[tuple[Cell, Label]]:
        return [place for concept in concepts for place in self._by_concept.get(concept, ())]

    def beside(self, cell: Cell) -> list[Cell]:
        """The other cells at its height, from left to right. Columns with their own leading fall in nearby rows."""
        near = (other for row in self.rows[max(cell.row - 2, 0) : cell.row + 3] for other in row.cells)
        level = [
            other
            for other in near
            if other is not cell
            and other.page == cell.page
            and (other.row == cell.row or abs(other.middle - cell.middle) < 0.6 * max(cell.height, other.height))
        ]
        return sorted(level, key=lambda other: other.box.left + 3 * abs(other.middle - cell.middle))

    def right_of(self, cell: Cell) -> Cell | None:
        edge = cell.box.right - cell.height
        return next((o for o in self.beside(cell) if o.box.left >= edge and any(map(str.isalnum, o.text))), None)

    def left_of(self, cell: Cell) -> Cell | None:
        edge = cell.box.left + cell.height
        return next((other for other in reversed(self.beside(cell)) if other.box.right <= edge), None)

    def under(self, cell: Cell, extent: tuple[float, float] | None = None, lines: float = 2.5) -> Cell | None:
        """The nearest cell below that overlaps `extent`, no more than `lines` of text away."""
        return next(self._stacked(cell, extent, range(cell.row + 1, len(self.rows)), lines), None)

    def over(self, cell: Cell, extent: tuple[float, float] | None = None, lines: float = 2.5) -> Cell | None:
        return next(self._stacked(cell, extent, range(cell.row - 1, -1, -1), lines), None)

    def _stacked(self, cell: Cell, extent: tuple[float, float] | None, rows: range, lines: float) -> Iterator[Cell]:
        left, right = extent or (cell.box.left, cell.box.right)
        reach = lines * max(self.text_height, min(cell.height, 1.5 * self.text_height))
        for index in rows:
            row = self.rows[index]
            if row.page != cell.page or max(row.box.top - cell.box.bottom, cell.box.top - row.box.bottom) > reach:
                return
            nearest = max(row.cells, key=lambda other: overlap(left, right, other.box.left, other.box.right))
            if overlap(left, right, nearest.box.left, nearest.box.right) > 0:
                yield nearest


def _lend_marks(cells: list[Cell]) -> None:
    """A currency that stands in a column of its own is that of the bare amount after it. A ledger sets "CR" so too."""
    for mark, cell in pairwise(cells):
        if cell.text in ("CR", "Cr", "CR.") and mark.numbers and mark.numbers[-1].is_money:
            mark.numbers[-1].value = -abs(mark.numbers[-1].value)
        is_mark = mark.text in meanings() and mark.text not in WORD_LIKE
        if is_mark and len(cell.numbers) == 1 and cell.numbers[0].text == cell.text and cell.numbers[0].is_money:
            cell.numbers[0].mark = cell.numbers[0].mark or mark.text


@lru_cache(maxsize=20_000)
def count_letters(text: str) -> int:
    return sum(map(str.isalpha, text))
