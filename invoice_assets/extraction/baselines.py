"""A page's lines, tidied and grouped into rows."""

import re
from collections.abc import Iterable
from dataclasses import replace

from invoice_assets.extraction.geometry import enclosing_box, overlap
from invoice_assets.model.pages import Line

# Two lines share a row when their middles are closer than this share of the lower one's height.
SAME_ROW = 0.5
LEAST_HEIGHT = 6
# OCR boxes hug the ink, so small letters have low ones. Type is about this many letters' widths high.
HEIGHT_PER_WIDTH = 1.75
SPACES = str.maketrans("\u00a0\u202f\u2009\u2007\t", "     ")
SPACED_OUT = re.compile(r"(?<!\S)(?:[^\W\d] ){3,}[^\W\d](?!\S)")


def type_height(line: Line) -> float:
    left, top, right, bottom = line.box
    if _is_sideways(line):
        return max(right - left, 1.0)
    if line.source == "ocr" and len(line.text) > 2:
        return max(bottom - top, min(HEIGHT_PER_WIDTH * (right - left) / len(line.text), 1.6 * (bottom - top)), 1.0)
    return max(bottom - top, 1.0)


def page_rows(lines: Iterable[Line]) -> list[list[Line]]:
    """Each line is compared with its nearest neighbour in a row, so that rows may slope a little, as in a photo.

    Text that runs up a margin comes last.
    """
    rows: list[list[Line]] = []
    tidied = [_tidied(line) for line in lines if line.text.strip()]
    for line in sorted(tidied, key=lambda line: (_is_sideways(line), _middle(line))):
        offsets = [(_offset(line, row), index) for index, row in enumerate(rows[-3:], max(len(rows) - 3, 0))]
        offset, index = min(offsets, default=(SAME_ROW, 0))
        if offset < SAME_ROW:
            rows[index].append(line)
        else:
            rows.append([line])
    return [_rejoined(sorted(row, key=lambda line: line.box.left)) for row in rows]


def _tidied(line: Line) -> Line:
    """With plain spaces, and none inside a word that is set letter by letter."""
    text = line.text.translate(SPACES).strip()
    if line.source == "ocr":
        text = text.replace("P.0.", "P.O.")
    if text.count(" ") > 2:
        text = SPACED_OUT.sub(lambda found: found[0].replace(" ", ""), text)
    return line if text == line.text else replace(line, text=text)


def _is_sideways(line: Line) -> bool:
    left, top, right, bottom = line.box
    return len(line.text) > 3 and bottom - top > 1.5 * (right - left)


def _middle(line: Line) -> float:
    return (line.box.top + line.box.bottom) / 2


def _offset(line: Line, row: list[Line]) -> float:
    left, _, right, _ = line.box
    if abs(_middle(line) - _middle(row[-1])) > 3 * type_height(line) or _is_sideways(line) or _is_sideways(row[0]):
        return SAME_ROW
    nearest = max(row, key=lambda other: overlap(left, right, other.box.left, other.box.right))
    shared = overlap(left, right, nearest.box.left, nearest.box.right)
    if shared > 0.5 * min(right - left, nearest.box.right - nearest.box.left):
        return SAME_ROW
    return abs(_middle(line) - _middle(nearest)) / max(min(type_height(line), type_height(nearest)), LEAST_HEIGHT)


def _rejoined(row: list[Line]) -> list[Line]:
    """OCR may cut a phrase at a wide space, as in typewritten text."""
    joined = row[:1]
    for line in row[1:]:
        before = joined[-1]
        if line.source == before.source == "ocr" and _is_one_phrase(before, line):
            joined[-1] = _join(before, line)
        else:
            joined.append(line)
    return joined


def _is_one_phrase(before: Line, after: Line) -> bool:
    heights = sorted(map(type_height, (before, after)))
    letter_width = (before.box.right - before.box.left + after.box.right - after.box.left) / len(
        before.text + after.text
    )
    is_close = after.box.left - before.box.right < 1.9 * letter_width and heights[1] < 1.5 * heights[0]
    return is_close and before.text[-1].isalpha() and after.text[0].isalpha()


def _join(before: Line, after: Line) -> Line:
    readings = [f"{text} {after.text}" for text in before.alternatives]
    readings += [f"{before.text} {text}" for text in after.alternatives]
    box = enclosing_box([before.box, after.box])
    confidence = min(before.confidence, after.confidence)
    return Line(f"{before.text} {after.text}", box, before.words + after.words, "ocr", confidence, tuple(readings))
