"""The fast reading of every quad on a page."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from invoice_assets.reading.ocr.geometry import heights, strip_of, widths
from invoice_assets.reading.ocr.models import models
from invoice_assets.reading.ocr.quads import part_of
from invoice_assets.reading.ocr.recognition import Symbol, legibility
from invoice_assets.reading.ocr.strips import read_all_fast, text_window, with_full_contrast


class FirstPass(NamedTuple):
    quad: np.ndarray
    pixels: np.ndarray
    symbols: list[Symbol]


def first_passes(grey: np.ndarray, quads: np.ndarray) -> list[FirstPass]:
    line_height = np.median(heights(quads)) if len(quads) else 0
    # A lone digit is taller than wide too, but it is no taller than a line.
    is_tall = heights(quads) > np.maximum(2 * widths(quads), 2 * line_height)
    passes = _read(grey, quads[~is_tall])
    for quad in quads[is_tall]:
        passes += max((_read(grey, way) for way in _ways_to_read_tall(grey, quad)), key=total_legibility)
    return passes


def _read(grey: np.ndarray, quads: Iterable[np.ndarray]) -> list[FirstPass]:
    cuts = [_cut_to_text(grey, quad) for quad in quads]
    readings = read_all_fast(models().recognizer, [pixels for _, pixels in cuts])
    return [FirstPass(*cut, symbols) for cut, symbols in zip(cuts, readings, strict=True)]


def _cut_to_text(grey: np.ndarray, quad: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    pixels = strip_of(grey, quad)
    left, top, right, bottom = window = text_window(pixels)
    return part_of(quad, np.divide(window, pixels.shape[::-1] * 2)), pixels[top:bottom, left:right]


def _ways_to_read_tall(grey: np.ndarray, quad: np.ndarray) -> Iterator[list[np.ndarray]]:
    """It is a column of one-digit quantities, or a note that runs up or down the margin."""
    is_inked = with_full_contrast(strip_of(grey, quad)).min(axis=1) < 128
    runs = np.flatnonzero(np.diff(is_inked, prepend=False, append=False)).reshape(-1, 2) / len(is_inked)
    is_digit_shaped = np.diff(runs)[:, 0] * heights(quad) > 0.4 * widths(quad)
    if is_digit_shaped.all():
        yield [part_of(quad, np.array([0, 1.2 * top - 0.2 * end, 1, 1.2 * end - 0.2 * top])) for top, end in runs]
    for turns in (1, 3):
        yield [np.roll(quad, turns, axis=0)]


def total_legibility(passes: list[FirstPass]) -> float:
    return sum(legibility(first.symbols) for first in passes)
