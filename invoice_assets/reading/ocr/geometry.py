"""Quads and homographies.

A quad is four corners, clockwise from the top left of its text; arrays of them have the shape (n, 4, 2).
A homography is a 3 x 3 matrix that acts on columns of (x, y, 1).
"""

import cv2
import numpy as np


def moved(points: np.ndarray, homography: np.ndarray) -> np.ndarray:
    projected = points @ homography[:, :2].T + homography[:, 2]
    return projected[..., :2] / projected[..., 2:]


def scaling(across: float, down: float) -> np.ndarray:
    return np.diag([across, down, 1.0])


def shift(across: float, down: float) -> np.ndarray:
    return np.array([[1, 0, across], [0, 1, down], [0, 0, 1.0]])


def rectangle(width: float, height: float) -> np.ndarray:
    return np.array([(0, 0), (width, 0), (width, height), (0, height)], float)


def widths(quads: np.ndarray) -> np.ndarray:
    return np.hypot(*(quads[..., 1, :] - quads[..., 0, :]).T)


def heights(quads: np.ndarray) -> np.ndarray:
    return np.hypot(*(quads[..., 3, :] - quads[..., 0, :]).T)


def angles(quads: np.ndarray) -> np.ndarray:
    along = quads[..., 1, :] - quads[..., 0, :]
    return np.arctan2(along[..., 1], along[..., 0])


def warped(
    pixels: np.ndarray, homography: np.ndarray, size: tuple[int, int], method: int = cv2.INTER_LINEAR
) -> np.ndarray:
    # OpenCV puts whole coordinates at the middles of pixels, and we put them at the corners.
    centred = shift(-0.5, -0.5) @ homography @ shift(0.5, 0.5)
    return cv2.warpPerspective(pixels, centred, size, flags=method, borderMode=cv2.BORDER_REPLICATE)


def between(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    return cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))


def strip_of(pixels: np.ndarray, quad: np.ndarray) -> np.ndarray:
    """The quad's content as a level rectangle. Small text is enlarged on the way, so that it is resampled once."""
    width, height = float(widths(quad)), float(heights(quad))
    zoom = max(1.0, 32 / max(height, 4.0))
    size = (max(2, round(width * zoom)), max(2, round(height * zoom)))
    return warped(pixels, between(quad, rectangle(*size)), size, cv2.INTER_CUBIC if zoom > 1.3 else cv2.INTER_LINEAR)
