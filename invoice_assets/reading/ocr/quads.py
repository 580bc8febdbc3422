"""Mending the detector's quads, once they lie on a straight page."""

import numpy as np

from invoice_assets.reading.ocr.geometry import angles, heights, widths

# A short word's own angle comes from the shapes of its letters more than from the page.
MIN_ASPECT_FOR_ANGLE = 6.0
MAX_CHANCE_ANGLE = np.radians(7)


def mended(quads: np.ndarray) -> np.ndarray:
    is_short = widths(quads) < MIN_ASPECT_FOR_ANGLE * heights(quads)
    is_level = np.abs(angles(quads)) < MAX_CHANCE_ANGLE
    quads = np.where((is_short & is_level)[:, None, None], _levelled(quads), quads)
    return np.concatenate([_without_specks(_joined(quads[is_level])), quads[~is_level]])


def _levelled(quads: np.ndarray) -> np.ndarray:
    halves = np.stack([widths(quads), heights(quads)], axis=1)[:, None] / 2
    return quads.mean(axis=1, keepdims=True) + halves * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def _joined(quads: np.ndarray) -> np.ndarray:
    """Pieces of one line overlap, and each would be read with half a letter of the other."""
    lines = np.empty((0, 4, 2))
    for quad in quads[np.argsort(quads[:, 0, 0])]:
        height, line_heights = heights(quad), heights(lines)
        shared = np.minimum(lines[:, 2, 1], quad[3, 1]) - np.maximum(lines[:, 1, 1], quad[0, 1])
        continues = (lines[:, 1, 0] - quad[0, 0] > 0.15 * height) & (shared > 0.7 * np.maximum(line_heights, height))
        if not continues.any():
            lines = np.concatenate([lines, quad[None]])
        elif quad[1, 0] > (line := lines[continues.argmax()])[1, 0]:
            line[1:3] = quad[1:3]
    return lines


def _without_specks(quads: np.ndarray) -> np.ndarray:
    """A comma or a descender is sometimes marked apart from its line, whose quad holds it already."""
    middles, height, width = quads.mean(axis=1), heights(quads), widths(quads)
    offsets = np.abs(middles[:, None] - middles)
    is_inside = (offsets[..., 0] < width / 2) & (offsets[..., 1] < 0.55 * height)
    is_speck = (height[:, None] < 0.75 * height) & (width[:, None] < height) & (width > 1.5 * height)
    return (
        np.asarray(quads[~(is_inside & is_speck & (height < 2 * np.median(height))).any(axis=1)])
        if len(quads)
        else quads
    )


def part_of(quad: np.ndarray, window: np.ndarray) -> np.ndarray:
    """`window` is left, top, right and bottom, as fractions of the quad."""
    across, down = window[[0, 2, 2, 0], None], window[[1, 1, 3, 3], None]
    upper, lower = quad[0] + across * (quad[1] - quad[0]), quad[3] + across * (quad[2] - quad[3])
    return np.asarray(upper + down * (lower - upper))
