"""Reading one PDF page: its text layer where that is sound, and OCR for the rest."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pypdfium2 as pdfium

from invoice_assets.model.limits import ReadOptions
from invoice_assets.model.pages import Box, Line, Page, PageView
from invoice_assets.reading.lines import PAGE_WIDTH, in_reading_order
from invoice_assets.reading.pdf.characters import Characters, page_characters
from invoice_assets.reading.pdf.digits import has_false_digit
from invoice_assets.reading.pdf.files import Pdf
from invoice_assets.reading.pdf.objects import PageObjects, page_objects, set_shown
from invoice_assets.reading.pdf.pictures import picture_regions
from invoice_assets.reading.pdf.pixels import display_matrix, page_image, transform_boxes
from invoice_assets.reading.pdf.plausibility import is_plausible, is_unmapped
from invoice_assets.reading.pdf.text_lines import text_lines
from invoice_assets.reading.pdf.visibility import visible_characters

if TYPE_CHECKING:
    from PIL import Image

# Pixels for a page of about A4; any other size is scaled to as many.
VISIBILITY_PIXELS = 800_000
OCR_PIXELS = 3_900_000
MIN_LEGIBLE_SIZE = 2.5
MAX_CHARACTERS_ON_SCAN = 200


def page_job(pdf: Pdf, index: int, number: int, options: ReadOptions) -> Callable[[], Page]:
    """Does all the work that needs PDFium, and returns the rest."""
    with pdf.page(index) as page:
        objects = page_objects(page, options.limits)
        if options.ocr == "auto" and objects.texts and (job := _text_layer_job(page, objects, number)):
            return job
        set_shown(objects.texts, True)
        from invoice_assets.reading.ocr.scans import read_scan

        return partial(read_scan, page_image(page, _scale(page, OCR_PIXELS)), number)


def _scale(page: pdfium.PdfPage, pixels: int) -> float:
    width, height = page.get_size()
    return min(math.sqrt(pixels / (width * height)), 20_000 / max(width, height))


def _text_layer_job(page: pdfium.PdfPage, objects: PageObjects, number: int) -> Callable[[], Page] | None:
    """None if the page must be read from its pixels."""
    matrix, size = display_matrix(page), page.get_size()
    characters = page_characters(page).transformed(matrix)
    is_visible = visible_characters(page, characters, objects.texts, _scale(page, VISIBILITY_PIXELS))
    if is_visible is None or not is_visible.any():
        return None
    regions = picture_regions(objects, matrix, size)
    is_mostly_picture = any(np.prod(region[2:] - region[:2]) > 0.5 * size[0] * size[1] for region in regions)
    if is_mostly_picture and is_visible.sum() < MAX_CHARACTERS_ON_SCAN:
        return None  # a scan, with a fax header or an archive's stamp typed on it

    turns = _quarter_turns(characters[is_visible])
    upright, view = _upright_view(turns, size, number)
    if has_false_digit(page, characters[is_visible], turns):
        return None
    characters = characters[is_visible].transformed(upright)
    characters = characters[
        np.maximum(characters.sizes, characters.ink[:, 3] - characters.ink[:, 1]) >= MIN_LEGIBLE_SIZE
    ]
    if not is_plausible(characters):
        return None
    scale = _scale(page, OCR_PIXELS)
    pictures = [_picture(page, region, scale, turns, upright) for region in regions]
    return partial(_with_pictures, view, text_lines(characters[~is_unmapped(characters.codes)]), pictures)


def _quarter_turns(characters: Characters) -> int:
    """How many times the page must be turned anticlockwise for most of its text to run left to right."""
    angles = np.arctan2(characters.directions[:, 1], characters.directions[:, 0])
    return int(np.bincount(np.rint(angles / (np.pi / 2)).astype(int) % 4).argmax())


def _upright_view(turns: int, size: tuple[float, float], number: int) -> tuple[np.ndarray, PageView]:
    """The matrix from the displayed page to the upright one, in points unless the page is far from paper size."""
    width, height = size
    matrix = np.eye(3)
    for _ in range(turns):
        matrix = matrix @ np.array([[0, -1, 0], [1, 0, 0], [0, width, 1]])
        width, height = height, width
    unit = 1.0 if 140 <= min(size) <= 900 else PAGE_WIDTH / min(size)
    matrix[:, :2] *= unit
    transform = tuple((np.diag([*size, 1]) @ matrix).T.ravel().tolist()) if turns else ()
    return matrix[:, :2], PageView(number, round(width * unit, 2), round(height * unit, 2), transform)


def _picture(
    page: pdfium.PdfPage, region: np.ndarray, scale: float, turns: int, upright: np.ndarray
) -> tuple["Image.Image", Box]:
    """The page's text is hidden by now, so OCR reads nothing twice."""
    left, top, right, bottom = np.rint(region * scale).astype(int).tolist()
    image = page_image(page, scale, (left, top, max(right, left + 1), max(bottom, top + 1)))
    return image.rotate(90 * turns, expand=True), Box(*transform_boxes(region[None], upright)[0].tolist())


def _with_pictures(view: PageView, lines: list[Line], pictures: list[tuple["Image.Image", Box]]) -> Page:
    for image, place in pictures:
        from invoice_assets.reading.ocr.scans import read_picture

        lines = [*lines, *read_picture(image, place)]
    return Page(view, in_reading_order(lines))
