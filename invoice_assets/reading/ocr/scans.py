"""Reading a whole page, or a picture on one, from its pixels."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from invoice_assets.model.pages import Box, Line, Page, PageView
from invoice_assets.reading.lines import PAGE_WIDTH, in_reading_order
from invoice_assets.reading.ocr.deblurring import deblurred
from invoice_assets.reading.ocr.detection import detect
from invoice_assets.reading.ocr.geometry import heights, moved, scaling, shift, strip_of, widths
from invoice_assets.reading.ocr.models import models
from invoice_assets.reading.ocr.quads import mended, part_of
from invoice_assets.reading.ocr.recognition import Symbol, legibility
from invoice_assets.reading.ocr.sheets import telling_quads, upright_sheet
from invoice_assets.reading.ocr.strip_lines import strip_lines
from invoice_assets.reading.ocr.strips import (
    best_reading,
    is_doubtful,
    read_fast,
    read_plainly,
    text_window,
    with_full_contrast,
)

PICTURE_PX_PER_POINT = 1.25
MIN_PICTURE_CONTRAST = 24
MAX_DOUBTFUL_SHARE = 0.45
"""With more of its lines in doubt than this, a page may be blurred."""
MIN_STAMP_COLOUR = 50


class _FirstPass(NamedTuple):
    quad: np.ndarray
    pixels: np.ndarray
    symbols: list[Symbol]


def read_scan(image: Image.Image, number: int) -> Page:
    grey = np.asarray(image.convert("L"))
    sheet, quads = upright_sheet(grey)
    passes = _first_passes(grey, quads)
    if (sharp := _sharpened(grey, passes)) is not None:
        sharp_sheet, quads = upright_sheet(sharp)
        sharp_passes = _first_passes(sharp, quads)
        if _legibility(sharp_passes) > _legibility(passes):
            sheet, passes = sharp_sheet, sharp_passes
    unit = PAGE_WIDTH / min(sheet.size)
    to_page = scaling(unit, unit) @ sheet.homography
    transform = () if sheet.is_as_taken else tuple((to_page @ scaling(*image.size)).ravel().tolist())
    view = PageView(number, round(sheet.size[0] * unit, 2), round(sheet.size[1] * unit, 2), transform)
    lines = (line for first in passes for line in _lines(image, first, to_page, _is_cut_off(grey, first.quad)))
    return Page(view, in_reading_order(lines))


def read_picture(image: Image.Image, place: Box) -> list[Line]:
    """A logo or a pasted table, which is as upright as its page."""
    grey = np.asarray(image.convert("L"))
    if np.ptp(grey) < MIN_PICTURE_CONTRAST:
        return []
    across, down = (place.right - place.left) / image.width, (place.bottom - place.top) / image.height
    quads = mended(detect(models().detector, grey, PICTURE_PX_PER_POINT * across))
    to_page = shift(place.left, place.top) @ scaling(across, down)
    return [line for first in _first_passes(grey, quads) for line in _lines(image, first, to_page, is_cut_off=False)]


def _first_passes(grey: np.ndarray, quads: np.ndarray) -> list[_FirstPass]:
    line_height = np.median(heights(quads)) if len(quads) else 0
    passes = []
    for quad in quads:
        # A lone digit is taller than wide too, but it is no taller than a line.
        if heights(quad) > max(2 * widths(quad), 2 * line_height):
            passes += max(_ways_to_read_tall(grey, quad), key=_legibility)
        else:
            passes.append(_first_pass(grey, quad))
    return passes


def _first_pass(grey: np.ndarray, quad: np.ndarray) -> _FirstPass:
    pixels = strip_of(grey, quad)
    left, top, right, bottom = window = text_window(pixels)
    text = pixels[top:bottom, left:right]
    return _FirstPass(
        part_of(quad, np.divide(window, pixels.shape[::-1] * 2)), text, read_fast(models().recognizer, text)
    )


def _ways_to_read_tall(grey: np.ndarray, quad: np.ndarray) -> Iterator[list[_FirstPass]]:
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


def _judge(pixels: np.ndarray) -> float:
    return legibility(read_plainly(models().recognizer, pixels))


def _legibility(passes: list[_FirstPass]) -> float:
    return sum(legibility(first.symbols) for first in passes)


def _sharpened(grey: np.ndarray, passes: list[_FirstPass]) -> np.ndarray | None:
    doubtful = np.array([first.quad for first in passes if is_doubtful(first.symbols)])
    if len(doubtful) <= MAX_DOUBTFUL_SHARE * max(len(passes), 8):
        return None
    return deblurred(grey, telling_quads(doubtful, 5), _judge)


def _lines(image: Image.Image, first: _FirstPass, to_page: np.ndarray, is_cut_off: bool) -> Iterator[Line]:
    strip = best_reading(models().recognizer, first.symbols, first.pixels, partial(_without_colour, image, first.quad))
    return strip_lines(strip, moved(first.quad, to_page), is_cut_off)


def _without_colour(image: Image.Image, quad: np.ndarray) -> np.ndarray | None:
    """The strip with a stamp's or a pen's ink taken out, if black print lies under some."""
    (left, top), (right, bottom) = np.floor(quad.min(axis=0)), np.ceil(quad.max(axis=0))
    pixels = strip_of(np.asarray(image.crop((left, top, right, bottom))), quad - (left, top))
    brightest = pixels.max(axis=2)
    is_coloured = brightest - pixels.min(axis=2) > MIN_STAMP_COLOUR
    has_black_print = np.mean(~is_coloured & (brightest < 0.5 * brightest.max())) > 0.02
    return brightest if has_black_print and is_coloured.mean() > 0.01 else None


def _is_cut_off(grey: np.ndarray, quad: np.ndarray) -> bool:
    """Whether either end of the line is so near the edge of the picture that there may be more of it."""
    ends, slack = (quad[[0, 1]] + quad[[3, 2]]) / 2, 0.1 * heights(quad)
    return bool(((ends < slack) | (ends > np.subtract(grey.shape[::-1], slack))).any())
