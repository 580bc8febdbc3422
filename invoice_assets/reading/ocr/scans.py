"""Reading a whole page, or a picture on one, from its pixels."""

import math
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from invoice_assets.model.pages import Box, Line, Page, PageView
from invoice_assets.reading.lines import PAGE_WIDTH, in_reading_order
from invoice_assets.reading.ocr.detection import detect, shrunk
from invoice_assets.reading.ocr.geometry import (
    angles,
    heights,
    moved,
    rectangle,
    scaling,
    shift,
    strip_of,
    warped,
    widths,
)
from invoice_assets.reading.ocr.models import models
from invoice_assets.reading.ocr.straightening import flattening, is_sideways, levelling, quarter_turns, sheet_corners
from invoice_assets.reading.ocr.strip_lines import strip_lines
from invoice_assets.reading.ocr.strips import read_fast, read_strip

DETECTION_PIXELS = 750_000
PICTURE_PX_PER_POINT = 1.25
MIN_LINE_HEIGHT_PX = 10.0
GOOD_LINE_HEIGHT_PX = 14.0
MAX_DETECTION_PIXELS = 2_200_000
MAX_UNCORRECTED_TILT = np.radians(3)


@dataclass(frozen=True)
class _Sheet:
    """A photograph or scan, and the upright page that it is taken to show."""

    grey: np.ndarray
    homography: np.ndarray
    """From its pixels to the page, at about the same scale."""
    size: tuple[float, float]

    def then(self, homography: np.ndarray) -> "_Sheet":
        """The page grows to hold all four of its corners."""
        corners = moved(rectangle(*self.size), homography)
        low, high = corners.min(axis=0), corners.max(axis=0)
        return replace(self, homography=shift(*-low) @ homography @ self.homography, size=tuple((high - low).tolist()))

    @property
    def is_as_taken(self) -> bool:
        return bool(np.allclose(self.homography, np.eye(3)))

    def find_text(self, scale: float) -> np.ndarray:
        """Quads in the pixels of `grey`."""
        if self.is_as_taken:
            return detect(models().detector, self.grey, scale)
        height, width = self.grey.shape
        shrink = min(1.0, 1.25 * scale)
        small = shrunk(self.grey, (max(1, round(width * shrink)), max(1, round(height * shrink))))
        to_view = scaling(scale, scale) @ self.homography
        size = (max(1, round(self.size[0] * scale)), max(1, round(self.size[1] * scale)))
        view = warped(small, to_view @ scaling(width / small.shape[1], height / small.shape[0]), size)
        return moved(detect(models().detector, view, 1.0), np.linalg.inv(to_view))

    def on_page(self, quads: np.ndarray) -> np.ndarray:
        return moved(quads, self.homography)


def read_scan(image: Image.Image, number: int) -> Page:
    grey = np.asarray(image.convert("L"))
    corners = sheet_corners(grey)
    sheet = _Sheet(grey, np.eye(3), image.size) if corners is None else _Sheet(grey, *flattening(corners))
    sheet, quads = _upright(sheet)
    unit = PAGE_WIDTH / min(sheet.size)
    to_page = scaling(unit, unit) @ sheet.homography
    transform = () if sheet.is_as_taken else tuple((to_page @ scaling(*image.size)).ravel().tolist())
    view = PageView(number, round(sheet.size[0] * unit, 2), round(sheet.size[1] * unit, 2), transform)
    return Page(view, in_reading_order(_lines(grey, quads, to_page)))


def read_picture(image: Image.Image, place: Box) -> list[Line]:
    """A logo or a pasted table, which is as upright as its page."""
    grey = np.asarray(image.convert("L"))
    if np.ptp(grey) < 24:
        return []
    across, down = (place.right - place.left) / image.width, (place.bottom - place.top) / image.height
    quads = detect(models().detector, grey, PICTURE_PX_PER_POINT * across)
    return _lines(grey, quads, shift(place.left, place.top) @ scaling(across, down))


def _upright(sheet: _Sheet) -> tuple[_Sheet, np.ndarray]:
    scale = min(math.sqrt(DETECTION_PIXELS / math.prod(sheet.size)), 2.0)
    quads = sheet.find_text(scale)
    if not len(quads):
        return sheet, quads
    turns = 1 if is_sideways(sheet.on_page(quads)) else 0
    if _is_upside_down(sheet.grey, np.roll(quads, turns, axis=1)):
        turns += 2
    sheet, quads = sheet.then(quarter_turns(turns)), np.roll(quads, turns, axis=1)
    tilt = abs(np.median(angles(sheet.on_page(quads))))
    sheet = sheet.then(levelling(sheet.on_page(quads)))

    line_height = float(np.median(heights(sheet.on_page(quads))))
    is_small = line_height * scale < MIN_LINE_HEIGHT_PX
    if is_small:
        scale = min(GOOD_LINE_HEIGHT_PX / line_height, math.sqrt(MAX_DETECTION_PIXELS / math.prod(sheet.size)))
    if is_small or turns % 2 or tilt > MAX_UNCORRECTED_TILT:
        quads = sheet.find_text(scale)
    return sheet, quads


def _is_upside_down(grey: np.ndarray, quads: np.ndarray) -> bool:
    """Reads a few lines both ways up."""
    aspects = widths(quads) / heights(quads)
    lead = 0.0
    for index in np.argsort(np.abs(aspects - 7))[:6]:
        strip = strip_of(grey, quads[index])
        upright, inverted = (_legibility(pixels) for pixels in (strip, np.ascontiguousarray(strip[::-1, ::-1])))
        lead += upright - inverted
        if abs(lead) > 12:
            break
    return lead < 0


def _legibility(strip: np.ndarray) -> float:
    return sum(symbol.probability**4 for symbol in read_fast(models(), strip) if symbol.text.isalnum())


def _lines(grey: np.ndarray, quads: np.ndarray, to_page: np.ndarray) -> list[Line]:
    return [
        line for quad in quads for line in strip_lines(read_strip(models(), strip_of(grey, quad)), moved(quad, to_page))
    ]
