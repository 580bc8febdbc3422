"""What a page is drawn from: its text objects, and the pictures that may show more text."""

import ctypes
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from invoice_assets.model.limits import Limits
from invoice_assets.reading.failures import check_image_size

# A rectangle has 5 segments and a rounded one 17. Lettering drawn as outlines has many paths, or one of many segments.
MIN_OUTLINE_SEGMENTS = 7
MIN_CODE_SEGMENTS = 200

_ONE_GLYPH = re.compile(r"\D{1,4}|\d")

Bounds = tuple[float, float, float, float]


def by_address(function: Any, result: Any, *arguments: Any) -> Callable[..., Any]:
    """The same PDFium function with plain integers for pointers, which can be compared, stored and offset."""
    return ctypes.CFUNCTYPE(result, *arguments)(ctypes.cast(function, ctypes.c_void_p).value or 0)


_set_active = by_address(raw.FPDFPageObj_SetIsActive, ctypes.c_int, ctypes.c_void_p, ctypes.c_int)


@dataclass
class PageObjects:
    texts: list[int] = field(default_factory=list)
    """Addresses."""
    images: list[Bounds] = field(default_factory=list)
    outlines: list[tuple[Bounds, int]] = field(default_factory=list)
    """Filled shapes that are not plain boxes, each with its number of segments."""
    marks: list[tuple[Bounds, int]] = field(default_factory=list)
    """The other paths, where there are enough to draw a QR code."""
    is_any_text_painted: bool = False
    """A scanner's own text is not, and need not be looked for among the pixels."""


def page_objects(page: pdfium.PdfPage, limits: Limits) -> PageObjects:
    found = PageObjects()
    handles = (raw.FPDFPage_GetObject(page, index) for index in range(raw.FPDFPage_CountObjects(page)))
    _collect(handles, pdfium.PdfMatrix(), found, limits)
    return found


def set_shown(addresses: Iterable[int], is_shown: bool) -> None:
    for address in addresses:
        _set_active(address, is_shown)


@contextmanager
def shown(address: int) -> Iterator[None]:
    set_shown([address], True)
    yield
    set_shown([address], False)


def _collect(handles: Iterator[Any], matrix: pdfium.PdfMatrix, found: PageObjects, limits: Limits) -> None:
    marks = []
    for handle in handles:
        match raw.FPDFPageObj_GetType(handle):
            case raw.FPDF_PAGEOBJ_TEXT:
                found.texts.append(ctypes.addressof(handle.contents))
                found.is_any_text_painted = found.is_any_text_painted or _is_painted(handle)
                _drop_stand_in_text(handle)
            case raw.FPDF_PAGEOBJ_IMAGE:
                width, height = ctypes.c_uint(), ctypes.c_uint()
                raw.FPDFImageObj_GetImagePixelSize(handle, width, height)
                check_image_size(width.value, height.value, limits)
                found.images.append(_bounds(handle, matrix))
            case raw.FPDF_PAGEOBJ_PATH:
                if (segments := raw.FPDFPath_CountSegments(handle)) >= MIN_OUTLINE_SEGMENTS and _is_filled(handle):
                    found.outlines.append((_bounds(handle, matrix), segments))
                else:
                    marks.append((handle, segments))
            case raw.FPDF_PAGEOBJ_FORM:
                inner = raw.FS_MATRIX()
                raw.FPDFPageObj_GetMatrix(handle, inner)
                count = raw.FPDFFormObj_CountObjects(handle)
                children = (raw.FPDFFormObj_GetObject(handle, index) for index in range(count))
                _collect(children, pdfium.PdfMatrix.from_raw(inner).multiply(matrix), found, limits)
    if sum(segments for _, segments in marks) >= MIN_CODE_SEGMENTS:
        found.marks += [(_bounds(handle, matrix), segments) for handle, segments in marks]


def _is_painted(handle: Any) -> bool:
    return bool(raw.FPDFTextObj_GetTextRenderMode(handle) != raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _drop_stand_in_text(handle: Any) -> None:
    """PDFium reports a span's ActualText, whatever its glyphs show. It is kept only where it names one glyph."""
    for index in reversed(range(raw.FPDFPageObj_CountMarks(handle))):
        mark = raw.FPDFPageObj_GetMark(handle, index)
        if raw.FPDFPageObjMark_GetParamValueType(mark, b"ActualText") == raw.FPDF_OBJECT_STRING:
            text, length = (ctypes.c_ushort * 5)(), ctypes.c_ulong()
            raw.FPDFPageObjMark_GetParamStringValue(mark, b"ActualText", text, ctypes.sizeof(text), length)
            if not _ONE_GLYPH.fullmatch(bytes(text).decode("utf-16-le", errors="replace").rstrip("\0")):
                raw.FPDFPageObj_RemoveMark(handle, mark)


def _bounds(handle: Any, matrix: pdfium.PdfMatrix) -> Bounds:
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(handle, *sides)
    return matrix.on_rect(*(side.value for side in sides))


def _is_filled(handle: Any) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(handle, fill, stroke)
    return fill.value != raw.FPDF_FILLMODE_NONE
