"""Which characters a person can see.

The page is rendered with its text and without. A character that changes no pixels is white, covered, clipped,
transparent or switched off; one test finds them all.
"""

import numpy as np
import pypdfium2 as pdfium

from invoice_assets.reading.pdf.characters import Characters
from invoice_assets.reading.pdf.objects import set_shown, shown
from invoice_assets.reading.pdf.pixels import close_up, render

MIN_CONTRAST = 24
"""In grey levels. Text fainter than this against its ground is not seen."""
CLEAR_CONTRAST = 48
"""More than a neighbour's blurred edge can account for."""
MAX_CLOSE_LOOKS = 2000
_SAMPLES = np.linspace(0.12, 0.88, 5)


def visible_characters(
    page: pdfium.PdfPage, characters: Characters, texts: list[int], scale: float
) -> np.ndarray | None:
    """A flag for each character, or None if too much is in doubt to tell. Leaves the page's text hidden."""
    boxes = characters.ink * scale
    with_text = render(page, scale)
    set_shown(texts, False)
    change = _difference(with_text, render(page, scale))
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    is_on_page = ((middles >= 0) & (middles < change.shape[::-1])).all(axis=1)
    is_visible = is_on_page & _is_clear(_sampled(change, boxes), characters.owners)

    # Where two texts share a place, the pixels may be the other's. A thin stroke may fall between the samples.
    overlapping = _overlapping_owners(characters.owners[is_visible], boxes[is_visible], change.shape)
    is_visible &= ~np.isin(characters.owners, overlapping)
    doubtful = [row for row in np.flatnonzero(is_on_page & ~is_visible) if _is_touched(change, boxes[row])]
    if len(doubtful) > MAX_CLOSE_LOOKS:
        return None
    for row in doubtful:
        is_visible[row] = _shows_alone(page, int(characters.owners[row]), characters.ink[row])
    return is_visible


def _difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(first, second) - np.minimum(first, second))


def _sampled(change: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """The greatest change on a grid of points within each box."""
    left, top, right, bottom = boxes.T[:, :, None]
    columns = np.clip(left + (right - left) * _SAMPLES, 0, change.shape[1] - 1).astype(np.intp)
    rows = np.clip(top + (bottom - top) * _SAMPLES, 0, change.shape[0] - 1).astype(np.intp)
    return np.asarray(change[rows[:, :, None], columns[:, None, :]].max(axis=(1, 2)))


def _is_clear(contrast: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Pale text is clear too, where a run of it is evenly pale."""
    _, runs, lengths = np.unique(owners, return_inverse=True, return_counts=True)
    usual = (np.bincount(runs, contrast) / lengths)[runs]
    is_even = (lengths[runs] >= 4) & (usual >= MIN_CONTRAST) & (contrast >= np.maximum(usual / 2, MIN_CONTRAST))
    return np.asarray((contrast >= CLEAR_CONTRAST) | is_even)


def _is_touched(change: np.ndarray, box: np.ndarray) -> bool:
    left, top, right, bottom = (max(0, int(side)) for side in box.tolist())
    return bool(change[max(0, top - 1) : bottom + 2, max(0, left - 1) : right + 2].max(initial=0) >= MIN_CONTRAST / 4)


def _shows_alone(page: pdfium.PdfPage, owner: int, ink: np.ndarray) -> bool:
    """A close look at one character, with no other text object drawn."""
    ground = close_up(page, ink)
    with shown(owner):
        change = _difference(close_up(page, ink), ground)
    return bool(np.mean(change[1:-1, 1:-1] >= MIN_CONTRAST) > 0.03) if min(change.shape) > 2 else bool(change.any())


def _overlapping_owners(owners: np.ndarray, boxes: np.ndarray, shape: tuple[int, ...]) -> list[int]:
    """Text objects whose characters reach into the box of another's."""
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
