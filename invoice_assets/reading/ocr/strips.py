"""Reading a strip of a page: a fast pass, and careful ones where that leaves doubt."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from invoice_assets.reading.ocr.recognition import Recognizer, Symbol, confidence_of, letters_of

FAST_HEIGHT_PX = 32
CAREFUL_HEIGHT_PX = 48
# The network drops letters that get fewer than about 13 pixels each, and a letter has 1.3 upright strokes on average.
FAST_PX_PER_STROKE = 10.0
CAREFUL_PX_PER_STROKE = 15.0
MARGIN = 0.15

SURE_OF_FIGURES = 0.9
SURE_OF_WORDS = 0.7
SURE_OF_PROSE = 0.4
PROSE_LETTERS = 45


@dataclass(frozen=True)
class Strip:
    symbols: list[Symbol]
    others: tuple[list[Symbol], ...] = ()
    """What other passes read."""


def read_fast(recognizer: Recognizer, pixels: np.ndarray) -> list[Symbol]:
    return _read(recognizer, with_full_contrast(pixels), FAST_HEIGHT_PX, FAST_PX_PER_STROKE)


def read_carefully(recognizer: Recognizer, pixels: np.ndarray) -> list[Symbol]:
    return _read(recognizer, with_full_contrast(pixels), CAREFUL_HEIGHT_PX, CAREFUL_PX_PER_STROKE)


def best_reading(recognizer: Recognizer, first: list[Symbol], views: list[Callable[[], np.ndarray | None]]) -> Strip:
    """Reads one view of the strip after another, for as long as there is doubt. A view may have nothing to offer."""
    readings = [first]
    for view in views:
        if not is_doubtful(readings[0]):
            break
        if (pixels := view()) is not None:
            readings = sorted([read_carefully(recognizer, pixels), *readings], key=_surprise)
    return Strip(readings[0], tuple(readings[1:]))


def is_doubtful(symbols: list[Symbol]) -> bool:
    """Effort goes first to figures, then to names and labels. Small print holds no field."""
    figures = [
        symbol
        for index, symbol in enumerate(symbols)
        if any(near.text.isdigit() for near in symbols[max(0, index - 1) : index + 2])
    ]
    if figures and confidence_of(figures) < SURE_OF_FIGURES:
        return True
    return confidence_of(symbols) < (SURE_OF_PROSE if len(symbols) > PROSE_LETTERS else SURE_OF_WORDS)


def with_full_contrast(pixels: np.ndarray) -> np.ndarray:
    """Dark on light, from black to white, whatever the lighting and the colour of the paper."""
    totals = np.bincount(pixels[::2, ::2].ravel()).cumsum()
    dark, middle, light = np.searchsorted(totals, totals[-1] * np.array([0.01, 0.5, 0.99])).tolist()
    gain = 255 / max(light - dark, 24)
    stretched = cv2.addWeighted(pixels, gain, pixels, 0, 255 - gain * light)
    return 255 - stretched if middle - dark < 0.5 * (light - middle) else stretched


def text_rows(pixels: np.ndarray) -> tuple[int, int]:
    """The rows that the strip's own line takes up, with a margin. Rules do not count, as they have no upright edges."""
    height, pixels = len(pixels), with_full_contrast(pixels)
    if pixels.shape[1] < 3:
        return 0, height
    edges = cv2.threshold(cv2.absdiff(pixels[:, 2:], pixels[:, :-2]), 40, 0, cv2.THRESH_TOZERO)[1].sum(axis=1)
    peak = height // 3 + int(edges[height // 3 : 2 * height // 3 + 1].argmax())
    quiet = np.flatnonzero(edges <= 0.93 * edges.min() + 0.07 * edges[peak])
    top, bottom = int(quiet[quiet < peak].max(initial=-1)) + 1, int(quiet[quiet > peak].min(initial=height))
    if bottom - top < 0.3 * height:
        return 0, height
    margin = round(MARGIN * (bottom - top))
    return max(0, top - margin), min(height, bottom + margin)


def _read(recognizer: Recognizer, pixels: np.ndarray, height: int, px_per_stroke: float) -> list[Symbol]:
    """The width goes by the number of strokes, so that narrow type is stretched and wide type costs no more."""
    middle = pixels[int(0.38 * len(pixels)) : int(0.62 * len(pixels)) + 1] < 150
    strokes = np.count_nonzero(middle[:, 1:] & ~middle[:, :-1]) / len(middle)
    natural = pixels.shape[1] * height / len(pixels)
    return recognizer.read(pixels, height, min(max((strokes + 2) * px_per_stroke, 0.75 * natural), 1.6 * natural))


def _surprise(symbols: list[Symbol]) -> float:
    """Lowest for the reading to prefer. Dropping a character is the commoner fault, so each one earns a little."""
    if not letters_of(symbols):
        return math.inf
    return sum(-math.log(symbol.probability) - 0.15 for symbol in symbols if symbol.text != " ")
