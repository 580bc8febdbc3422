"""Some words of a strip, to be read again without paying for the rest of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from invoice_assets.reading.ocr.recognition import Symbol

MIN_WHOLE_ASPECT = 7
"""A shorter strip is read whole: little would be saved, and the network goes by context too."""


class Excerpt(NamedTuple):
    before: list[Symbol]
    symbols: list[Symbol]
    after: list[Symbol]
    pixels: np.ndarray
    start: float = 0.0
    """This and its width are fractions of the strip's width."""
    width: float = 1.0

    def within(self, reading: list[Symbol]) -> list[Symbol]:
        """The whole strip, with this new reading of the excerpt. One that found nothing stands for no reading."""
        placed = [symbol._replace(position=self.start + symbol.position * self.width) for symbol in reading]
        return [*self.before, *placed, *self.after] if any(symbol.text != " " for symbol in placed) else []


def excerpt(symbols: list[Symbol], pixels: np.ndarray, is_wanted: Sequence[bool]) -> Excerpt:
    """From the first word that has a wanted symbol to the last."""
    wanted, width = np.flatnonzero(is_wanted), int(pixels.shape[1])
    if not len(wanted) or width < MIN_WHOLE_ASPECT * len(pixels):
        return Excerpt([], symbols, [], pixels)
    spaces = [index for index in range(1, len(symbols) - 1) if symbols[index].text == " "]
    gaps = {index: column for index in spaces if (column := _gap(pixels, symbols[index - 1], symbols[index + 1]))}
    first = max((index for index in gaps if index < wanted[0]), default=-1)
    last = min((index for index in gaps if index > wanted[-1]), default=len(symbols))
    start, end = gaps.get(first, 0), gaps.get(last, width)
    parts = symbols[: first + 1], symbols[first + 1 : last], symbols[last:]
    return Excerpt(*parts, pixels[:, start:end], start / width, (end - start) / width)


def _gap(pixels: np.ndarray, before: Symbol, after: Symbol) -> int | None:
    """The middle of the blank columns between two words. None where there are none, so that no letter is cut."""
    start, end = (round(symbol.position * pixels.shape[1]) for symbol in (before, after))
    between = pixels[len(pixels) // 8 : -len(pixels) // 8, start:end]
    ink = np.ptp(between, axis=0)
    is_blank = np.r_[False, ink <= 0.25 * ink.max(initial=0), False]
    runs = np.flatnonzero(is_blank[1:] != is_blank[:-1]).reshape(-1, 2)
    left, right = max(runs.tolist(), key=lambda run: run[1] - run[0], default=(0, 0))
    return start + (left + right) // 2 if right - left >= 0.12 * len(pixels) else None
