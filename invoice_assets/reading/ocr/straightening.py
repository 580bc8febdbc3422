"""Undoing skew and perspective, from the edges of the sheet where they show and from the lines of text."""

import cv2
import numpy as np

from invoice_assets.reading.ocr.detection import shrunk
from invoice_assets.reading.ocr.geometry import angles, between, heights, moved, rectangle, shift, widths

OUTLINE_SEARCH_PX = 400
MIN_SHEET_SHARE, MAX_SHEET_SHARE = 0.12, 0.93
MIN_LINE_ASPECT = 4.0
MIN_SKEW, MAX_FAN_ANGLE = np.radians(0.12), np.radians(8)
MAX_LINKED_QUADS = 400


def sheet_corners(grey: np.ndarray) -> np.ndarray | None:
    """The quad of a sheet of paper that lies whole on a darker surface."""
    scale = OUTLINE_SEARCH_PX / max(grey.shape)
    small = shrunk(grey, (max(8, round(grey.shape[1] * scale)), max(8, round(grey.shape[0] * scale))))
    small = cv2.medianBlur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((3, 3))), 5)
    rim = np.concatenate([small[0], small[-1], small[:, 0], small[:, -1]])
    surface, paper = float(np.percentile(rim, 80)), float(np.percentile(small, 92))
    if paper < surface + 25:
        return None
    for share in (0.5, 0.2, 0.07):
        corners = _four_cornered(small > surface + share * (paper - surface))
        if corners is not None and _has_sharp_edges(small, corners):
            return (corners + 0.5) * (grey.shape[1] / small.shape[1], grey.shape[0] / small.shape[0])
    return None


def _four_cornered(mask: np.ndarray) -> np.ndarray | None:
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    # A dark band across the page may cut the sheet in two, so all the bright parts count.
    parts = [contour for contour in contours if cv2.contourArea(contour) > 0.002 * mask.size]
    if not parts:
        return None
    hull = cv2.convexHull(np.vstack(parts))
    corners = cv2.approxPolyDP(hull, 0.02 * cv2.arcLength(hull, True), True)[:, 0].astype(np.float32)
    area = cv2.contourArea(corners)
    is_sheet = (
        len(corners) == 4
        and MIN_SHEET_SHARE < area / mask.size < MAX_SHEET_SHARE
        and area > 0.96 * cv2.contourArea(hull)
        and mask.sum() > 0.8 * area
    )
    return np.roll(corners, -corners.sum(axis=1).argmin(), axis=0).astype(float) if is_sheet else None


def _has_sharp_edges(grey: np.ndarray, corners: np.ndarray) -> bool:
    """The edge of a shadow is soft, and that of the picture has nothing beyond it."""
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        points = np.linspace(start, end, 24)[2:-2]
        inward = (end - start)[::-1] * (-1, 1) / np.linalg.norm(end - start)
        places = (np.clip(np.rint(points + step * inward), 0, np.subtract(grey.shape[::-1], 1)) for step in (3, -3))
        inside, outside = (grey[*place.astype(int).T[::-1]].astype(float) for place in places)
        if np.mean(inside > 1.15 * outside + 2) < 0.6:
            return False
    return True


def flattening(corners: np.ndarray) -> tuple[np.ndarray, tuple[float, float]]:
    """The homography that makes the sheet a rectangle, and that rectangle's size, with a margin for error."""
    top, right, bottom, left = np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1)
    width, height = (top + bottom) / 2, (left + right) / 2
    margin = 0.005 * min(width, height)
    return between(corners, rectangle(width, height) + margin), (width + 2 * margin, height + 2 * margin)


def is_sideways(quads: np.ndarray) -> bool:
    across, down = widths(quads), heights(quads)
    return bool(down[down > 2 * across].sum() > across[across > 2 * down].sum())


def quarter_turns(turns: int) -> np.ndarray:
    """Clockwise."""
    return np.linalg.matrix_power(np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1.0]]), turns)


