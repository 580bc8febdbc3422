"""Characters into words and lines, by position alone: the order of drawing says little about the order of reading."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from invoice_assets.model.pages import Box, Line, Word
from invoice_assets.reading.lines import line_of
from invoice_assets.reading.pdf.characters import Characters

# In units of the font's size.
WORD_GAP = 0.16
COLUMN_GAP = 0.9
BASELINE_SLACK = 0.2
ASCENT, DESCENT = 0.8, 0.2
LEVEL = 0.997
"""The cosine of the steepest baseline that counts as horizontal."""
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def text_lines(characters: Characters) -> list[Line]:
    is_level = characters.directions[:, 0] > LEVEL
    return [*_level_lines(characters[is_level]), *_slanted_lines(characters[~is_level])]


def _text(codes: np.ndarray) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le", errors="replace")


def _clean(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_LIGATURES))


def _level_lines(characters: Characters) -> Iterator[Line]:
    if not len(characters):
        return
    rows = _row_numbers(characters)
    order = _reading_order(characters, rows)
    characters, rows = characters[order], rows[order]
    lefts, rights, sizes = characters.origins[:, 0], characters.cells[:, 2], characters.sizes
    gaps = (lefts[1:] - rights[:-1]) / np.minimum(sizes[1:], sizes[:-1])
    is_new_owner = np.diff(characters.owners) != 0
    ends_line = (np.diff(rows) != 0) | (gaps > COLUMN_GAP) | (is_new_owner & (gaps < -0.5))
    ends_word = ends_line | _is_word_gap(characters, gaps)
    starts = np.flatnonzero(np.r_[True, ends_word])
    text = _text(characters.codes)
    words = [
        Word(_clean(text[start:end]), left, right)
        for (start, end), left, right in zip(
            pairwise([*starts.tolist(), len(text)]),
            lefts[starts].tolist(),
            np.maximum.reduceat(rights, starts).tolist(),
            strict=True,
        )
    ]
    line_starts = np.flatnonzero(np.r_[True, ends_line])
    tops = np.minimum.reduceat(characters.origins[:, 1] - ASCENT * sizes, line_starts).tolist()
    bottoms = np.maximum.reduceat(characters.origins[:, 1] + DESCENT * sizes, line_starts).tolist()
    first_words = [*np.searchsorted(starts, line_starts).tolist(), len(words)]
    for (first, end), top, bottom in zip(pairwise(first_words), tops, bottoms, strict=True):
        yield line_of(words[first:end], top, bottom)


def _row_numbers(characters: Characters) -> np.ndarray:
    """Characters share a row if they share a baseline and are of like size, which keeps a watermark out of it."""
    keys = np.round(characters.origins[:, 1], 1) + 1j * np.round(characters.sizes, 1)
    styles, style_rows = np.unique(keys, return_inverse=True)
    rows: list[tuple[float, float]] = []
    numbers = []
    for baseline, size in zip(styles.real.tolist(), styles.imag.tolist(), strict=True):
        for number in range(len(rows) - 1, max(-1, len(rows) - 5), -1):
            row_baseline, row_size = rows[number]
            smaller = min(size, row_size)
            if baseline - row_baseline <= BASELINE_SLACK * smaller and max(size, row_size) < 2 * smaller:
                break
        else:
            number = len(rows)
            rows.append((baseline, size))
        numbers.append(number)
    return np.array(numbers)[style_rows]


def _reading_order(characters: Characters, rows: np.ndarray) -> np.ndarray:
    """Sorts whole runs of drawn text, so that a cell which overflows into the next is not shuffled with it."""
    lefts, rights = characters.origins[:, 0], characters.cells[:, 2]
    is_apart = (lefts[1:] - rights[:-1] > WORD_GAP * characters.sizes[1:]) & ~characters.follows_space[1:]
    is_far = lefts[1:] - rights[:-1] > COLUMN_GAP * characters.sizes[1:]
    is_new = (np.diff(characters.owners) != 0) | (np.diff(rows) != 0) | (np.diff(lefts) < -characters.sizes[1:] / 2)
    starts_run = np.r_[True, is_new | is_apart | is_far]
    run_lefts = lefts[starts_run][np.cumsum(starts_run) - 1]
    return np.lexsort((run_lefts, rows))


def _is_word_gap(characters: Characters, gaps: np.ndarray) -> np.ndarray:
    """Letter-spaced text has a gap after every character; only one wider than its usual gap parts words."""
    is_inside = (np.diff(characters.owners) == 0) & ~characters.follows_space[1:]
    is_open = gaps > WORD_GAP
    usual = np.zeros(len(gaps))
    for owner in np.unique(characters.owners[1:][is_inside & is_open]):
        rows = is_inside & (characters.owners[1:] == owner)
        if rows.sum() >= 3:
            usual[rows] = max(0.0, float(np.median(gaps[rows])))
    return (gaps - usual > WORD_GAP) | (characters.follows_space[1:] & (gaps > 0.05))


def _slanted_lines(characters: Characters) -> Iterator[Line]:
    """Stamps, watermarks and notes up the margin. Each stays a line of its own, in the box that encloses it."""
    angles = np.round(np.arctan2(characters.directions[:, 1], characters.directions[:, 0]), 2)
    for angle in np.unique(angles):
        group = characters[angles == angle]
        cos, sin = group.directions[0]
        turn = np.array([[cos, -sin], [sin, cos], [0, 0]])
        level = group.transformed(turn)
        if abs(sin * cos) > 0.05:
            level = replace(level, cells=_cells_from_advances(level))
        for line in _level_lines(level):
            left, top, right, bottom = line.box
            corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) @ turn[:2].T
            box = Box(*np.round([*corners.min(axis=0), *corners.max(axis=0)], 1).tolist())
            yield Line(line.text, box, (Word(line.text, box.left, box.right),))


def _cells_from_advances(characters: Characters) -> np.ndarray:
    """PDFium's boxes are upright, so they overstate the width of a slanted character."""
    lefts = characters.origins[:, 0]
    advances = np.append(np.diff(lefts), np.inf)
    is_adjacent = (advances > 0) & (advances < 1.2 * characters.sizes) & ~np.roll(characters.follows_space, -1)
    cells = characters.cells.copy()
    cells[:, 2] = lefts + np.where(is_adjacent, advances, 0.45 * characters.sizes)
    return cells
