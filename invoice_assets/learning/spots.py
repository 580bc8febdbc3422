"""Where a page prints a value, in terms that hold on the supplier's next invoice."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel
from rapidfuzz import fuzz

from invoice_assets.extraction.layout.sheet import Cell, Sheet
from invoice_assets.model.invoice import Evidence
from invoice_assets.values.dates import find_dates
from invoice_assets.values.text import label_key, squeezed

# How alike two captions must be where OCR gave one. "Subtotal" and "Total" score 77.
SAME_CAPTION = 82
# As shares of the page: how far a captioned value may move, and how far one that only its place marks.
DRIFT, NEAR = 0.2, 0.025
# In heights of the type. Words further to the left are no caption where there is one above.
CAPTION_REACH = 12
# A value in a narrow box may run over this many lines.
MOST_LINES = 3
JOINTS = ("-", "/")
WEEKDAY = re.compile(r"(?i)\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b")


class Printing(NamedTuple):
    cell: Cell
    start: int
    end: int
    value: Any
    sequel: tuple[Cell, ...] = ()
    """The lines below that it runs on to."""

    @property
    def text(self) -> str:
        return self.cell.text[self.start : self.end]

    @property
    def is_clear(self) -> bool:
        """A misread digit has the right caption and shape too, and so has the start of a number that runs on."""
        cells = (self.cell, *self.sequel)
        texts = (self.text, *(cell.text for cell in self.sequel))
        is_start = isinstance(self.value, str) and self.cell.text[self.end :] in JOINTS
        return not is_start and all(
            all(squeezed(text) in squeezed(reading) for reading in cell.line.alternatives)
            and cell.is_clear
            and not cell.is_cut_off
            for cell, text in zip(cells, texts, strict=True)
        )

    def evidence(self, reason: str) -> Evidence:
        return self.cell.evidence(reason, self.start, self.end)


class Spot(BaseModel, frozen=True):
    side: Literal["before", "above", "none"]
    caption: str
    place: tuple[float, float, float]
    """Its left, its right and its height, as shares of the page."""

    def __str__(self) -> str:
        return {"before": f"after “{self.caption}”", "above": f"under “{self.caption}”"}.get(
            self.side, "in its usual place"
        )

    def among(self, sheet: Sheet, printings: Iterable[Printing], *, moves_down: bool = False) -> list[Printing]:
        """Those that stand as this did. Totals move down as the table grows; other values keep their height."""
        placed = [(each, _place(each)) for each in printings if self._has_caption(sheet, each, moves_down)]
        shifts = [min(abs(left - self.place[0]), abs(right - self.place[1])) for _, (left, right, _) in placed]
        most = min(min(shifts, default=0) + NEAR, NEAR * 2 if self.side == "none" else DRIFT)
        placed = [each for each, shift in zip(placed, shifts, strict=True) if shift <= most]
        if not moves_down and (self.side == "none" or len({each.value for each, _ in placed}) > 1):
            placed = [(each, place) for each, place in placed if abs(place[2] - self.place[2]) < NEAR / 2]
        return [each for each, _ in placed]

    def _has_caption(self, sheet: Sheet, printing: Printing, is_amount: bool) -> bool:
        if self.side == "none":
            return spots_of(sheet, printing, is_amount=is_amount)[0].side == "none"
        if self.side == "above":
            return is_same_caption(_above(sheet, printing, is_amount), self.caption)
        if is_same_caption(_before(sheet, printing, is_amount)[0], self.caption):
            return True
        # A wide space may have cut the caption in two.
        last = None if printing.start else sheet.left_of(printing.cell)
        first = last and sheet.left_of(last)
        return bool(first and last and caption_key(words_of(f"{first.text} {last.text}")) == caption_key(self.caption))


def spots_of(sheet: Sheet, *printings: Printing, is_amount: bool = False) -> tuple[Spot, ...]:
    """One for each, or two where words far to its left and words above it may both be its caption."""
    found = []
    for printing in printings:
        (before, gap), place = _before(sheet, printing, is_amount), _place(printing)
        is_near = before and (is_amount or gap < CAPTION_REACH * printing.cell.height)
        captions = {"before": before, "above": "" if is_near else _above(sheet, printing, is_amount)}
        for side in [side for side, words in captions.items() if words] or ["none"]:
            found.append(Spot.model_validate({"side": side, "caption": captions.get(side, ""), "place": place}))
    return tuple(found)


def printing_at(sheet: Sheet, evidence: Evidence | None) -> Printing | None:
    """What the reader's evidence points at."""
    if evidence is None or evidence.box is None or not evidence.text:
        return None
    x, y = (evidence.box.left + evidence.box.right) / 2, (evidence.box.top + evidence.box.bottom) / 2
    printings = [
        Printing(cell, *found.span(), evidence.text)
        for cell in sheet.cells
        if cell.page == evidence.page
        for found in re.finditer(re.escape(evidence.text), cell.text)
    ]

    def distance(printing: Printing) -> float:
        left, right, top = _place(printing)
        return abs((left + right) / 2 - x) + abs(top - y)

    return min(printings, key=distance, default=None)


def amounts(sheet: Sheet) -> Iterator[Printing]:
    numbers = (number for cell in sheet.cells for number in cell.numbers if not number.is_percent)
    return (Printing(number.cell, number.start, number.end, number.value) for number in numbers)


