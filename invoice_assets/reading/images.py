"""Image files as pages: upright by their EXIF tag, opaque, and no larger than is useful."""

import io
import math
from importlib.util import find_spec

from PIL import Image, ImageOps

from invoice_assets.model.limits import Limits
from invoice_assets.reading.failures import UnreadableError, check_image_size, check_page_count, damage_reported

FORMATS = ["PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP"]
MIN_SIDE_PX = 16
MAX_ASPECT = 40
BAND_ROWS = 128
_TIFF_SUBFILE_TYPE = 254

Image.MAX_IMAGE_PIXELS = None  # limits.image_megapixels is checked instead, before any pixel is decoded


def open_image(data: bytes) -> Image.Image:
    formats = [_heif_format()] if data[4:8] == b"ftyp" else FORMATS
    with damage_reported("image"):
        return Image.open(io.BytesIO(data), formats=formats)


def _heif_format() -> str:
    if not find_spec("pi_heif"):
        raise UnreadableError('The file is a HEIC photo. To read it, install "invoice-assets[heic]"')
    import pi_heif

    pi_heif.register_heif_opener()
    return "HEIF"


def page_frames(image: Image.Image, limits: Limits) -> list[int]:
    """Only a TIFF has pages. The further frames of other formats are previews, depth maps or animation."""
    if image.format != "TIFF":
        return [0]
    frames = []
    with damage_reported("image"):
        for frame in range(2 * limits.pages + 2):
            try:
                image.seek(frame)
            except EOFError:
                break
            is_thumbnail = image.getexif().get(_TIFF_SUBFILE_TYPE, 0) & 1
            if frame == 0 or not is_thumbnail:
                frames.append(frame)
    check_page_count(len(frames), limits)
    return frames


def frame_pixels(image: Image.Image, frame: int, limits: Limits, mode: str, max_pixels: float) -> Image.Image:
    """`mode` is L or RGB. The result has under four times `max_pixels`, as shrinking by whole factors is cheap."""
    with damage_reported("image"):
        if image.format == "TIFF":
            image.seek(frame)
        _check_shape(*image.size, limits)
        shrink = max(1.0, math.sqrt(image.width * image.height / max_pixels))
        image.draft(mode, (int(image.width / shrink), int(image.height / shrink)))
        image.load()
        page = _reduced(image, mode, max(1, int(math.sqrt(image.width * image.height / max_pixels))))
        page = _with_square_pixels(page, image.info.get("dpi"))
        ImageOps.exif_transpose(page, in_place=True)
        return page


def _check_shape(width: int, height: int, limits: Limits) -> None:
    check_image_size(width, height, limits)
    if min(width, height) < MIN_SIDE_PX or max(width, height) > MAX_ASPECT * min(width, height):
        raise UnreadableError(f"The image is {width:,} by {height:,} pixels: too small or too narrow to be a page")


def _reduced(image: Image.Image, mode: str, factor: int) -> Image.Image:
    """Band by band, so that a huge image is never copied whole."""
    if factor == 1 and not image.has_transparency_data:
        return _opaque(image, mode)
    page = Image.new(mode, (math.ceil(image.width / factor), math.ceil(image.height / factor)))
    for top in range(0, page.height, BAND_ROWS):
        band = image.crop((0, top * factor, image.width, min((top + BAND_ROWS) * factor, image.height)))
        page.paste(_opaque(band, mode).reduce(factor), (0, top))
    page.info["exif"] = image.info.get("exif", b"")
    return page


def _opaque(image: Image.Image, mode: str) -> Image.Image:
    if image.mode.startswith("I;16"):
        return image.convert("I").point(lambda value: value / 256).convert(mode)
    if not image.has_transparency_data:
        return image.convert(mode)
    layer = image.convert("RGBA")
    paper = Image.new(mode, image.size, "white")
    paper.paste(layer, mask=layer)
    return paper


def _with_square_pixels(page: Image.Image, dpi: tuple[float, float] | None) -> Image.Image:
    """A fax at standard resolution has half as many rows to the inch as columns."""
    if dpi and float(dpi[1]) > 0 and 1.5 < (stretch := float(dpi[0]) / float(dpi[1])) < 2.5:
        return page.resize((page.width, round(page.height * stretch)), Image.Resampling.BILINEAR)
    return page
