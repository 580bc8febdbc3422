"""Rendering a PDF page, and where its points fall on the result."""

import ctypes
from typing import TYPE_CHECKING

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

if TYPE_CHECKING:
    from PIL import Image

GLYPH_PX = 28

Window = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""


def render(page: pdfium.PdfPage, scale: float, window: Window | None = None, *, is_grey: bool = True) -> np.ndarray:
    """Grey, or RGB with a fourth byte of padding."""
    left, top, right, bottom = window or (0, 0, *(max(1, round(side * scale)) for side in page.get_size()))
    width, height = right - left, bottom - top
    pixels = np.full((height, width) if is_grey else (height, width, 4), 255, np.uint8)
    layout, flags = (raw.FPDFBitmap_Gray, 0) if is_grey else (raw.FPDFBitmap_BGRx, raw.FPDF_REVERSE_BYTE_ORDER)
    bitmap = raw.FPDFBitmap_CreateEx(width, height, layout, pixels.ctypes.data, pixels.strides[0])
    matrix, clip = raw.FS_MATRIX(scale, 0, 0, scale, -left, -top), raw.FS_RECTF(0, 0, width, height)
    raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, clip, flags)
    raw.FPDFBitmap_Destroy(bitmap)
    return pixels


def close_up(page: pdfium.PdfPage, ink: np.ndarray) -> np.ndarray:
    """One glyph's box, large enough to show its shape, with a pixel to spare all round."""
    scale = GLYPH_PX / max(ink[2] - ink[0], ink[3] - ink[1], 1.0)
    left, top, right, bottom = (round(side * scale) for side in ink.tolist())
    return render(page, scale, (left - 1, top - 1, right + 1, bottom + 1))


def page_image(page: pdfium.PdfPage, scale: float, window: Window | None = None) -> "Image.Image":
    from PIL import Image

    pixels = render(page, scale, window, is_grey=False)
    return Image.frombytes("RGB", (pixels.shape[1], pixels.shape[0]), pixels, "raw", "RGBX")


def display_matrix(page: pdfium.PdfPage) -> np.ndarray:
    """Takes PDF coordinates, as rows of (x, y, 1), to points from the top left of the page as it is displayed."""
    width, height = page.get_size()
    corners = []
    for across, down in ((0, 0), (1, 0), (0, 1)):
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDF_DeviceToPage(page, 0, 0, 1, 1, 0, across, down, x, y)
        corners.append((x.value, y.value, 1.0))
    return np.linalg.solve(corners, [(0, 0), (width, 0), (0, height)])


def transform_points(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:2] + matrix[2]


def transform_boxes(boxes: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Rows of two opposite corners, to rows of left, top, right and bottom. Exact for quarter turns."""
    first, second = transform_points(boxes[:, :2], matrix), transform_points(boxes[:, 2:], matrix)
    return np.hstack([np.minimum(first, second), np.maximum(first, second)])
