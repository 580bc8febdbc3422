"""Reading a strip of a page: a fast pass, and careful ones where that leaves doubt."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from invoice_assets.reading.ocr.excerpts import excerpt
from invoice_assets.reading.ocr.recognition import BATCH_PX, Recognizer, Symbol, confidence_of, letters_of

FAST_HEIGHT_PX = 32
CAREFUL_HEIGHT_PX = 48
# The network drops letters that get fewer than about 13 pixels each, and a letter has 1.5 upright strokes on average.
PX_PER_STROKE = 10.0
LEAST_PX = 11.0
WIDTH_STEP = 1.09
"""Widths are powers of this, so that many strips have the same one."""
SHORT_ASPECT = 7
MAX_CAREFUL_ASPECT = 11
MARGIN_ABOVE, MARGIN_BESIDE = 0.15, 0.35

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
    return read_all_fast(recognizer, [pixels])[0]


def read_all_fast(recognizer: Recognizer, strips: Sequence[np.ndarray]) -> list[list[Symbol]]:
    strips = [with_full_contrast(pixels) for pixels in strips]
    widths, strips = [_fast_width(pixels) for pixels in strips], [_softened(pixels) for pixels in strips]
    readings = recognizer.read_all(strips, FAST_HEIGHT_PX, widths)
    return [_uncrowded(recognizer, *each) for each in zip(readings, strips, widths, strict=True)]


def _fast_width(pixels: np.ndarray) -> float:
    """It goes by the number of strokes, so that narrow type is stretched and wide type costs no more."""
    natural = _width_at(pixels, FAST_HEIGHT_PX)
    is_short = natural < SHORT_ASPECT * FAST_HEIGHT_PX
    # Amounts and numbers are short, so more room for short strips costs little.
    width = min(max(PX_PER_STROKE * _strokes(pixels), 0.78 * natural), 1.6 * natural) * (1.15 if is_short else 1.0)
    return float(WIDTH_STEP ** round(math.log(width, WIDTH_STEP))) if width < BATCH_PX / 2 else width


def _uncrowded(recognizer: Recognizer, symbols: list[Symbol], pixels: np.ndarray, width: float) -> list[Symbol]:
    """A crowded strip can lose a character and show no doubt about it."""
    least, roomy = _px_needed(letters_of(symbols))
    if width >= least * len(symbols):
        return symbols
    is_crowded = [width < LEAST_PX * len(symbols) or symbol.text.isdigit() for symbol in symbols]
    part = excerpt(symbols, pixels, is_crowded)
    wider = max(roomy * len(part.symbols), roomy / least * width * part.width)
    return part.within(recognizer.read(part.pixels, FAST_HEIGHT_PX, wider)) or symbols


def _px_needed(text: str) -> tuple[float, float]:
    """The least width a character that is safe, and an ample one. A repeated digit takes two slices, of 8 pixels."""
    if re.search(r"(\d)\1\1", text):
        return 17.0, 19.0
    return (13.5, 17.0) if re.search(r"\d[.,]?\d[.,]?\d", text) else (LEAST_PX, 16.0)


def read_plainly(recognizer: Recognizer, pixels: np.ndarray) -> list[Symbol]:
    """Blur runs strokes together and more contrast makes it worse, so this takes the strip as it is, and wide."""
    natural = _width_at(pixels, FAST_HEIGHT_PX)
    width = np.clip(1.3 * PX_PER_STROKE * _strokes(with_full_contrast(pixels)), 1.15 * natural, 2 * natural)
    return recognizer.read(pixels, FAST_HEIGHT_PX, width)


def best_reading(
    recognizer: Recognizer, first: list[Symbol], pixels: np.ndarray, unstamped: np.ndarray | None
) -> Strip:
    """Reads the strip in one way after another, for as long as there is doubt."""
    readings = [first]
    if unstamped is not None:
        # A stamp can be read with confidence too, but the print under it is what matters.
        if not is_doubtful(clean := read_fast(recognizer, unstamped)):
            return Strip(clean, (first,))
        readings = sorted([first, clean], key=_surprise)
    further = _further_readings(recognizer, pixels, readings[0])
    while is_doubtful(readings[0]) and (reading := next(further, None)) is not None:
        readings = sorted([reading, *readings], key=_surprise)
    return Strip(readings[0], tuple(readings[1:]))


def _further_readings(recognizer: Recognizer, pixels: np.ndarray, symbols: list[Symbol]) -> Iterator[list[Symbol]]:
    """Of the words in doubt. Where they are many and no figure is among them, it is small print or a foreign script."""
    part = excerpt(symbols, pixels, _doubts(symbols))
    pixels, has_figures = part.pixels, any(symbol.text.isdigit() for symbol in part.symbols)
    is_short = pixels.shape[1] < MAX_CAREFUL_ASPECT * len(pixels)
    if is_short or (has_figures and confidence_of(_figures(part.symbols)) < SURE_OF_FIGURES):
        yield part.within(read_plainly(recognizer, pixels))
    if is_short and has_figures:
        softened = _softened(with_full_contrast(pixels))
        padded = np.pad(softened, ((len(pixels) // 7,) * 2, (0, 0)), constant_values=int(np.percentile(softened, 75)))
        yield part.within(recognizer.read(padded, CAREFUL_HEIGHT_PX, 1.15 * _width_at(padded, CAREFUL_HEIGHT_PX)))


def is_doubtful(symbols: list[Symbol]) -> bool:
    return not letters_of(symbols) or any(_doubts(symbols))


def _doubts(symbols: list[Symbol]) -> list[bool]:
    """Effort goes first to figures, then to names and labels. Small print holds no field."""
    sure = SURE_OF_PROSE if len(symbols) > PROSE_LETTERS else SURE_OF_WORDS
    figures = set(_figures(symbols))
    return [
        symbol.text != " " and symbol.probability < (SURE_OF_FIGURES if symbol in figures else sure)
        for symbol in symbols
    ]


def with_full_contrast(pixels: np.ndarray) -> np.ndarray:
    """Dark on light, from black to white, whatever the lighting and the colour of the paper."""
    totals = np.bincount(pixels[::2, ::2].ravel()).cumsum()
    dark, middle, light = np.searchsorted(totals, totals[-1] * np.array([0.01, 0.5, 0.99])).tolist()
    gain = 255 / max(light - dark, 24)
    stretched = cv2.addWeighted(pixels, gain, pixels, 0, 255 - gain * light)
    return 255 - stretched if middle - dark < 0.5 * (light - middle) else stretched


def text_window(pixels: np.ndarray) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of the strip's own line, with a margin. The detector's margins vary and are wide."""
    (height, width), pixels = pixels.shape, with_full_contrast(pixels)
    if width < 3:
        return 0, 0, width, height
    # Rules do not count, as they have no upright edges.
    edges = cv2.threshold(cv2.absdiff(pixels[:, 2:], pixels[:, :-2]), 40, 0, cv2.THRESH_TOZERO)[1].sum(axis=1)
    peak = height // 3 + int(edges[height // 3 : 2 * height // 3 + 1].argmax())
    quiet = np.flatnonzero(edges <= 0.93 * edges.min() + 0.07 * edges[peak])
    top, bottom = int(quiet[quiet < peak].max(initial=-1)) + 1, int(quiet[quiet > peak].min(initial=height))
    if bottom - top < 0.3 * height or not len(inked := np.flatnonzero(pixels[top:bottom].min(axis=0) < 200)):
        return 0, 0, width, height
    # A lone descender adds little to its rows, but without it a g is a q.
    below = edges[bottom : bottom + (bottom - top) // 3] > edges.min() + 0.01 * edges[peak]
    bottom += int(np.cumprod(below).sum())
    above, beside = round(MARGIN_ABOVE * (bottom - top)), round(MARGIN_BESIDE * (bottom - top))
    left, right = int(inked[0]) - beside, int(inked[-1]) + 1 + beside
    return max(0, left), max(0, top - above), min(width, right), min(height, bottom + above)


def _figures(symbols: list[Symbol]) -> list[Symbol]:
    """Digits, and the signs and separators beside them."""
    digits = [index for index, symbol in enumerate(symbols) if symbol.text.isdigit()]
    return [near for index in digits for near in symbols[max(0, index - 1) : index + 2]]


def _softened(pixels: np.ndarray) -> np.ndarray:
    """The network reads dark grey on light grey a little better than black on white."""
    return cv2.convertScaleAbs(pixels, alpha=0.72, beta=55)


def _width_at(pixels: np.ndarray, height: int) -> float:
    return pixels.shape[1] * height / len(pixels)


def _strokes(pixels: np.ndarray) -> float:
    """How many a line through the middle of the text crosses, and one for the margins."""
    middle = pixels[int(0.38 * len(pixels)) : int(0.62 * len(pixels)) + 1]
    is_ink = (middle < 190) & (middle < cv2.blur(middle, (max(3, len(pixels) // 4) | 1, 1)) - 6.0)
    return np.count_nonzero(is_ink[:, 1:] & ~is_ink[:, :-1]) / len(middle) + 1


def _surprise(symbols: list[Symbol]) -> float:
    """Lowest for the reading to prefer. Dropping a character is the commoner fault, so each one earns a little."""
    if not letters_of(symbols):
        return math.inf
    return sum(-math.log(symbol.probability) - 0.15 for symbol in symbols if symbol.text != " ")