def levelling(quads: np.ndarray) -> np.ndarray:
    """The homography that makes the lines of text horizontal and their columns vertical."""
    lines = quads[widths(quads) > MIN_LINE_ASPECT * heights(quads)]
    if len(lines) < 2:
        return np.eye(3)
    skew = _weighted_median(angles(lines), widths(lines))
    cos, sin = (np.cos(skew), np.sin(skew))
    homography = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ shift(*-lines.mean(axis=(0, 1)))
    homography = _parallel_rows(_baselines(moved(lines, homography))) @ homography
    # Now that rows can be told, each gives a far longer baseline than any one line does.
    baselines = np.concatenate([_baselines(moved(lines, homography)), _row_links(moved(quads, homography))])
    homography = _parallel_rows(baselines) @ homography
    is_tilted = np.abs(angles(lines) - angles(moved(lines, homography))).max() > MIN_SKEW
    return _upright_columns(moved(quads, homography)) @ homography if is_tilted else np.eye(3)


def _baselines(quads: np.ndarray) -> np.ndarray:
    """Each as its two ends."""
    return np.asarray((quads[:, [0, 1]] + quads[:, [3, 2]]) / 2)


def _row_links(quads: np.ndarray) -> np.ndarray:
    """From each quad to the farthest on its right that is level with it, as a description is with its amount."""
    quads = quads[:MAX_LINKED_QUADS]
    middles = quads.mean(axis=1)
    across, down = (middles[None] - middles[:, None]).transpose(2, 0, 1)
    reach = np.where(np.abs(down) < 0.4 * np.minimum.outer(heights(quads), heights(quads)), across, 0)
    return np.stack([middles, middles[reach.argmax(axis=1)]], axis=1)[reach.max(axis=1) > 8 * heights(quads)]


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    order = values.argsort()
    totals = weights[order].cumsum()
    return float(values[order][np.searchsorted(totals, totals[-1] / 2)])


def _parallel_rows(baselines: np.ndarray) -> np.ndarray:
    """Rows that meet in a vanishing point have a slope that changes evenly down the page."""
    baselines = baselines[np.abs(angles(baselines)) < MAX_FAN_ANGLE]
    if len(baselines) < 4:
        return np.eye(3)
    slopes, downs, lengths = np.tan(angles(baselines)), baselines[:, :, 1].mean(axis=1), widths(baselines)
    design, weights = np.c_[np.ones(len(slopes)), downs], lengths
    for _ in range(5):
        (tilt, fan), *_ = np.linalg.lstsq(design * weights[:, None], slopes * weights, rcond=None)
        misses = np.abs(slopes - tilt - fan * downs) * lengths
        typical_miss = max(1.5 * float(np.median(misses)), 0.3)
        weights = lengths / (1 + (misses / (2 * typical_miss)) ** 2)
    spread = np.linalg.norm((downs - np.average(downs, weights=weights**2)) * weights)
    is_fanned = abs(fan) * spread > 3 * typical_miss and abs(fan) * np.ptp(downs) > 0.004
    if not is_fanned or abs(fan) * np.abs(baselines).max() > 0.4:
        tilt, fan = _weighted_median(slopes, lengths**2), 0.0
    return np.array([[1, tilt, 0], [-tilt, 1, 0], [fan, 0, 1]])


def _upright_columns(quads: np.ndarray) -> np.ndarray:
    """Searches for the shear and taper under which the most lines start, or end, exactly below one another."""
    quads = quads[np.argsort(-widths(quads))[:60]]
    line_height, reach = float(np.median(heights(quads))), np.abs(quads).max()
    shears, tapers = (
        grid.ravel() for grid in np.meshgrid(np.linspace(-0.15, 0.15, 31), np.linspace(-0.2, 0.2, 17) / reach)
    )
    scores = np.zeros(len(shears))
    first, second = np.triu_indices(len(quads), 1)
    for edges in ((quads[:, 0] + quads[:, 3]) / 2, (quads[:, 1] + quads[:, 2]) / 2):
        across, down = edges.T.astype(np.float32)
        places = (across + shears[:, None] * down) / (1 + tapers[:, None] * down)
        apart = np.minimum(np.abs(down[first] - down[second]) / line_height, 10)
        scores += np.maximum(0, 1 - np.abs(places[:, first] - places[:, second]) / (0.35 * line_height)) @ apart
    best = scores.argmax()
    if scores[best] < 1.35 * scores[len(scores) // 2] + 30:
        return np.eye(3)
    return np.array([[1, shears[best], 0], [0, 1, 0], [0, tapers[best], 1]])
