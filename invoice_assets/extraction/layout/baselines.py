"""A page's lines, tidied and grouped into rows."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from invoice_assets.extraction.layout.geometry import enclosing_box, overlap
from invoice_assets.model.pages import Line

# Two lines share a row when their middles are closer than this share of the lower one's height.
SAME_ROW = 0.5
LEAST_HEIGHT = 6
# OCR boxes hug the ink, so small letters have low ones. Type is about this many letters' widths high.
HEIGHT_PER_WIDTH = 1.75
SPACES = str.maketrans("\u00a0\u202f\u2009\u2007\t", "     ")
MISREAD_ORDER = re.compile(r"\bP(\.?)0(?=[-#. :])")
MISREAD_ZERO = re.compile(r"(?<![^\s$€£])\d[\d,.]*O[\dO,.]*[.,][\dO]{2}$")
SPACED_OUT = re.compile(r"(?<!\S)(?:[^\W\d] ){3,}[^\W\d](?!\S)")


def type_height(line: Line) -> float:
    left, top, right, bottom = line.box
    if _is_sideways(line):
        return max(right - left, 1.0)
    if line.source == "ocr" and len(line.text) > 2:
        return max(bottom - top, min(HEIGHT_PER_WIDTH * (right - left) / len(line.text), 1.6 * (bottom - top)), 1.0)
    return max(bottom - top, 1.0)


class Placed(NamedTuple):
    middle: float
    height: float
    line: Line


def page_rows(lines: Iterable[Line]) -> list[list[Line]]:
    """Each line is compared with its nearest neighbour in a row, so that rows may slope a little, as in a photo.

    Stamps, and text that runs up a margin, come last.
    """
    tidied = [_tidied(line) for line in lines if line.text.strip()]
    heights = sorted(map(type_height, tidied))
    stamps = [line for line in tidied if _is_sideways(line) or _is_stamp(line, tidied, heights[len(heights) // 2])]
    level = (line for line in tidied if line not in stamps)
    placed = [Placed((line.box.top + line.box.bottom) / 2, type_height(line), line) for line in level]
    rows: list[list[Placed]] = []
    for entry in sorted(placed, key=lambda entry: entry.middle):
        near = [row for row in rows[-3:] if entry.middle - row[-1].middle < entry.height]
        offset, row = min(((_offset(entry, row), row) for row in near), key=lambda pair: pair[0], default=(1.0, []))
        if offset < SAME_ROW:
            row.append(entry)
        else:
            rows.append([entry])
    ordered = [sorted((entry.line for entry in row), key=lambda line: line.box.left) for row in rows]
    return [*map(_rejoined, ordered), *([line] for line in stamps)]


def _tidied(line: Line) -> Line:
    """With plain spaces, and none inside a word that is set letter by letter."""
    text = line.text.translate(SPACES).strip()
    if line.source == "ocr":
        text = MISREAD_ZERO.sub(lambda found: found[0].replace("O", "0"), MISREAD_ORDER.sub(r"P\1O", text))
    if text.count(" ") > 2:
        text = SPACED_OUT.sub(lambda found: found[0].replace(" ", ""), text)
    return line if text == line.text else replace(line, text=text)


def _is_sideways(line: Line) -> bool:
    left, top, right, bottom = line.box
    return len(line.text) > 3 and bottom - top > 1.5 * (right - left)


def _is_stamp(line: Line, lines: list[Line], usual_height: float) -> bool:
    """Large, and across other text."""
    left, top, right, bottom = line.box
    if bottom - top < 3 * usual_height:
        return False
    boxes = (other.box for other in lines if other is not line)
    return sum(top < (b.top + b.bottom) / 2 < bottom and overlap(left, right, b.left, b.right) > 0 for b in boxes) > 1


def _offset(entry: Placed, row: list[Placed]) -> float:
    left, _, right, _ = entry.line.box
    nearest = max(row, key=lambda other: overlap(left, right, other.line.box.left, other.line.box.right))
    box = nearest.line.box
    if overlap(left, right, box.left, box.right) > 0.5 * min(right - left, box.right - box.left):
        return SAME_ROW
    return abs(entry.middle - nearest.middle) / max(min(entry.height, nearest.height), LEAST_HEIGHT)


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
