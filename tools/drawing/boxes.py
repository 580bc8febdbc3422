"""Type set in nested boxes, with real font metrics. Text carries the roles of its parts."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import accumulate, zip_longest
from typing import NamedTuple

from reportlab.pdfbase.pdfmetrics import stringWidth

FONTS = {"Helvetica": "Helvetica-Bold", "Times-Roman": "Times-Bold", "Courier": "Courier-Bold"}
MARKUP = re.compile("\1([^\2]*)\2|\3|[^\1\3]+")
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
TOP, BOTTOM = 0.0, 1.0


def tag(text: str, *roles: str) -> str:
    """The text, marked so that its roles are known wherever it is set."""
    return f"\1{' '.join(roles)}\2{text}\3" if text and roles else text


class Run(NamedTuple):
    """One line of type. Each character has a left edge, and roles."""

    text: str
    edges: list[float]
    roles: list[str]
    top: float
    size: float


@dataclass
class Box:
    width: float = 0
    height: float = 0
    children: list[tuple[float, float, "Box | Run"]] = field(default_factory=list)
    zone: str = ""
    """Roles of everything inside."""
    scale: float = 1

    def runs(self, left: float = 0, top: float = 0, scale: float = 1, zone: str = "") -> Iterator[Run]:
        scale, zone = scale * self.scale, f"{zone} {self.zone}"
        for x, y, child in self.children:
            x, y = left + x * scale, top + y * scale
            if isinstance(child, Box):
                yield from child.runs(x, y, scale, zone)
            else:
                edges = [x + edge * scale for edge in child.edges]
                yield Run(child.text, edges, [f"{roles}{zone}" for roles in child.roles], y, child.size * scale)

    def within(self, width: float) -> "Box":
        shrink = min(width / (self.width or 1), 1)
        return Box(self.width * shrink, self.height * shrink, [(0, 0, self)], scale=shrink)

    def as_zone(self, zone: str) -> "Box":
        return Box(self.width, self.height, [(0, 0, self)], zone)


@cache
def _advance(character: str, font: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    base = unicodedata.normalize("NFKD", character)[0]
    return stringWidth(base if base.isascii() else "E" if base.isupper() else "n", font, 1)


@dataclass(frozen=True)
class Pen:
    font: str
    size: float
    stretch: float
    """Narrow and wide faces are imitated by stretching these."""
    leading: float

    def sized(self, factor: float, is_bold: bool = False) -> "Pen":
        return replace(self, size=self.size * factor, font=FONTS.get(self.font, self.font) if is_bold else self.font)

    def text(self, tagged: str, width: float = 1e9, align: float = LEFT) -> Box:
        """Wrapped at `width`. Lines after the first have the further role `wrapped`."""
        text, roles, open_tags = "", [], []
        for piece in MARKUP.finditer(tagged):
            if piece[1]:
                open_tags.append(piece[1].lower())
            elif piece[0] == "\3":
                open_tags.pop()
            else:
                text, roles = text + piece[0], roles + [" ".join(open_tags)] * len(piece[0])
        edges = list(accumulate((_advance(c, self.font) * self.size * self.stretch for c in text), initial=0.0))
        lines, start = [], 0
        while start < len(text):
            end = len(text)
            while edges[end] - edges[start] > width and (space := text.rfind(" ", start + 1, end)) > 0:
                end = space
            own = [f"{role} wrapped" if start else role for role in roles[start:end]]
            run = Run(text[start:end], [edge - edges[start] for edge in edges[start : end + 1]], own, 0, self.size)
            lines.append(Box(run.edges[-1], self.size * self.leading, [(0, 0, run)]))
            start = end + 1
        return stack(lines, align=align)

    def lines(self, texts: Iterable[str], width: float = 1e9, align: float = LEFT) -> Box:
        return stack([self.text(text, width, align) for text in texts], align=align)


def stack(boxes: Iterable[Box], gap: float = 0, align: float = LEFT, width: float = 0) -> Box:
    filled = [box for box in boxes if box.height]
    stacked = Box(max([width, *(box.width for box in filled)]))
    for box in filled:
        top = stacked.height + gap * bool(stacked.children)
        stacked.children.append((align * (stacked.width - box.width), top, box))
        stacked.height = top + box.height
    return stacked


def grid_rows(
    rows: Sequence[Sequence[Box]], aligns: Sequence[Sequence[float]], widths: Sequence[float], level: float = TOP
) -> list[Box]:
    """`aligns` are by row; the last serves the rest."""
    lefts = list(accumulate(widths, initial=0.0))
    laid = []
    for index, row in enumerate(rows):
        height = max(box.height for box in row)
        placed = zip(row, aligns[min(index, len(aligns) - 1)], lefts, widths, strict=False)
        children = [(x + align * (w - box.width), level * (height - box.height), box) for box, align, x, w in placed]
        laid.append(Box(lefts[-1], height, list(children)))
    return laid


def column_widths(rows: Sequence[Sequence[Box]]) -> list[float]:
    return [max(box.width for box in column) for column in zip_longest(*rows, fillvalue=Box())]


def grid(rows: Sequence[Sequence[Box]], aligns: Sequence[float], gap: float, row_gap: float = 0) -> Box:
    """With `gap` between its columns."""
    spaced = [[cell for box in row for cell in (box, Box(gap))][:-1] for row in rows]
    return stack(grid_rows(spaced, [[a for align in aligns for a in (align, LEFT)]], column_widths(spaced)), row_gap)


def spread(boxes: Sequence[Box], width: float, last_align: float = RIGHT) -> Box:
    """Side by side, in even columns where they fit."""
    if len(boxes) == 1:
        return boxes[0].within(width)
    share = width / len(boxes)
    widths = [max(box.width + 14, share) for box in boxes]
    if sum(widths) > width:
        spare = max(width - sum(box.width for box in boxes), 14 * len(boxes)) / len(boxes)
        widths = [box.width + spare for box in boxes]
    return grid_rows([boxes], [[LEFT] * (len(boxes) - 1) + [last_align]], widths)[0].within(width)
