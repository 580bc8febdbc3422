"""Reading a strip of a page: a fast pass, and a careful one where that leaves doubt."""

from dataclasses import dataclass

import cv2
import numpy as np

from invoice_assets.reading.ocr.models import Models
from invoice_assets.reading.ocr.recognition import Symbol, confidence_of, text_of

SURE = 0.9
SURE_OF_PROSE = 0.5
FAST_STRETCH = 1.15


@dataclass(frozen=True)
class Strip:
    symbols: list[Symbol]
    others: tuple[list[Symbol], ...] = ()
    """Further readings, from other passes."""


def read_fast(models: Models, pixels: np.ndarray) -> list[Symbol]:
    return models.fast.read(with_full_contrast(pixels), FAST_STRETCH)


def read_strip(models: Models, pixels: np.ndarray) -> Strip:
    first = read_fast(models, pixels)
    if not _is_doubtful(first):
        return Strip(first)
    second = models.careful.read(with_full_contrast(pixels))
    return Strip(second, (first,))


def with_full_contrast(pixels: np.ndarray) -> np.ndarray:
    """Dark on light, from black to white, whatever the lighting and the colour of the paper."""
    dark, middle, light = np.percentile(pixels[::2, ::2], (1, 50, 99))
    gain = 255 / max(light - dark, 24)
    stretched = cv2.addWeighted(pixels, gain, pixels, 0, 255 - gain * light)
    return 255 - stretched if middle - dark < 0.5 * (light - middle) else stretched


def _is_doubtful(symbols: list[Symbol]) -> bool:
    has_digits = any(letter.isdigit() for letter in text_of(symbols))
    return confidence_of(symbols) < (SURE if has_digits else SURE_OF_PROSE)