@lru_cache(1)
def dates(sheet: Sheet) -> Sequence[Printing]:
    """Each value is both readings, with the day first and with the month first."""
    return _wrapping(sheet, lambda text: ((each.start, each.end, each[2:4]) for each in find_dates(text)))


@lru_cache(4)
def numbers(sheet: Sheet, pattern: str) -> Sequence[Printing]:
    """Codes, which may run over the end of a line, though not on to a value with a caption of its own."""
    compiled = re.compile(pattern)
    found = _wrapping(sheet, lambda text: ((*each.span(), each[0]) for each in compiled.finditer(text)))
    return [each for each in found if each.text.endswith(JOINTS) or not any(map(sheet.left_of, each.sequel))]


def codes(sheet: Sheet, pattern: str) -> Iterator[Printing]:
    compiled = re.compile(pattern)
    return (Printing(cell, *each.span(), each[0]) for cell in sheet.cells for each in compiled.finditer(cell.text))


def is_same(one: Any, other: Any) -> bool:
    """An amount's sign follows from the type of the document."""
    if isinstance(one, Decimal) or isinstance(other, Decimal):
        return abs(one or 0) == abs(other or 0)
    return squeezed(str(one or "")) == squeezed(str(other or ""))


def words_of(text: str) -> str:
    """Without what changes from one invoice to the next."""
    for printed in reversed(find_dates(text)):
        text = text[: printed.start] + text[printed.end :]
    text = WEEKDAY.sub("", text)
    words = re.sub(r"[A-Z]*[\d#]\S*\d\S*|(?<![^\W\d])\d\S*", " ", text)
    return " ".join(words.split()).strip(" :.,-/(") if any(map(str.isalpha, words)) else ""


def caption_key(words: str) -> str:
    return "".join(filter(str.isalnum, label_key(words)))


def is_same_caption(one: str, other: str) -> bool:
    return bool(one) and fuzz.ratio(caption_key(one), caption_key(other)) >= SAME_CAPTION


def _wrapping(sheet: Sheet, find: Callable[[str], Iterable[tuple[int, int, Any]]]) -> list[Printing]:
    """What `find` finds in each cell, or from a cell on into those under it."""
    found: list[Printing] = []
    for cell, below in _stacks(sheet):
        own, text = {start: Printing(cell, start, end, value) for start, end, value in find(cell.text)}, cell.text
        is_whole = any(each.end == len(text) for each in own.values())
        for count, line in enumerate(() if is_whole else below, 1):
            text += line.text if text.endswith(JOINTS) else f" {line.text}"
            for start, end, value in find(text):
                if (
                    start < len(cell.text)
                    and end > len(text) - len(line.text)
                    and not (start in own and own[start].sequel)
                ):
                    own[start] = Printing(cell, start, len(cell.text), value, below[:count])
        found += own.values()
    return found


@lru_cache(1)
def _stacks(sheet: Sheet) -> list[tuple[Cell, tuple[Cell, ...]]]:
    """Each cell with those just under it, where they have a digit among them."""
    under = {cell: sheet.under(cell, lines=1) for cell in sheet.cells}
    stacks = []
    for cell in sheet.cells:
        stack = [cell]
        while len(stack) < MOST_LINES and (below := under[stack[-1]]):
            stack.append(below)
        if any(map(str.isdigit, "".join(each.text for each in stack))):
            stacks.append((cell, tuple(stack[1:])))
    return stacks


def _place(printing: Printing) -> tuple[float, float, float]:
    view, (left, right) = printing.cell.view, printing.cell.extent(printing.start, printing.end)
    return round(left / view.width, 3), round(right / view.width, 3), round(printing.cell.middle / view.height, 3)


def _before(sheet: Sheet, printing: Printing, is_amount: bool) -> tuple[str, float]:
    """With the gap between. A rate or a base may stand between an amount and its caption."""
    cell: Cell | None = printing.cell
    if words := words_of(printing.cell.text[: printing.start]):
        return words, 0
    while cell and (cell := sheet.left_of(cell)):
        if cell.letters and (is_amount or _is_wordy(cell)) and (words := words_of(cell.text)):
            return words, 0 if cell.text.endswith(":") else printing.cell.box.left - cell.box.right
        if not is_amount and any(map(str.isdigit, cell.text)):
            break
    return "", 0


def _above(sheet: Sheet, printing: Printing, is_amount: bool) -> str:
    """A short value may stand at the other end of its column from its caption. A row of sums has tall headings."""
    (left, right), slack = printing.cell.extent(printing.start, printing.end), CAPTION_REACH / 2 * printing.cell.height
    extents = ((left, right), (left - slack, right), (left, right + slack))
    reaches = (1.5, 5) if is_amount else (3,)
    cells = (sheet.over(printing.cell, extent, lines) for lines in reaches for extent in extents)
    cell = next(filter(None, cells), None)
    if cell and not words_of(cell.text) and WEEKDAY.search(cell.text):
        cell = sheet.over(cell, (left, right), lines=3)
    return words_of(cell.text) if cell and (cell.text.endswith(":") or not any(map(str.isdigit, cell.text))) else ""


def _is_wordy(cell: Cell) -> bool:
    return cell.letters > sum(map(str.isdigit, cell.text)) or cell.text.endswith(":")
