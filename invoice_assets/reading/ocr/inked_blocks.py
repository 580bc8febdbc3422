"""Most of an invoice is blank. Its inked parts are cut out and packed together, which makes a far smaller picture."""

from collections.abc import Callable

import cv2
import numpy as np

INK_CONTRAST = 28
MARGINS_PX = (7, 14)
"""Above and below a block, and beside it."""
GUTTER_PX = 16
"""Further room between neighbours, lest they be taken for one line."""
MIN_LINE_ASPECT, MAX_SLOPE = 4.0, 0.012

Block = tuple[slice, slice]


def on_ink(work: Callable[[np.ndarray], np.ndarray], grey: np.ndarray) -> np.ndarray:
    """`work` scores each pixel of a picture. It is shown only the ink, and the rest scores nothing."""
    marks, scores = _marks(grey), np.zeros(grey.shape, np.float32)
    near = cv2.dilate(marks, np.ones([2 * margin + 1 for margin in MARGINS_PX]))
    blocks = _blocks(near)
    if _is_level(marks, blocks):
        places, shape = _packed(blocks)
        sheet = np.full(shape, np.median(grey[::8, ::8]), np.uint8)
        for block, place in zip(blocks, places, strict=True):
            sheet[place] = grey[block]
        found = work(sheet)
        for block, place in zip(blocks, places, strict=True):
            scores[block] = found[place]
    elif blocks:
        # The detector judges a line's slope by its neighbours too, so these keep their order.
        inked = np.ix_(np.flatnonzero(near.max(axis=1)), np.flatnonzero(near.max(axis=0)))
        scores[inked] = work(grey[inked])
    return scores


def _marks(grey: np.ndarray) -> np.ndarray:
    smooth = cv2.blur(grey, (2, 2))
    # Rules and the edges of shadows change in one direction only; letters change in both.
    across, down = (cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, np.ones(shape)) for shape in ((1, 5), (5, 1)))
    change = np.minimum(across, down)
    threshold = np.clip(0.2 * change.max(), 6, INK_CONTRAST)
    return cv2.morphologyEx((change > threshold).astype(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2)))


def _blocks(near: np.ndarray) -> list[Block]:
    """Cut apart along blank rows and blank columns in turn."""
    blocks = [(slice(0, near.shape[0]), slice(0, near.shape[1]))]
    for _ in range(2):
        blocks = [(run, columns) for rows, columns in blocks for run in _runs(near[rows, columns].max(axis=1), rows)]
        blocks = [(rows, run) for rows, columns in blocks for run in _runs(near[rows, columns].max(axis=0), columns)]
    return blocks


def _is_level(marks: np.ndarray, blocks: list[Block]) -> bool:
    """By the slope of the ink in the blocks that are one line, in each half: perspective tilts the two apart."""
    moments = [cv2.moments(marks[block]) for block in blocks]
    slopes = [ink["mu11"] / ink["mu20"] for ink in moments if ink["mu20"] > MIN_LINE_ASPECT**2 * ink["mu02"]]
    return len(slopes) >= 4 and all(abs(np.median(half)) < MAX_SLOPE for half in np.array_split(slopes, 2))


def _runs(is_inked: np.ndarray, span: slice) -> list[slice]:
    padded = np.concatenate([[0], is_inked, [0]])
    edges = (np.flatnonzero(padded[1:] != padded[:-1]) + span.start).tolist()
    return list(map(slice, edges[::2], edges[1::2]))


def _packed(blocks: list[Block]) -> tuple[list[Block], tuple[int, int]]:
    """A place for each, and the shape that holds them. The tallest go first, each into the smallest gap that fits."""
    sizes = [(rows.stop - rows.start, columns.stop - columns.start) for rows, columns in blocks]
    full_width = max(max(width for _, width in sizes), round(sum(height * width for height, width in sizes) ** 0.5))
    full_height, places = 0, {}
    gaps: list[tuple[int, int, int, int]] = []
    for index in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        height, width = sizes[index]
        if fitting := [gap for gap in gaps if gap[0] >= height and gap[1] >= width]:
            gaps.remove(gap := min(fitting, key=lambda gap: gap[0] * gap[1]))
        else:
            gap, full_height = (height, full_width, full_height, 0), full_height + height
        gap_height, gap_width, top, left = gap
        places[index] = (slice(top, top + height), slice(left, left + width))
        gaps += [
            (height, gap_width - width - GUTTER_PX, top, left + width + GUTTER_PX),
            (gap_height - height, gap_width, top + height, left),
        ]
    return [places[index] for index in range(len(sizes))], (full_height, full_width)
