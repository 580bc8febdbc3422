"""Finding where the text is. The network's cost goes by area, so it is shown only the parts that have ink."""

from functools import partial

import cv2
import numpy as np

from invoice_assets.reading.failures import UnreadableError
from invoice_assets.reading.ocr.inked_blocks import on_ink
from invoice_assets.reading.ocr.networks import Session, network_input

STRIDE_PX = 32
TEXT_THRESHOLD = 0.3
MIN_SCORE = 0.5
GROWTH = 1.6
"""The network marks the core of a line. Its margin is this many times the core's area over its perimeter."""
MAX_QUADS = 2000


def detect(session: Session, grey: np.ndarray, scale: float) -> np.ndarray:
    """Quads in the pixels of `grey`, looked for at `scale` times its size. None is tilted by more than 45 degrees."""
    size = (max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale)))
    scores = on_ink(partial(_text_scores, session), shrunk(grey, size))
    return _quads(scores) * (grey.shape[1] / size[0], grey.shape[0] / size[1])


def shrunk(grey: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Halving is several times faster than averaging by any other factor."""
    while grey.shape[1] >= 2 * size[0] and grey.shape[0] >= 2 * size[1]:
        grey = cv2.resize(grey, (grey.shape[1] // 2, grey.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if size[0] < grey.shape[1] else cv2.INTER_CUBIC)


def _text_scores(session: Session, grey: np.ndarray) -> np.ndarray:
    height, width = grey.shape
    padded = cv2.copyMakeBorder(grey, 0, -height % STRIDE_PX, 0, -width % STRIDE_PX, cv2.BORDER_REPLICATE)
    return np.asarray(session.run(None, {"x": network_input(padded)})[0][0, 0, :height, :width])


def _quads(scores: np.ndarray) -> np.ndarray:
    count, labels, stats, _ = cv2.connectedComponentsWithStats(
        (scores > TEXT_THRESHOLD).astype(np.uint8), connectivity=4
    )
    quads = []
    for label in range(1, count):
        left, top, width, height, area = stats[label]
        window = np.s_[top : top + height, left : left + width]
        rows, columns = np.nonzero(labels[window] == label)
        if area >= 6 and scores[window][rows, columns].mean() >= MIN_SCORE:
            quads.append(_grown_quad(np.c_[columns + left, rows + top] + 0.5))
    if len(quads) > MAX_QUADS:
        raise UnreadableError(f"A page has over {MAX_QUADS:,} pieces of text, which is too many to read")
    return np.reshape(quads, (-1, 4, 2))


def _grown_quad(points: np.ndarray) -> np.ndarray:
    """Along the principal axis, which gives a finer angle than the smallest enclosing rectangle does."""
    middle = points.mean(axis=0)
    offsets = points - middle
    (xx, xy), (_, yy) = offsets.T @ offsets
    is_elongated = np.hypot(xx - yy, 2 * xy) > 0.7 * (xx + yy)
    angle = (np.arctan2(2 * xy, xx - yy) / 2 + np.pi / 4) % (np.pi / 2) - np.pi / 4 if is_elongated else 0.0
    axes = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    local = offsets @ axes.T
    low, high = local.min(axis=0) - 0.5, local.max(axis=0) + 0.5
    width, height = high - low + 0.5
    margin = GROWTH * width * height / (2 * (width + height))
    (left, top), (right, bottom) = low - margin, high + margin
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) @ axes + middle
