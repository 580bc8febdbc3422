"""From the symbols of a strip to lines, with words, confidence and other readings."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from invoice_assets.model.pages import Box, Line, Word
from invoice_assets.reading.lines import line_of
from invoice_assets.reading.ocr.geometry import angles, heights, widths
from invoice_assets.reading.ocr.recognition import Symbol, confidence_of, letters_of, text_of
from invoice_assets.reading.ocr.strips import Strip

MIN_MEAN_PROBABILITY = 0.5
MAX_ALTERNATIVES = 4
RIVAL_WEIGHT = 0.4
STEEPEST_ROW = np.radians(6)
# In units of the strip's height, which is about the font's size.
COLUMN_GAP = 0.95
TEXT_HEIGHT = 0.95


def strip_lines(strip: Strip, quad: np.ndarray, ceiling: float) -> Iterator[Line]:
    """`quad` is the strip's place on the page. No line's confidence is above `ceiling`."""
    printed = [symbol for symbol in strip.symbols if symbol.text != " "]
    if not printed or np.mean([symbol.probability for symbol in printed]) < MIN_MEAN_PROBABILITY:
        return
    is_level = abs(angles(quad)) < STEEPEST_ROW
    cuts = _column_gaps(printed, float(widths(quad) / heights(quad))) if is_level else []
    for start, end in pairwise([0.0, *cuts, 1.0]):
        symbols, *others = (
            [symbol for symbol in reading if start <= symbol.position < end]
            for reading in (strip.symbols, *strip.others)
        )
        line = _level_line(symbols, quad) if is_level else _slanted_line(symbols, quad)
        confidence = round(min(_confidence(symbols, others), ceiling), 3)
        yield replace(line, source="ocr", confidence=confidence, alternatives=_alternatives(symbols, others))


def _confidence(symbols: list[Symbol], others: list[list[Symbol]]) -> float:
    """Another pass that reads something else takes away from it, the more so the surer that pass is."""
    rivals = [confidence_of(other) for other in others if letters_of(other) != letters_of(symbols)]
    return confidence_of(symbols) * (1 - RIVAL_WEIGHT * max(rivals, default=0.0))


def _column_gaps(printed: list[Symbol], aspect: float) -> list[float]:
    positions = np.array([symbol.position for symbol in printed])
    steps = np.diff(positions)
    if not len(steps):
        return []
    pitch = steps[steps <= 1.5 * np.median(steps) + 0.3 / aspect].mean()
    is_gap = ((steps - pitch) * aspect > COLUMN_GAP) & (steps > 2.6 * pitch)
    return (positions[:-1] + steps / 2)[is_gap].tolist()


def _level_line(symbols: list[Symbol], quad: np.ndarray) -> Line:
    start, end, height = (quad[0] + quad[3]) / 2, (quad[1] + quad[2]) / 2, float(heights(quad))
    groups: list[list[Symbol]] = [[]]
    for symbol in symbols:
        if symbol.text.isspace():
            groups.append([])
        else:
            groups[-1].append(symbol)
    left, width, half = float(start[0]), float(end[0] - start[0]), 0.24 * height
    words = [
        Word(text_of(group), left + group[0].position * width - half, left + group[-1].position * width + half)
        for group in groups
        if group
    ]
    middle = float(start[1] + (end[1] - start[1]) * (symbols[0].position + symbols[-1].position) / 2)
    return line_of(words, middle - TEXT_HEIGHT * height / 2, middle + TEXT_HEIGHT * height / 2)


def _slanted_line(symbols: list[Symbol], quad: np.ndarray) -> Line:
    box = Box(*np.round([*quad.min(axis=0), *quad.max(axis=0)], 1).tolist())
    return Line(text_of(symbols), box, (Word(text_of(symbols), box.left, box.right),))


def _alternatives(symbols: list[Symbol], others: list[list[Symbol]]) -> tuple[str, ...]:
    """What other passes read, then the line with one character changed for its runner-up."""
    contested = sorted(
        (index for index, symbol in enumerate(symbols) if symbol.rival is not None and symbol.text != " "),
        key=lambda index: -symbols[index].rival_probability,
    )
    swapped = [
        [*symbols[:index], symbols[index]._replace(text=symbols[index].rival or ""), *symbols[index + 1 :]]
        for index in contested[:MAX_ALTERNATIVES]
    ]
    texts = dict.fromkeys(text_of(reading) for reading in (*others, *swapped))
    return tuple(text for text in texts if text and text != text_of(symbols))[:MAX_ALTERNATIVES]
