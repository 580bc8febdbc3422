"""The fast reading of every quad on a page."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from invoice_assets.reading.ocr.geometry import heights, strip_of, widths
from invoice_assets.reading.ocr.models import models
from invoice_assets.reading.ocr.quads import part_of
from invoice_assets.reading.ocr.recognition import Symbol, legibility
from invoice_assets.reading.ocr.strips import read_fast, text_window, with_full_contrast


class FirstPass(NamedTuple):
    quad: np.ndarray
    pixels: np.ndarray
    symbols: list[Symbol]


def first_passes(grey: np.ndarray, quads: np.ndarray) -> list[FirstPass]:
    line_height = np.median(heights(quads)) if len(quads) else 0
    passes = []
    for quad in quads:
        # A lone digit is taller than wide too, but it is no taller than a line.
        if heights(quad) > max(2 * widths(quad), 2 * line_height):
            passes += max(_ways_to_read_tall(grey, quad), key=total_legibility)
        else:
            passes.append(_first_pass(grey, quad))
    return passes


def _first_pass(grey: np.ndarray, quad: np.ndarray) -> FirstPass:
    pixels = strip_of(grey, quad)
    left, top, right, bottom = window = text_window(pixels)
    text = pixels[top:bottom, left:right]
    return FirstPass(
        part_of(quad, np.divide(window, pixels.shape[::-1] * 2)), text, read_fast(models().recognizer, text)
    )


def _ways_to_read_tall(grey: np.ndarray, quad: np.ndarray) -> Iterator[list[FirstPass]]:
    """It is a column of one-digit quantities, or a note that runs up or down the margin."""
    is_inked = with_full_contrast(strip_of(grey, quad)).min(axis=1) < 128
    runs = np.flatnonzero(np.diff(is_inked, prepend=False, append=False)).reshape(-1, 2) / len(is_inked)
    is_digit_shaped = np.diff(runs)[:, 0] * heights(quad) > 0.4 * widths(quad)
    if is_digit_shaped.all():
        yield [
            _first_pass(grey, part_of(quad, np.array([0, 1.2 * top - 0.2 * end, 1, 1.2 * end - 0.2 * top])))
            for top, end in runs
        ]
    for turns in (1, 3):
        yield [_first_pass(grey, np.roll(quad, turns, axis=0))]


def total_legibility(passes: list[FirstPass]) -> float:
    return sum(legibility(first.symbols) for first in passes)
