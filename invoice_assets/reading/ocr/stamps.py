"""Taking a stamp's or a pen's ink off the black print that lies under it."""

import cv2
import numpy as np
from PIL import Image

from invoice_assets.reading.ocr.geometry import strip_of

MIN_STAMP_COLOUR = 50
MIN_HUE_AGREEMENT = 0.4


def unstamped_strip(image: Image.Image, quad: np.ndarray) -> np.ndarray | None:
    """None if the quad has no such print."""
    (left, top), (right, bottom) = np.floor(quad.min(axis=0)), np.ceil(quad.max(axis=0))
    pixels = np.asarray(image.crop((left, top, right, bottom)))
    red, green, blue = cv2.split(pixels)
    brightest = np.maximum(np.maximum(red, green), blue)
    is_coloured = brightest - np.minimum(np.minimum(red, green), blue) > MIN_STAMP_COLOUR
    if not 0.02 < np.count_nonzero(is_coloured) / is_coloured.size < 0.8 or not _is_one_hue(pixels[is_coloured]):
        return None
    has_black = (~is_coloured & (brightest < 0.35 * brightest.max())).sum(axis=0) >= 0.1 * len(brightest)
    is_overprinted = has_black.mean() > 0.1 and is_coloured[:, has_black].any(axis=0).mean() > 0.25
    return strip_of(brightest, quad - (left, top)) if is_overprinted else None


def _is_one_hue(colours: np.ndarray) -> bool:
    """Black type in a screenshot has an orange fringe on one side and a blue one on the other, which cancel out."""
    tints = colours - colours.mean(axis=1, keepdims=True)
    return bool(np.linalg.norm(tints.mean(axis=0)) > MIN_HUE_AGREEMENT * np.linalg.norm(tints, axis=1).mean())
