"""Telling the letter O from a zero, which the network does by context: it reads PO4500 as P04500."""

import cv2
import numpy as np

from invoice_assets.reading.ocr.recognition import Symbol
from invoice_assets.reading.ocr.strips import with_full_contrast

MIN_O_WIDTH_IN_DIGITS = 1.22
MIN_O_ASPECT, MAX_O_ASPECT = 0.8, 1.1


def with_letter_os(symbols: list[Symbol], pixels: np.ndarray) -> list[Symbol]:
    """A zero beside a capital is an O if it is round and clearly wider than the strip's other digits."""
    suspects = [
        index
        for index, symbol in enumerate(symbols)
        if symbol.text == "0" and any(near.text.isupper() for near in symbols[max(0, index - 1) : index + 2])
    ]
    digits = [index for index, symbol in enumerate(symbols) if symbol.text in "023456789" and index not in suspects]
    if not suspects or len(digits) < 2:
        return symbols
    widths, heights = _glyph_sizes(pixels, [symbol.position for symbol in symbols])
    is_round = (widths > MIN_O_ASPECT * heights) & (widths < MAX_O_ASPECT * heights)
    is_o = is_round & (widths > MIN_O_WIDTH_IN_DIGITS * np.median(widths[digits]))
    return [
        symbol._replace(text="O", rival=None) if index in suspects and is_o[index] else symbol
        for index, symbol in enumerate(symbols)
    ]


def _glyph_sizes(pixels: np.ndarray, positions: list[float]) -> tuple[np.ndarray, np.ndarray]:
    """Of the blot of ink nearest each position."""
    stats = cv2.connectedComponentsWithStats((with_full_contrast(pixels) < 128).astype(np.uint8))[2]
    lefts, _, widths, heights, _ = (stats[1:] if len(stats) > 1 else stats).T
    nearest = np.abs(lefts + widths / 2 - np.multiply(positions, pixels.shape[1])[:, None]).argmin(axis=1)
    return widths[nearest], heights[nearest]
