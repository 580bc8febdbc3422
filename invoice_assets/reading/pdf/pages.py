"""Reading one PDF page: its text layer where that is sound, and OCR for the rest."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pypdfium2 as pdfium

from invoice_assets.model.limits import ReadOptions
from invoice_assets.model.pages import Box, Code, Line, Page, PageView
from invoice_assets.reading.codes import distinct_codes, find_codes
from invoice_assets.reading.lines import PAGE_WIDTH, in_reading_order
from invoice_assets.reading.pdf.characters import Characters, page_characters
from invoice_assets.reading.pdf.digits import has_false_digit
from invoice_assets.reading.pdf.files import Pdf
from invoice_assets.reading.pdf.objects import PageObjects, page_objects, set_shown
from invoice_assets.reading.pdf.pictures import code_regions, picture_regions
from invoice_assets.reading.pdf.pixels import Window, display_matrix, page_image, render, transform_boxes
from invoice_assets.reading.pdf.plausibility import implausible_characters, is_unmapped
from invoice_assets.reading.pdf.text_lines import LEVEL, text_lines
from invoice_assets.reading.pdf.visibility import visible_characters

if TYPE_CHECKING:
    from PIL import Image

# Pixels for a page of about A4; any other size is scaled to as many.
VISIBILITY_PIXELS = 800_000
OCR_PIXELS = 3_900_000
MIN_LEGIBLE_SIZE = 2.5
CODE_PIXELS = 400_000
QUIET_ZONE = 0.2
MAX_CHARACTERS_ON_SCAN = 200
LINE_MARGINS = np.array([-2, -1, 2, 1])
UNKNOWN = "\ufffd"

Picture = tuple["Image.Image", Box]


def page_job(pdf: Pdf, index: int, number: int, options: ReadOptions) -> Callable[[], Page]:
    """Does all the work that needs PDFium, and returns the rest."""
    with pdf.page(index) as page:
        objects = page_objects(page, options.limits)
        has_text = options.ocr == "auto" and objects.is_any_text_painted
        if has_text and (job := _text_layer_job(pdf, page, objects, number)):
            return job
        set_shown(objects.texts, True)
        from invoice_assets.reading.ocr.scans import read_scan

        return partial(read_scan, page_image(page, _scale(page, OCR_PIXELS)), number)


def _scale(page: pdfium.PdfPage, pixels: int) -> float:
    width, height = page.get_size()
    return min(math.sqrt(pixels / (width * height)), 20_000 / max(width, height))


def _text_layer_job(pdf: Pdf, page: pdfium.PdfPage, objects: PageObjects, number: int) -> Callable[[], Page] | None:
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
    lines = _marked_lines(characters)
    if lines is None:
        return None
    scale = _scale(page, OCR_PIXELS)
    squares = code_regions(objects, matrix, size)
    codes = [code for square in squares for code in _codes_in(page, square, scale, upright)]
    pictures = [_picture(page, region, scale, turns, upright) for region in regions]
    pictures = [(image, place) for image, place in pictures if not any(_fills(code.box, place) for code in codes)]
    set_shown(objects.texts, True)
    to_displayed = np.linalg.inv(np.c_[upright, (0, 0, 1)])[:, :2]
    boxes = np.reshape([line.box for line in lines if UNKNOWN in line.text], (-1, 4)) + LINE_MARGINS
    strips = [_picture(page, region, scale, turns, upright) for region in transform_boxes(boxes, to_displayed)]
    known = Page(view, tuple(line for line in lines if UNKNOWN not in line.text), tuple(codes))
    return partial(_with_pictures, pdf, known, pictures, strips)


def _marked_lines(characters: Characters) -> list[Line] | None:
    """UNKNOWN stands for each character that is not what it claims to be. None if OCR had better read them all."""
    is_false = implausible_characters(characters)
    if is_false is None or 2 * is_false.sum() > len(characters) or (characters.directions[is_false, 0] <= LEVEL).any():
        return None
    sizes = np.maximum(characters.sizes, is_false * (characters.ink[:, 3] - characters.ink[:, 1]))
    marked = replace(characters, codes=np.where(is_false, ord(UNKNOWN), characters.codes), sizes=sizes)
    return text_lines(marked[is_false | ~is_unmapped(characters.codes)])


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


def _window(region: np.ndarray, scale: float) -> Window:
    left, top, right, bottom = np.rint(region * scale).astype(int).tolist()
    return left, top, max(right, left + 1), max(bottom, top + 1)


def _codes_in(page: pdfium.PdfPage, region: np.ndarray, least_scale: float, upright: np.ndarray) -> list[Code]:
    """A signed code may have two modules to the point, which is finer than any type."""
    scale = max(least_scale, math.sqrt(CODE_PIXELS / np.prod(region[2:] - region[:2])))
    window = _window(region, scale)
    to_displayed = np.array([[1, 0, 0], [0, 1, 0], [*window[:2], scale]]) / scale
    return find_codes(render(page, scale, window), (to_displayed @ np.c_[upright, (0, 0, 1)]).T)


def _fills(code: Box, place: Box) -> bool:
    """But for its quiet zone, which is too narrow for words."""
    return bool(np.abs(np.subtract(code, place)).max() < QUIET_ZONE * (code.right - code.left))


def _picture(page: pdfium.PdfPage, region: np.ndarray, scale: float, turns: int, upright: np.ndarray) -> Picture:
    image = page_image(page, scale, _window(region, scale))
    return image.rotate(90 * turns, expand=True), Box(*transform_boxes(region[None], upright)[0].tolist())


def _with_pictures(pdf: Pdf, page: Page, pictures: list[Picture], strips: list[Picture]) -> Page:
    """`pictures` were drawn without the page's text, so nothing is read twice. `strips` show its untrusted lines."""
    lines, codes = list(page.lines), list(page.codes)
    if pictures or strips:
        from invoice_assets.reading.ocr.scans import read_line, read_picture

        for image, place in pictures:
            key = (hashlib.sha256(image.tobytes()).digest(), place)
            shown, coded = pdf.pictures_read[key] = pdf.pictures_read.get(key) or read_picture(image, place)
            lines, codes = lines + shown, codes + coded
        lines += [line for strip in strips for line in read_line(*strip)]
    return Page(page.view, in_reading_order(lines), distinct_codes(codes))
