"""The parts of a page where a picture or outlined lettering may show text that the text layer lacks."""

import numpy as np

from invoice_assets.reading.pdf.objects import PageObjects
from invoice_assets.reading.pdf.pixels import transform_boxes

# In points.
MIN_WIDTH, MIN_HEIGHT = 18.0, 4.0
REACH = 8.0
MIN_LETTERING_SEGMENTS, PANEL_SEGMENTS = 60, 40
MAX_SHAPES, MAX_REGIONS = 3000, 8
"""With more, the page is lettered in outlines or tiled with images, and is taken as one picture."""


def picture_regions(objects: PageObjects, matrix: np.ndarray, size: tuple[float, float]) -> list[np.ndarray]:
    """Boxes on the displayed page that do not overlap."""
    shapes = [(bounds, MIN_LETTERING_SEGMENTS) for bounds in objects.images] + objects.outlines
    page = np.array([0, 0, *size])
    if len(shapes) > MAX_SHAPES:
        return [page]
    boxes = np.clip(transform_boxes(np.reshape([bounds for bounds, _ in shapes], (-1, 4)), matrix), 0, size * 2)
    regions, weights = np.empty((0, 4)), np.empty(0)
    for box, (_, weight) in zip(boxes, shapes, strict=True):
        if weight <= PANEL_SEGMENTS and (box[2:] - box[:2]).max() > 8 * REACH:
            continue  # a panel with rounded corners
        while (near := _is_near(regions, box)).any():
            merged = np.vstack([regions[near], box])
            box, weight = np.r_[merged[:, :2].min(axis=0), merged[:, 2:].max(axis=0)], weight + weights[near].sum()
            regions, weights = regions[~near], weights[~near]
        regions, weights = np.vstack([regions, box]), np.append(weights, weight)
    is_large = (regions[:, 2:] - regions[:, :2] >= (MIN_WIDTH, MIN_HEIGHT)).all(axis=1)
    regions = regions[is_large & (weights >= MIN_LETTERING_SEGMENTS)]
    if len(regions) > MAX_REGIONS:
        return [page]
    return list(np.clip(regions + REACH / 2 * np.array([-1, -1, 1, 1]), 0, size * 2))


def _is_near(regions: np.ndarray, box: np.ndarray) -> np.ndarray:
    return np.asarray(((regions[:, :2] < box[2:] + REACH) & (regions[:, 2:] > box[:2] - REACH)).all(axis=1))
