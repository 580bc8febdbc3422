"""Which characters a person can see.

The page is rendered with its text and without. A character that changes no pixels is white, covered, clipped,
transparent or switched off; one test finds them all.
"""

import numpy as np
import pypdfium2 as pdfium

from invoice_assets.reading.pdf.characters import Characters
from invoice_assets.reading.pdf.objects import set_shown
from invoice_assets.reading.pdf.pixels import render

MIN_CHARACTER_CONTRAST = 8
MIN_TEXT_CONTRAST = 24
MAX_OVERLAPS = 400
MIN_SAMPLED_PX = 4.0
_SAMPLES = np.linspace(0.12, 0.88, 5)


def visible_characters(
    page: pdfium.PdfPage, characters: Characters, texts: list[int], scale: float
) -> np.ndarray | None:
    """A flag for each character, or None if too much text is piled up to tell. Leaves the page's text hidden."""
    boxes = characters.ink * scale
    with_text = render(page, scale)
    set_shown(texts, False)
    without_text = render(page, scale)
    contrast = _contrast(with_text, without_text, boxes)

    # Where two texts share a place, the pixels may be the other's, so each is drawn alone.
    overlapping = _overlapping_owners(characters.owners, boxes, contrast >= MIN_CHARACTER_CONTRAST, with_text.shape)
    if len(overlapping) > MAX_OVERLAPS:
        return None
    for owner in overlapping:
        rows = (characters.owners == owner) & (contrast >= MIN_CHARACTER_CONTRAST)
        contrast[rows] = _contrast_alone(page, owner, boxes[rows], scale)

    # Dots and thin strokes are faint at this scale, so faintness is judged for a whole text object.
    owner_rows = np.unique(characters.owners, return_inverse=True)[1]
    strongest = np.zeros(len(characters), contrast.dtype)
    np.maximum.at(strongest, owner_rows, contrast)
    return (contrast >= MIN_CHARACTER_CONTRAST) & (strongest[owner_rows] >= MIN_TEXT_CONTRAST)


def _sample_points(boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A grid of flat pixel indexes within each box."""
    # Glyphs are drawn at whole pixels, so a thin one may lie just outside its box.
    slack = np.maximum(MIN_SAMPLED_PX - (boxes[:, 2:] - boxes[:, :2]), 0) / 2
    left, top, right, bottom = (boxes + np.hstack([-slack, slack])).T[:, :, None]
    columns = np.clip(left + (right - left) * _SAMPLES, 0, shape[1] - 1).astype(np.intp)
    rows = np.clip(top + (bottom - top) * _SAMPLES, 0, shape[0] - 1).astype(np.intp)
    return (rows[:, :, None] * shape[1] + columns[:, None, :]).reshape(len(boxes), len(_SAMPLES) ** 2)


def _contrast(with_text: np.ndarray, without_text: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    points = _sample_points(boxes, with_text.shape)
    change = np.abs(with_text.take(points).astype(np.int16) - without_text.take(points)).max(axis=1)
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    return change * ((middles >= 0) & (middles < with_text.shape[::-1])).all(axis=1)


def _contrast_alone(page: pdfium.PdfPage, owner: int, boxes: np.ndarray, scale: float) -> np.ndarray:
    width, height = (side * scale for side in page.get_size())
    left, top = (int(side) for side in np.maximum(boxes[:, :2].min(axis=0), 0))
    right, bottom = (int(side) + 1 for side in np.minimum(boxes[:, 2:].max(axis=0), (width, height)))
    set_shown([owner], True)
    with_text = render(page, scale, (left, top, right, bottom))
    set_shown([owner], False)
    return _contrast(with_text, render(page, scale, (left, top, right, bottom)), boxes - (left, top, left, top))


def _overlapping_owners(
    owners: np.ndarray, boxes: np.ndarray, is_inked: np.ndarray, shape: tuple[int, ...]
) -> list[int]:
    """Text objects whose inked characters reach into the box of another's."""
    owners, boxes = owners[is_inked], boxes[is_inked]
    if not len(owners):
        return []
    starts = np.flatnonzero(np.diff(owners, prepend=0))
    corners = np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])
    # Neighbours touch, and the pixel that they share decides nothing.
    windows = np.maximum(np.rint(corners + np.array([0.6, 0.3, -0.6, -0.3])), 0).astype(np.intp).tolist()
    areas = [np.s_[top : max(bottom, top + 1), left : max(right, left + 1)] for left, top, right, bottom in windows]
    layers = np.zeros(shape, np.uint16)
    for area in areas:
        layers[area] += 1
    if layers.max() < 2:
        return []
    return sorted({int(owners[start]) for start, area in zip(starts, areas, strict=True) if (layers[area] > 1).any()})
