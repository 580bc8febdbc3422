"""Whether each digit of a text layer is the digit that its glyph shows.

A font map that swaps digits leaves every word plausible and every amount wrong. Each glyph is drawn once and compared
with the digits of PDFium's built-in fonts, which needs no model and takes a few milliseconds a page. One that is
more like another digit may only be of an unusual font, so OCR has the last word on it.
"""

import ctypes
from contextlib import closing
from functools import cache

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from invoice_assets.reading.pdf.characters import Characters, page_characters
from invoice_assets.reading.pdf.objects import shown
from invoice_assets.reading.pdf.pixels import close_up, display_matrix

REFERENCE_FONTS = (b"Helvetica", b"Helvetica-Bold", b"Times-Roman", b"Times-Bold", b"Courier", b"Courier-Bold")
MAX_GLYPHS = 200
# Correlations of shapes. A glyph that is like no digit is given the benefit of the doubt: fonts vary.
MIN_LIKENESS = 0.7
MIN_LEAD = 0.17
_ROWS, _COLUMNS = 14, 10


def has_false_digit(page: pdfium.PdfPage, characters: Characters, turns: int) -> bool:
    """The characters are on the displayed page, whose text is hidden; `turns` makes them upright."""
    along = (np.cos(turns * np.pi / 2), np.sin(turns * np.pi / 2))
    digits = characters[
        (characters.codes >= ord("0")) & (characters.codes <= ord("9")) & (characters.directions @ along > 0.999)
    ]
    # Two glyphs may claim the same digit; their sizes tell them apart.
    extents = np.rint(200 * (digits.ink[:, 2:] - digits.ink[:, :2]) / digits.sizes[:, None])
    rows = np.unique(np.c_[digits.fonts, digits.codes, extents], axis=0, return_index=True)[1]
    for row in rows[:MAX_GLYPHS]:
        with shown(int(digits.owners[row])):
            glyph = np.rot90(close_up(page, digits.ink[row]), turns)
        digit, likeness = chr(digits.codes[row]), (_references() @ _shape(glyph)).max(axis=0)
        if likeness.max() > max(MIN_LIKENESS, likeness[int(digit)] + MIN_LEAD):
            from invoice_assets.reading.ocr.scans import is_surely

            if not is_surely(digit, glyph):
                return True
    return False


def _shape(pixels: np.ndarray) -> np.ndarray:
    """The ink on a coarse grid, as a unit vector. It is softened so that the weight of the font matters little."""
    ink = np.abs(pixels - np.median(pixels[[0, -1]])).astype(np.float32)
    rows, columns = np.nonzero(ink > ink.max() / 2)
    if not len(rows):
        return np.zeros(_ROWS * _COLUMNS, np.float32)
    ink = ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    grid = _softening(len(ink), _ROWS, len(ink)) @ ink @ _softening(ink.shape[1], _COLUMNS, len(ink) // 2).T
    centred = (grid - grid.mean()).ravel()
    return np.asarray(centred / (np.linalg.norm(centred) or 1))


@cache
def _softening(pixels: int, cells: int, least_span: int) -> np.ndarray:
    """A narrow glyph is centred on the grid, not stretched across it."""
    middles = pixels / 2 + ((np.arange(cells) + 0.5) / cells - 0.5) * (span := max(pixels, least_span))
    return np.exp(-(((np.arange(pixels) + 0.5 - middles[:, None]) * cells / span) ** 2) / 1.3).astype(np.float32)


@cache
def _references() -> np.ndarray:
    """A shape for each font and digit."""
    with closing(pdfium.PdfDocument.new()) as document, closing(document.new_page(300, 300)) as page:
        text = ctypes.create_string_buffer("0 1 2 3 4 5 6 7 8 9\0".encode("utf-16-le"))
        for row, font in enumerate(REFERENCE_FONTS):
            line = raw.FPDFPageObj_NewTextObj(document, font, 20)
            raw.FPDFText_SetText(line, ctypes.cast(text, raw.FPDF_WIDESTRING))
            raw.FPDFPageObj_Transform(line, 1, 0, 0, 1, 10, 260 - 40 * row)
            raw.FPDFPage_InsertObject(page, line)
        characters = page_characters(page).transformed(display_matrix(page))
        shapes = [_shape(close_up(page, ink)) for ink in characters.ink]
    return np.reshape(shapes, (len(REFERENCE_FONTS), 10, -1))
