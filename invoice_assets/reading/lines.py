"""Putting words into lines, by the same rule for a text layer and for OCR."""

from collections.abc import Iterable, Sequence

from invoice_assets.model.pages import Box, Line, Word

PAGE_WIDTH = 600.0


def line_of(words: Sequence[Word], top: float, bottom: float) -> Line:
    rounded = tuple(Word(word.text, round(word.left, 1), round(word.right, 1)) for word in words)
    box = Box(rounded[0].left, round(top, 1), max(word.right for word in rounded), round(bottom, 1))
    return Line(" ".join(word.text for word in words), box, rounded)


def in_reading_order(lines: Iterable[Line]) -> tuple[Line, ...]:
    """Row by row, and left to right within a row."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=_middle):
        if rows and _middle(line) - _middle(rows[-1][0]) < 0.4 * (line.box.bottom - line.box.top):
            rows[-1].append(line)
        else:
            rows.append([line])
    return tuple(line for row in rows for line in sorted(row, key=lambda line: line.box.left))


def _middle(line: Line) -> float:
    return (line.box.top + line.box.bottom) / 2
