"""Places paragraphs and tables on pages, which give both the lines that are read and the picture that is shown."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import accumulate
from typing import NamedTuple

from invoice_assets.model.limits import Limits
from invoice_assets.model.pages import Line, Page, PageView, Word
from invoice_assets.reading.failures import UnreadableError, check_page_count
from invoice_assets.reading.lines import in_reading_order, line_of
from invoice_assets.reading.typeset.blocks import Block, Footer, PageBreak, Paragraph, Style, Table, too_long

# In points. A page is A4, and grows to keep a wide table's columns or a long invoice's lines together.
WIDTH, HEIGHT, MARGIN, FOOT = 595, 842, 40, 770
WIDEST, TALLEST = 3_000, 1_700
COLUMN_GAP, ROW_GAP, BLANK_LINE, LEADING = 14, 4, 9, 1.25
# In characters. A short text, such as "1 250,00 EUR", is never wrapped, and a long address is.
LONGEST_UNBROKEN, LONGEST_WORD, LONGEST_FIXED_LINE = 24, 70, 100
# What may be set, for each page of `limits.pages`. A low limit still leaves room for dense pages.
CHARACTERS_A_PAGE, FEWEST_PAGES = 1_000, 100
# Helvetica's, in units of its size.
ADVANCES = {
    character: width
    for width, characters in {
        0.17: "'",
        0.22: "ijl",
        0.28: " !,./:;I[\\]ft|",
        0.33: '"()-`r{}',
        0.39: "*",
        0.5: "J^cksvxyz",
        0.61: "+<=>FTZ~",
        0.67: "&ABEKPSVXY",
        0.72: "CDHNRUw",
        0.78: "GOQ",
        0.83: "Mm",
        0.89: "%",
        0.95: "W",
        1.0: "@",
    }.items()
    for character in characters
}
USUAL_ADVANCE, FIXED_ADVANCE, BOLD_STRETCH = 0.56, 0.6, 1.07
FONTS = {False: "Helvetica, Arial, sans-serif", True: "monospace"}


class Run(NamedTuple):
    text: str
    style: Style
    left: float
    top: float

    def line(self) -> Line:
        edges = list(accumulate((_width(character, self.style) for character in self.text), initial=self.left))
        words = [Word(word[0], edges[word.start()], edges[word.end()]) for word in re.finditer(r"\S+", self.text)]
        return line_of(words, self.top, self.top + self.style.size)


class Rule(NamedTuple):
    left: float
    right: float
    top: float


@dataclass
class Sheet:
    width: float
    runs: list[Run] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)

    @property
    def height(self) -> float:
        return round(max([HEIGHT, *(run.top + run.style.size + MARGIN for run in self.runs)]))

    def page(self, number: int) -> Page:
        return Page(PageView(number, self.width, self.height), in_reading_order(run.line() for run in self.runs))

    def svg(self) -> str:
        """The viewer's own fonts draw it, so every alphabet shows. Each line is stretched to the box that was read."""
        rules = (f'<path d="M{rule.left:.1f} {rule.top:.1f}H{rule.right:.1f}" stroke="#ddd"/>' for rule in self.rules)
        texts = (
            f'<text x="{left:.1f}" y="{top + 0.8 * style.size:.1f}" font-size="{style.size:.1f}" '
            f'font-family="{FONTS[style.is_fixed]}" font-weight="{700 if style.is_bold else 400}" '
            f'textLength="{_width(text, style):.1f}" lengthAdjust="spacingAndGlyphs">{escape(text)}</text>'
            for text, style, left, top in self.runs
        )
        start = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}">'
        return "".join([start, *rules, *texts, "</svg>"])


