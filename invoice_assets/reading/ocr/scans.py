"""Reading a whole page, or a picture on one, from its pixels."""

from collections.abc import Iterable, Iterator
from itertools import repeat

import numpy as np
from PIL import Image

from invoice_assets.model.pages import Box, Code, Line, Page, PageView
from invoice_assets.reading.codes import distinct_codes, find_codes
from invoice_assets.reading.lines import PAGE_WIDTH, in_reading_order
from invoice_assets.reading.ocr.deblurring import deblurred
from invoice_assets.reading.ocr.detection import detect
from invoice_assets.reading.ocr.first_pass import FirstPass, first_passes, total_legibility
from invoice_assets.reading.ocr.geometry import heights, moved, rectangle, scaling, shift
from invoice_assets.reading.ocr.lookalikes import with_letter_os
from invoice_assets.reading.ocr.models import models
from invoice_assets.reading.ocr.quads import mended
from invoice_assets.reading.ocr.recognition import confidence_of, legibility, letters_of
from invoice_assets.reading.ocr.sheets import PagePicture, telling_quads, upright_sheet
from invoice_assets.reading.ocr.stamps import unstamped_strip
from invoice_assets.reading.ocr.strip_lines import strip_lines
from invoice_assets.reading.ocr.strips import SURE_OF_FIGURES, Strip, best_reading, is_doubtful, read_plainly

PICTURE_PX_PER_POINT = 1.25
MIN_PICTURE_CONTRAST = 24
# Shares of a page's lines that the first pass leaves in doubt.
POOR_PAGE_SHARE, BLURRED_PAGE_SHARE = 0.2, 0.45
CUT_OFF_CONFIDENCE = 0.3
"""What is left of an amount at the edge of a photograph reads well, and is wrong."""


def read_scan(image: Image.Image, number: int) -> Page:
    grey = np.asarray(image.convert("L"))
    sheet, quads = upright_sheet(grey)
    passes = first_passes(grey, quads)
    doubtful = np.array([first.quad for first in passes if is_doubtful(first.symbols)])
    doubtful_share = len(doubtful) / max(len(passes), 8)
    if doubtful_share > BLURRED_PAGE_SHARE and (sharper := _sharper_reading(grey, doubtful, passes)):
        sheet, passes = sharper

    # On a poor page even the lines that the network is sure of are sometimes wrong.
    ceiling = 1 - 0.4 * max(0.0, doubtful_share - POOR_PAGE_SHARE)
    unit = PAGE_WIDTH / min(sheet.size)
    to_page = scaling(unit, unit) @ sheet.homography
    ceilings = [CUT_OFF_CONFIDENCE if _is_cut_off(grey, first.quad) else ceiling for first in passes]
    lines = _lines(image, passes, to_page, ceilings)
    transform = () if sheet.is_as_taken else tuple((to_page @ scaling(*image.size)).ravel().tolist())
    view = PageView(number, round(sheet.size[0] * unit, 2), round(sheet.size[1] * unit, 2), transform)
    return Page(view, in_reading_order(lines), distinct_codes(find_codes(grey, to_page)))


def read_picture(image: Image.Image, place: Box) -> tuple[list[Line], list[Code]]:
    """A logo or a pasted table, which is as upright as its page."""
    grey = np.asarray(image.convert("L"))
    if np.ptp(grey) < MIN_PICTURE_CONTRAST:
        return [], []
    to_page = _placing(image, place)
    quads = mended(detect(models().detector, grey, PICTURE_PX_PER_POINT * to_page[0, 0]))
    # An emblem or an icon is often taken for one character.
    lines = [
        line
        for line in _lines(image, first_passes(grey, quads), to_page)
        if len(line.text) > 1 or (line.text.isascii() and line.confidence >= SURE_OF_FIGURES)
    ]
    return lines, find_codes(grey, to_page)


def read_line(image: Image.Image, place: Box) -> list[Line]:
    """One whose place is known, so that it need not be looked for."""
    passes = first_passes(np.asarray(image.convert("L")), rectangle(*image.size)[None])
    return list(_lines(image, passes, _placing(image, place)))


def is_surely(text: str, glyph: np.ndarray) -> bool:
    strip = np.pad(glyph, ((len(glyph) // 5,) * 2, (len(glyph) // 2,) * 2), constant_values=np.median(glyph[[0, -1]]))
    symbols = read_plainly(models().recognizer, strip)
    return letters_of(symbols) == text and confidence_of(symbols) >= SURE_OF_FIGURES


def _placing(image: Image.Image, place: Box) -> np.ndarray:
    across, down = (place.right - place.left) / image.width, (place.bottom - place.top) / image.height
    return shift(place.left, place.top) @ scaling(across, down)


def _sharper_reading(
    grey: np.ndarray, doubtful: np.ndarray, passes: list[FirstPass]
) -> tuple[PagePicture, list[FirstPass]] | None:
    sharp = deblurred(
        grey, telling_quads(doubtful, 4), lambda strip: legibility(read_plainly(models().recognizer, strip))
    )
    if sharp is None:
        return None
    sheet, quads = upright_sheet(sharp)
    sharp_passes = first_passes(sharp, quads)
    return (sheet, sharp_passes) if total_legibility(sharp_passes) > total_legibility(passes) else None


def _lines(
    image: Image.Image, passes: list[FirstPass], to_page: np.ndarray, ceilings: Iterable[float] = repeat(1.0)
) -> Iterator[Line]:
    strips = [unstamped_strip(image, first.quad) for first in passes]
    for first, unstamped, ceiling in zip(passes, strips, ceilings, strict=False):
        strip = best_reading(models().recognizer, first.symbols, first.pixels, unstamped)
        strip = Strip(
            with_letter_os(strip.symbols, first.pixels),
            tuple(with_letter_os(other, first.pixels) for other in strip.others),
        )
        yield from strip_lines(strip, moved(first.quad, to_page), ceiling)


def _is_cut_off(grey: np.ndarray, quad: np.ndarray) -> bool:
    """Whether either end of the line is so near the edge of the picture that there may be more of it."""
    ends, slack = (quad[[0, 1]] + quad[[3, 2]]) / 2, 0.1 * heights(quad)
    return bool(((ends < slack) | (ends > np.subtract(grey.shape[::-1], slack))).any())
