"""A page that was typed as plain text, set again in real type. Each seed gives another face and spacing."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

from fixtures.typeset import CELL, FOOTER, PAGE_BREAK
from invoice_assets.model.pages import Page
from tools.drawing.boxes import CENTRE, FONTS, LEFT, RIGHT, Pen, Run
from tools.drawing.documents import DrawnPage
from tools.drawing.scanning import Scanner

# The marks that open a cell, with the least and the greatest size that each stands for.
SIZES = {"^^": (1.9, 3.0), "^": (1.2, 1.8), "~": (0.7, 0.9), "": (1.0, 1.0)}
NEAR_ROWS = 4
WIDEST_RECEIPT = 56


class Typed(NamedTuple):
    """A cell, with its first and last columns."""

    text: str
    mark: str
    start: int
    end: int


def reset(text: str, seed: int, is_clean: bool = False) -> tuple[Page, ...]:
    """As the reader would give it, which unless `is_clean` may be with the faults of OCR."""
    setter, scanner = Setter(seed, max(map(len, text.splitlines()))), Scanner(seed, may_be_ocr=not is_clean)
    return tuple(scanner.read(setter.page(page), number)[0] for number, page in enumerate(text.split(PAGE_BREAK), 1))


class Setter(Random):
    def __init__(self, seed: int, columns: int) -> None:
        super().__init__(seed)
        self.columns, self.width = columns, 595 if columns > WIDEST_RECEIPT else 260
        self.margin = self.uniform(0.03, 0.1) * self.width
        self.column_width = (self.width - 2 * self.margin) / columns
        size = min(self.column_width / self.uniform(0.52, 0.68), 12)
        font = self.choices(list(FONTS), (6, 2, 1))[0]
        self.pen = Pen(font, size, self.uniform(0.9, 1.08), self.uniform(1.15, 1.7))
        self.sizes = {mark: self.uniform(*bounds) for mark, bounds in SIZES.items()}
        self.blank = size * self.uniform(0.6, 2.4)

    def page(self, text: str) -> DrawnPage:
        body, _, footer = text.partition(FOOTER)
        runs, bottom = self._block(body, self.margin)
        _, foot_height = self._block(footer, 0)
        height = max(bottom + foot_height + self.margin, self.width * 1.41 * (self.random() < 0.85))
        return DrawnPage(self.width, height, runs + self._block(footer, height - foot_height - self.margin * 0.7)[0])

    def _block(self, text: str, top: float) -> tuple[list[Run], float]:
        rows = [[_typed(cell[0], *cell.span()) for cell in CELL.finditer(row)] for row in text.splitlines()]
        runs: list[Run] = []
        for index, row in enumerate(rows):
            near = [cell for other in rows[max(index - NEAR_ROWS, 0) : index + NEAR_ROWS + 1] for cell in other]
            own = list(self._row(row, near))
            tallest = max((run.size for run in own), default=0)
            runs += [run._replace(top=top + (tallest - run.size) / 2) for run in own]
            top += tallest * self.pen.leading or self.blank * self.uniform(0.7, 1.3)
        return runs, top

    def _row(self, row: Sequence[Typed], near: Sequence[Typed]) -> Iterator[Run]:
        """A cell stays within its own columns and half of the gaps beside it."""
        bounds = [0, *((a.end + b.start) / 2 for a, b in pairwise(row)), self.columns]
        for cell, least, most in zip(row, bounds, bounds[1:], strict=False):
            (run,) = self.pen.sized(self.sizes[cell.mark]).text(cell.text).runs()
            least, most = least + 0.8 * (cell is not row[0]), most - 0.8 * (cell is not row[-1])
            align, natural = self._alignment(cell, near), run.edges[-1] / self.column_width
            anchor = cell.start + align * (cell.end - cell.start)
            left, right = max(anchor - align * natural, least), min(anchor + (1 - align) * natural, most)
            edges = [self.margin + left * self.column_width + edge * (right - left) / natural for edge in run.edges]
            yield run._replace(edges=edges, size=run.size * min(1.4 * (right - left) / natural, 1))

    def _alignment(self, cell: Typed, near: Sequence[Typed]) -> float:
        flush_left = sum(other.start == cell.start and other.end != cell.end for other in near)
        flush_right = sum(other.end == cell.end and other.start != cell.start for other in near)
        if cell.start and flush_left == flush_right == 0 and abs(cell.start + cell.end - self.columns) < 12:
            return CENTRE
        if flush_left != flush_right or not cell.start:
            return RIGHT if cell.start and flush_right > flush_left else LEFT
        return RIGHT if cell.end > self.columns - 3 or sum(map(str.isalpha, cell.text)) < 2 else LEFT


def _typed(text: str, start: int, end: int) -> Typed:
    mark = next(mark for mark in SIZES if text.startswith(mark) and text[len(mark) :].strip())
    return Typed(text[len(mark) :].strip(), mark, start, end)
