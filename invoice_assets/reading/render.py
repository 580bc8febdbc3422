"""Drawing a page as it was read, so that its boxes fit."""

import io

import numpy as np
from PIL import Image

from invoice_assets.model.limits import Limits
from invoice_assets.model.pages import LOT_STEP, PageView
from invoice_assets.reading.attachments import files_in
from invoice_assets.reading.containers.parts import Part
from invoice_assets.reading.containers.pdfs import page_count
from invoice_assets.reading.failures import UnreadableError, check_page_count
from invoice_assets.reading.file_types import file_type
from invoice_assets.reading.images import frame_pixels, open_image, page_frames
from invoice_assets.reading.pdf.files import open_pdf
from invoice_assets.reading.pdf.objects import page_objects
from invoice_assets.reading.pdf.pixels import page_image
from invoice_assets.reading.typeset import typeset

MAX_PIXELS = 12_000_000
TYPESET = ("html", "word", "text")


def page_picture(data: bytes, view: PageView, limits: Limits, width_px: int) -> tuple[bytes, str]:
    """For a browser, with its media type. Safe to call from any thread."""
    file, index = file_at(data, view.number, limits)
    if file.kind in TYPESET:
        return typeset(file, limits)[index].svg().encode(), "image/svg+xml"
    content = io.BytesIO()
    _drawn(file.data, index, view, limits, width_px).convert("RGB").save(content, "JPEG", quality=88)
    return content.getvalue(), "image/jpeg"


def file_at(data: bytes, place: int, limits: Limits) -> tuple[Part, int]:
    """The file that has a row's `first_page`, and which of its own pages that is, from 0."""
    pages_before, place = 0, place if place > 0 else -(-place % LOT_STEP)
    for file in files_in(data, limits):
        if place <= 0 and (-place or 1) == (file.position or 1):
            return file, 0
        try:
            count = _page_count(file, limits) if place > 0 else 0
            check_page_count(pages_before + count, limits)
        except UnreadableError:
            continue  # its pages were given no numbers
        if 0 <= (index := place - pages_before - 1) < count:
            return file, index
        pages_before += count
    raise UnreadableError(f"The document has no page {place}")


def pdf_views(data: bytes, most: int, limits: Limits) -> list[PageView]:
    """The first pages of a PDF that was never read, and so has not met the limits yet."""
    views = []
    with open_pdf(data) as pdf:
        for index in range(min(most, pdf.page_count)):
            with pdf.page(index) as page:
                page_objects(page, limits)
                views.append(PageView(index + 1, *page.get_size()))
    return views


def _page_count(file: Part, limits: Limits) -> int:
    if file.aside or file.error:
        return 0
    if file.kind in TYPESET:
        return len(typeset(file, limits))
    if file.kind == "pdf":
        return page_count(file.data)
    return len(page_frames(open_image(file.data), limits)) if file.kind == "image" else 0


def _drawn(data: bytes, index: int, view: PageView, limits: Limits, width_px: int) -> Image.Image:
    """A very long page comes out narrower than `width_px`."""
    scale = min(width_px / view.width, (MAX_PIXELS / (view.width * view.height)) ** 0.5)
    size = (max(1, round(view.width * scale)), max(1, round(view.height * scale)))
    source = _file_page(data, index, limits, size[0] * size[1])
    if not view.transform:
        return source if source.size == size else source.resize(size, Image.Resampling.BILINEAR)
    to_source = np.diag([*source.size, 1]) @ np.linalg.inv(
        np.diag([scale, scale, 1]) @ np.reshape(view.transform, (3, 3))
    )
    coefficients = (to_source / to_source[2, 2]).ravel()[:8].tolist()
    return source.transform(
        size, Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BILINEAR, fillcolor="white"
    )


def _file_page(data: bytes, index: int, limits: Limits, pixels: int) -> Image.Image:
    if file_type(data) == "pdf":
        with open_pdf(data) as pdf, pdf.page(index) as page:
            return page_image(page, (pixels / (page.get_width() * page.get_height())) ** 0.5)
    image = open_image(data)
    return frame_pixels(image, page_frames(image, limits)[index], limits, "RGB", pixels)
