"""The characters of a text layer, as arrays. A page has thousands, so nothing here loops over them in Python."""

import ctypes
import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, fields, replace
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from invoice_assets.reading.pdf.objects import by_address
from invoice_assets.reading.pdf.pixels import transform_boxes, transform_points

_INDEXED = (ctypes.c_void_p, ctypes.c_int)
_code = by_address(raw.FPDFText_GetUnicode, ctypes.c_uint, *_INDEXED)
_is_generated = by_address(raw.FPDFText_IsGenerated, ctypes.c_int, *_INDEXED)
_owner = by_address(raw.FPDFText_GetTextObject, ctypes.c_size_t, *_INDEXED)
_ink_box = by_address(raw.FPDFText_GetCharBox, ctypes.c_int, *_INDEXED, *[ctypes.c_void_p] * 4)
_cell_box = by_address(raw.FPDFText_GetLooseCharBox, ctypes.c_int, *_INDEXED, ctypes.c_void_p)
_origin = by_address(raw.FPDFText_GetCharOrigin, ctypes.c_int, *_INDEXED, *[ctypes.c_void_p] * 2)
_font = by_address(raw.FPDFTextObj_GetFont, ctypes.c_size_t, ctypes.c_void_p)
_SPACES = [0x09, 0x0A, 0x0D, 0x20, 0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000]
_UNPRINTED = [0x200B, 0x200C, 0x200D, 0x200E, 0x200F, 0x2060, 0xFEFF]
_HYPHENS = [0x02, 0xAD, 0xFFFE]  # PDFium marks a hyphen at the end of a line; a soft hyphen that is drawn is a hyphen


@dataclass(frozen=True)
class Characters:
    """One row a character, spaces left out. Positions are in points from the top left."""

    codes: np.ndarray
    follows_space: np.ndarray
    owners: np.ndarray
    """The address of the text object that draws it."""
    fonts: np.ndarray
    sizes: np.ndarray
    directions: np.ndarray
    """A unit vector along the baseline."""
    origins: np.ndarray
    ink: np.ndarray
    cells: np.ndarray
    """As wide as the character's advance."""

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray) -> "Characters":
        return Characters(*(getattr(self, field.name)[rows] for field in fields(self)))

    def transformed(self, matrix: np.ndarray) -> "Characters":
        """By a matrix that turns, mirrors and scales evenly."""
        scale = math.hypot(*matrix[0])
        return replace(
            self,
            sizes=self.sizes * scale,
            directions=self.directions @ matrix[:2] / scale,
            origins=transform_points(self.origins, matrix),
            ink=transform_boxes(self.ink, matrix),
            cells=transform_boxes(self.cells, matrix),
        )


def page_characters(page: pdfium.PdfPage) -> Characters:
    """In PDF coordinates."""
    with closing(page.get_textpage()) as text_page:
        address = ctypes.addressof(text_page.raw.contents)
        codes = _values(_code, address, list(range(text_page.count_chars())))
        follows_space = _follows_printed_space(address, codes)
        rows = np.flatnonzero(~np.isin(codes, _SPACES + _UNPRINTED))
        indexes = rows.tolist()
        owners = _values(_owner, address, indexes)
        unique_owners, first_rows, owner_rows = np.unique(owners, return_index=True, return_inverse=True)
        styles = np.array([_style(text_page, indexes[row]) for row in first_rows]).reshape(-1, 3)[owner_rows]
        return Characters(
            codes=np.where(np.isin(codes, _HYPHENS), ord("-"), codes)[rows],
            follows_space=follows_space[rows],
            owners=owners,
            fonts=np.array([_font(owner) for owner in unique_owners.tolist()], np.int64)[owner_rows],
            sizes=styles[:, 0],
            directions=styles[:, 1:],
            origins=_outputs(_origin, address, indexes, np.float64, 2, pointers=2),
            ink=_outputs(_ink_box, address, indexes, np.float64, 4, pointers=4)[:, [0, 2, 1, 3]],
            cells=_outputs(_cell_box, address, indexes, np.float32, 4, pointers=1).astype(np.float64),
        )


def _follows_printed_space(address: int, codes: np.ndarray) -> np.ndarray:
    """PDFium also makes up spaces, from the order of drawing. Gaps are judged from positions instead."""
    spaces = np.flatnonzero(np.isin(codes, _SPACES))
    follows = np.zeros(len(codes) + 1, bool)
    follows[spaces[_values(_is_generated, address, spaces.tolist()) == 0] + 1] = True
    return follows


def _values(function: Callable[..., int], address: int, indexes: list[int]) -> np.ndarray:
    return np.fromiter(map(function, repeat(address), indexes), np.int64, len(indexes))


def _outputs(
    function: Callable[..., int], address: int, indexes: list[int], dtype: Any, columns: int, pointers: int
) -> np.ndarray:
    """Has PDFium write each character's results straight into a row of the array."""
    table = np.zeros((len(indexes), columns), dtype)
    start, step = table.ctypes.data, columns * table.itemsize
    targets = [range(start + column * table.itemsize, start + table.nbytes, step) for column in range(pointers)]
    list(map(function, repeat(address), indexes, *targets))
    return table


def _style(text_page: pdfium.PdfTextPage, index: int) -> tuple[float, float, float]:
    """The size that the character is drawn at, and the direction of its baseline."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text_page.raw, index, matrix)
    font_size = raw.FPDFText_GetFontSize(text_page.raw, index)
    length = math.copysign(math.hypot(matrix.a, matrix.b) or 1.0, font_size)
    size = abs(font_size * (matrix.a * matrix.d - matrix.b * matrix.c) / length)
    return max(size, 0.01), matrix.a / length, matrix.b / length
