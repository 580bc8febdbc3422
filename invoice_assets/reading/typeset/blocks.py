"""What a flowing document comes down to: paragraphs and tables."""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from invoice_assets.model.limits import Limits
from invoice_assets.reading.failures import UnreadableError

# For each page of `limits.pages`. A longer file is refused before it is parsed.
TAGS_A_PAGE, BYTES_A_PAGE = 600, 20_000
EMBEDDED_PICTURE = re.compile(rb"base64,[A-Za-z\d+/=\s]*")
COLUMN_GAP = re.compile(r"[ \t]*\t[ \t]*| {3,}")
QUOTE_MARKS = re.compile(r"^(> ?)+", re.MULTILINE)


class Style(NamedTuple):
    size: float = 10
    is_bold: bool = False
    is_fixed: bool = False
    """Set as on a typewriter, with every space kept."""
    align: str = "left"


PLAIN = Style()


class Paragraph(NamedTuple):
    """An empty one is a blank line."""

    text: str
    style: Style = PLAIN


class Cell(NamedTuple):
    blocks: list["Block"]
    span: int = 1
    share: float = 0
    """Of the table's width; 0 where it is left to its content."""


@dataclass(eq=False)
class Table:
    rows: list[list[Cell]]
    is_wide: bool = True
    align: str = "left"

    @property
    def column_count(self) -> int:
        return max((sum(cell.span for cell in row) for row in self.rows), default=0)

    def is_continued_by(self, other: "Table") -> bool:
        return len(other.rows) == 1 and sum(cell.span for cell in self.rows[-1]) == other.column_count > 2


class PageBreak:
    pass


class Footer:
    """What follows goes at the foot of the page."""


Block = Paragraph | Table | PageBreak | Footer


@dataclass
class Flow:
    """Gathers runs of text into paragraphs, one for each line that the author ended."""

    _blocks: list[Block] = field(default_factory=list)
    _runs: list[Paragraph] = field(default_factory=list)

    def write(self, text: str, style: Style) -> None:
        if text:
            self._runs.append(Paragraph(text, style))

    def write_collapsed(self, text: str, style: Style) -> None:
        """As in HTML, where spaces in a row are one, even with tags between them."""
        self.write(text.lstrip(" ") if not self._runs or self._runs[-1].text.endswith(" ") else text, style)

    def end_line(self, keeps_blank: bool = False) -> None:
        text = _visible("".join(run.text for run in self._runs))
        if styles := [run.style for run in self._runs if run.text.strip()] if text.strip() else []:
            style = max(styles)._replace(is_bold=all(style.is_bold for style in styles))
            self._blocks.append(Paragraph(text.rstrip() if style.is_fixed else _with_gaps(text), style))
        elif keeps_blank:
            self.leave_space()
        self._runs.clear()

    def leave_space(self) -> None:
        if self._blocks and self._blocks[-1] != Paragraph(""):
            self._blocks.append(Paragraph(""))

    def add(self, block: Block) -> None:
        """Rows are often written as a table each, and must still share their columns."""
        self.end_line()
        last = next((each for each in reversed(self._blocks) if each != Paragraph("")), None)
        if isinstance(block, Table) and isinstance(last, Table) and last.is_continued_by(block):
            last.rows += block.rows
        elif not isinstance(block, Table) or block.column_count:
            self._blocks.append(block)

    def blocks(self) -> list[Block]:
        self.end_line()
        blocks: list[Block] = []
        for is_tabbed, run in groupby(self._blocks, lambda block: isinstance(block, Paragraph) and "\t" in block.text):
            alike = list(run)
            blocks += [_tabbed([each for each in alike if isinstance(each, Paragraph)])] if is_tabbed else alike
        return blocks[:-1] if blocks[-1:] == [Paragraph("")] else blocks


def plain_blocks(text: str) -> list[Block]:
    flow = Flow()
    for line in QUOTE_MARKS.sub("", text).splitlines():
        flow.write(line, Style(size=8.5, is_fixed=True))
        flow.end_line(keeps_blank=True)
    return flow.blocks()


def check_length(source: bytes, limits: Limits) -> None:
    size = len(source) - sum(found.end() - found.start() for found in EMBEDDED_PICTURE.finditer(source))
    if size > BYTES_A_PAGE * limits.pages or source.count(b"<") + source.count(b"\n") > TAGS_A_PAGE * limits.pages:
        raise too_long(limits)


def too_long(limits: Limits) -> UnreadableError:
    return UnreadableError(f"The file is too long for the limit of {limits.pages:,} pages (limits.pages)")


def _visible(text: str) -> str:
    """Without control codes, soft hyphens and marks of direction, and with one kind of space."""
    if text.isascii() and text.isprintable():
        return text
    spaced = (" " if character.isspace() and character != "\t" else character for character in text)
    kept = "".join(character for character in spaced if character.isprintable() or character == "\t")
    return unicodedata.normalize("NFC", kept)


def _with_gaps(text: str) -> str:
    """A tab or a run of spaces parts two columns."""
    return "\t".join(" ".join(cell.split()) for cell in COLUMN_GAP.split(text.strip(" ").rstrip()))


def _tabbed(lines: list[Paragraph]) -> Table:
    """Tab stops depend on the font, so the columns are counted instead. A short row, such as a total, ends level."""
    rows = [
        [Cell([Paragraph(text.strip(), line.style)]) for text in re.split(r"\t[ \t]*", line.text)] for line in lines
    ]
    count = max(map(len, rows))
    return Table([[first._replace(span=count - len(rest)), *rest] for first, *rest in rows], is_wide=False)
