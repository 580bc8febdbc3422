"""The parts of a page where a picture or outlined lettering may show text that the text layer lacks, or a QR code."""

import numpy as np

from invoice_assets.reading.pdf.objects import MIN_CODE_SEGMENTS, Bounds, PageObjects
from invoice_assets.reading.pdf.pixels import transform_boxes

# In points.
MIN_WIDTH, MIN_HEIGHT = 18.0, 4.0
REACH = 8.0
MIN_LETTERING_SEGMENTS, PANEL_SEGMENTS = 60, 40
MAX_SHAPES, MAX_REGIONS = 3000, 8
"""With more, the page is lettered in outlines or tiled with images, and is taken as one picture."""
MIN_CODE_SIDE, MAX_CODE_SIDE, MAX_CODE_ASPECT = 28.0, 320.0, 1.5
MAX_MODULE = 6.0
CELL, MIN_CELL_SEGMENTS = 16.0, 8


def picture_regions(objects: PageObjects, matrix: np.ndarray, size: tuple[float, float]) -> list[np.ndarray]:
    """Boxes on the displayed page that do not overlap."""
    shapes = [(bounds, MIN_LETTERING_SEGMENTS) for bounds in objects.images] + objects.outlines
    page = np.array([0, 0, *size])
    if len(shapes) > MAX_SHAPES:
        return [page]
    boxes, weights = _placed(shapes, matrix, size)
    is_panel = (weights <= PANEL_SEGMENTS) & (_sides(boxes).max(axis=1) > 8 * REACH)  # with rounded corners
    regions, weights = _merged(boxes[~is_panel], weights[~is_panel])
    regions = regions[(_sides(regions) >= (MIN_WIDTH, MIN_HEIGHT)).all(axis=1) & (weights >= MIN_LETTERING_SEGMENTS)]
    return [page] if len(regions) > MAX_REGIONS else _grown(regions, REACH / 2, size)


def code_regions(objects: PageObjects, matrix: np.ndarray, size: tuple[float, float]) -> list[np.ndarray]:
    """Squares that are one image, one intricate path, or crowded with small shapes."""
    images = [(bounds, MIN_CODE_SEGMENTS) for bounds in objects.images]
    boxes, weights = _placed([*images, *objects.outlines, *objects.marks], matrix, size)
    is_module = (_sides(boxes).min(axis=1) <= MAX_MODULE) & (_sides(boxes).max(axis=1) <= MAX_CODE_SIDE / 2)
    cells, owners = np.unique((boxes[is_module, :2] + boxes[is_module, 2:]) // (2 * CELL), axis=0, return_inverse=True)
    counts = np.bincount(owners.ravel(), weights[is_module])
    crowded = np.flatnonzero(counts >= MIN_CELL_SEGMENTS)[:MAX_SHAPES]
    crowds, counts = _merged(np.hstack([cells, cells + 1])[crowded] * CELL, counts[crowded])
    whole, crowds = boxes[weights >= MIN_CODE_SEGMENTS], crowds[counts >= MIN_CODE_SEGMENTS]
    sides = np.sort(_sides(whole))
    whole = whole[
        (sides[:, 0] >= MIN_CODE_SIDE) & (sides[:, 1] <= np.minimum(MAX_CODE_ASPECT * sides[:, 0], MAX_CODE_SIDE))
    ]
    # A crowd may run on into a cutting line or a frame, so its shape says little.
    crowds = crowds[_sides(crowds).min(axis=1) >= MIN_CODE_SIDE]
    return [*_grown(whole, REACH, size), *_grown(crowds, CELL, size)][: 4 * MAX_REGIONS]


def _placed(
    shapes: list[tuple[Bounds, int]], matrix: np.ndarray, size: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    boxes = transform_boxes(np.reshape([bounds for bounds, _ in shapes], (-1, 4)), matrix)
    return np.clip(boxes, 0, size * 2), np.array([weight for _, weight in shapes], float)


def _sides(boxes: np.ndarray) -> np.ndarray:
    return np.asarray(boxes[:, 2:] - boxes[:, :2])


def _grown(regions: np.ndarray, margin: float, size: tuple[float, float]) -> list[np.ndarray]:
    return list(np.clip(regions + margin * np.array([-1, -1, 1, 1]), 0, size * 2))


def _merged(boxes: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    regions, totals = np.empty((0, 4)), np.empty(0)
    for box, weight in zip(boxes, weights, strict=True):
        while (near := _is_near(regions, box)).any():
            merged = np.vstack([regions[near], box])
            box, weight = np.r_[merged[:, :2].min(axis=0), merged[:, 2:].max(axis=0)], weight + totals[near].sum()
            regions, totals = regions[~near], totals[~near]
        regions, totals = np.vstack([regions, box]), np.append(totals, weight)
    return regions, totals


def _is_near(regions: np.ndarray, box: np.ndarray) -> np.ndarray:
    return np.asarray(((regions[:, :2] < box[2:] + REACH) & (regions[:, 2:] > box[:2] - REACH)).all(axis=1))