def sheets_of(blocks: Sequence[Block], limits: Limits) -> list[Sheet]:
    """At least one, which may be empty."""
    if _length(blocks) > CHARACTERS_A_PAGE * max(limits.pages, FEWEST_PAGES):
        raise too_long(limits)
    roll = _Roll(limits)
    width = max(WIDTH, round(roll.span(blocks).least) + 2 * MARGIN)
    if width > WIDEST:
        raise UnreadableError("It has a table that is too wide to be set on a page")
    roll.place(blocks, MARGIN, width - 2 * MARGIN, 0)
    sheets = {int(run.top // TALLEST): Sheet(width) for run in sorted(roll.runs, key=lambda run: run.top)}
    for run in roll.runs:
        sheets[int(run.top // TALLEST)].runs.append(run._replace(top=run.top % TALLEST + MARGIN))
    for rule in roll.rules:
        sheets.get(int(rule.top // TALLEST), Sheet(0)).rules.append(rule._replace(top=rule.top % TALLEST + MARGIN))
    return list(sheets.values()) or [Sheet(width)]


class Span(NamedTuple):
    """The width that something needs, and the width at which nothing in it is wrapped."""

    least: float
    most: float


class _Roll:
    """One endless page, which is cut afterwards at every multiple of TALLEST."""

    def __init__(self, limits: Limits) -> None:
        self.runs: list[Run] = []
        self.rules: list[Rule] = []
        self._limits = limits
        self._columns: dict[Table, list[Span]] = {}

    def place(self, blocks: Sequence[Block], left: float, width: float, top: float) -> float:
        """Gives where they end."""
        for block in blocks:
            check_page_count(int(top // TALLEST) + 1, self._limits)
            if isinstance(block, PageBreak):
                top += -top % TALLEST
            elif isinstance(block, Footer):
                top += max(BLANK_LINE, FOOT - MARGIN - top % TALLEST)
            elif isinstance(block, Table):
                top = self._place_table(block, left, width, top)
            elif not block.text:
                top += BLANK_LINE
            else:
                for text in _wrapped(block, width):
                    start = left + _indent(block.style.align, width - _width(text, block.style))
                    for cell in re.finditer(r"\S+(?: \S+)*", text):
                        self.runs.append(
                            Run(cell[0], block.style, start + _width(text[: cell.start()], block.style), top)
                        )
                    top += LEADING * block.style.size
        return top

    def span(self, blocks: Sequence[Block]) -> Span:
        spans = [Span(0, 0)]
        for block in blocks:
            if isinstance(block, Table):
                columns = self._column_spans(block)
                spans.append(Span(*(sum(side) - COLUMN_GAP for side in zip(*columns, strict=True))))
            elif isinstance(block, Paragraph):
                least = max((_width(text, block.style) for text in _wrapped(block, 0)), default=0)
                spans.append(Span(least, max(least, _width(block.text, block.style))))
        return Span(*map(max, zip(*spans, strict=True)))

    def _column_spans(self, table: Table) -> list[Span]:
        """Each with the gap after it. A cell across several columns widens them only if it must."""
        if table not in self._columns:
            least, most = ([0.0] * table.column_count for _ in range(2))
            for start, end, blocks in sorted(_cells(table), key=lambda cell: cell[1] - cell[0]):
                for widths, needed in zip((least, most), self.span(blocks), strict=True):
                    lack = max(0, needed + COLUMN_GAP - sum(widths[start:end])) / (end - start)
                    widths[start:end] = [width + lack for width in widths[start:end]]
            self._columns[table] = [Span(low, max(low, high)) for low, high in zip(least, most, strict=True)]
        return self._columns[table]

    def _place_table(self, table: Table, left: float, width: float, top: float) -> float:
        widths = _column_widths(table, self._column_spans(table), width + COLUMN_GAP)
        edges = list(accumulate(widths, initial=left + _indent(table.align, width + COLUMN_GAP - sum(widths))))
        for row in table.rows:
            start, bottom = 0, top
            for blocks, span, _ in row:
                room = edges[start + span] - edges[start] - COLUMN_GAP
                start, bottom = start + span, max(bottom, self.place(blocks, edges[start], room, top))
            if bottom > top and len(widths) > 2 and len(table.rows) > 1:
                self.rules.append(Rule(edges[0], edges[-1] - COLUMN_GAP, bottom))
            top = bottom + ROW_GAP * (bottom > top)
        return top


def _length(blocks: Sequence[Block]) -> int:
    inner = (cell.blocks for block in blocks if isinstance(block, Table) for row in block.rows for cell in row)
    return sum(len(block.text) for block in blocks if isinstance(block, Paragraph)) + sum(map(_length, inner))


def _cells(table: Table) -> Iterator[tuple[int, int, list[Block]]]:
    for row in table.rows:
        for cell, end in zip(row, accumulate(cell.span for cell in row), strict=True):
            yield end - cell.span, end, cell.blocks


def _column_widths(table: Table, columns: list[Span], room: float) -> list[float]:
    """Each gets what it needs, then its stated share, then what stops it wrapping, and then part of what is left."""
    stated = next((row for row in table.rows if len(row) == len(columns) and any(cell.share for cell in row)), None)
    shares = [cell.share for cell in stated] if stated else [0] * len(columns)
    widths = [column.least for column in columns]
    aims = [[share * room for share in shares], [column.most for column in columns]]
    if table.is_wide:
        aims.append(
            [room * (all(shares) or not share) * column.most for share, column in zip(shares, columns, strict=True)]
        )
    for aim in aims:
        wants = [max(0, wanted - width) for wanted, width in zip(aim, widths, strict=True)]
        granted = min(1, max(0, room - sum(widths)) / (sum(wants) or 1))
        widths = [width + want * granted for width, want in zip(widths, wants, strict=True)]
    return widths


def _wrapped(paragraph: Paragraph, width: float) -> list[str]:
    text, style = paragraph
    if len(text) <= LONGEST_UNBROKEN or (style.is_fixed and "   " in text and len(text) <= 2 * LONGEST_FIXED_LINE):
        return [text]
    if style.is_fixed:
        return textwrap.wrap(text, LONGEST_FIXED_LINE, break_on_hyphens=False)
    lines: list[str] = []
    filled = 0.0
    for word in re.findall(rf"\S{{1,{LONGEST_WORD}}}", text):
        filled += _width(f" {word}", style)
        if lines and filled <= width + 1:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
            filled = _width(word, style)
    return lines


def _indent(align: str, spare: float) -> float:
    return max(0, spare) * {"right": 1, "center": 0.5}.get(align, 0)


def _width(text: str, style: Style) -> float:
    if style.is_fixed:
        return len(text) * FIXED_ADVANCE * style.size
    ems = sum(ADVANCES.get(character) or _other_advance(character) for character in text)
    return ems * style.size * (BOLD_STRETCH if style.is_bold else 1)


def _other_advance(character: str) -> float:
    return 1 if unicodedata.east_asian_width(character) in "WF" else USUAL_ADVANCE
