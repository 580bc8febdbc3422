"""Undoing a shaken or unfocused camera. The blur is unknown, so the recogniser judges a few guesses at it."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from invoice_assets.reading.ocr.geometry import heights, moved, shift, strip_of

NOISE_LEVELS = (0.006, 0.001)
MIN_GAIN = 1.2
BLANK_CONTRAST = 5
SAMPLE_PX = 768
SHAKES = 4


def deblurred(grey: np.ndarray, quads: np.ndarray, judge: Callable[[np.ndarray], float]) -> np.ndarray | None:
    """`judge` scores a strip. None if no guess makes the text in `quads` clearly more legible."""
    line_height = float(np.median(heights(quads)))
    patches = [_patch(grey, quad, round(line_height)) for quad in quads]

    def score(guess: tuple[np.ndarray, float]) -> float:
        return sum(judge(strip_of(_deconvolved(pixels, *guess), quad)) for pixels, quad in patches)

    kernels = [*_shakes(grey, quads, line_height), *_defocuses(line_height)]
    ranked = sorted(((score((kernel, NOISE_LEVELS[0])), index) for index, kernel in enumerate(kernels)), reverse=True)
    finalists = [(value, index, NOISE_LEVELS[0]) for value, index in ranked[:1]]
    finalists += [(score((kernels[index], NOISE_LEVELS[1])), index, NOISE_LEVELS[1]) for _, index in ranked[:3]]
    best, index, noise = max(finalists)
    if best < MIN_GAIN * sum(judge(strip_of(pixels, quad)) for pixels, quad in patches) + 1:
        return None
    return _deconvolved(grey, kernels[index], noise)


def _patch(grey: np.ndarray, quad: np.ndarray, margin: int) -> tuple[np.ndarray, np.ndarray]:
    left, top = np.clip(quad.min(axis=0).astype(int) - margin, 0, np.subtract(grey.shape[::-1], 1))
    right, bottom = np.maximum(quad.max(axis=0).astype(int) + margin, 1)
    return grey[top:bottom, left:right], moved(quad, shift(-left, -top))


def _defocuses(line_height: float) -> Iterator[np.ndarray]:
    for sigma in line_height * np.array([0.05, 0.08, 0.11, 0.145]):
        side = cv2.getGaussianKernel(2 * round(3 * sigma) + 1, sigma)
        yield side @ side.T
    for radius in line_height * np.array([0.13, 0.18, 0.24]):
        offsets = np.arange(-int(radius) - 1, int(radius) + 2)
        yield np.clip(radius + 0.5 - np.hypot(offsets, offsets[:, None]), 0, 1)


def _shakes(grey: np.ndarray, quads: np.ndarray, line_height: float) -> Iterator[np.ndarray]:
    """A straight shake leaves a trough in the cepstrum, at the offset by which the camera moved."""
    left, top = np.maximum(np.median(quads, axis=(0, 1)).astype(int) - SAMPLE_PX // 2, 0)
    sample = grey[top : top + SAMPLE_PX, left : left + SAMPLE_PX].astype(np.float32)
    reach = round(line_height)
    if min(sample.shape) < 4 * reach:
        return
    window = np.outer(np.hanning(sample.shape[0]), np.hanning(sample.shape[1]))
    cepstrum = np.fft.irfft2(np.log1p(np.abs(np.fft.rfft2((sample - sample.mean()) * window))))
    offsets = np.arange(-reach, reach + 1)
    near = cepstrum[np.ix_(offsets, offsets)] * (np.hypot(offsets, offsets[:, None]) > 3.5)
    near[:reach] = 0  # it is symmetric
    for row, column in zip(*np.unravel_index(near.argsort(axis=None)[:SHAKES], near.shape), strict=True):
        trough = offsets[[column, row]]
        yield _streak(trough / np.linalg.norm(trough), float(np.linalg.norm(trough)))


def _streak(direction: np.ndarray, length: float) -> np.ndarray:
    offsets = np.arange(-int(length / 2) - 2, int(length / 2) + 3)
    along = offsets * direction[0] + offsets[:, None] * direction[1]
    across = offsets * direction[1] - offsets[:, None] * direction[0]
    return np.clip(length / 2 + 0.5 - np.abs(along), 0, 1) * np.clip(1 - np.abs(across), 0, 1)


def _deconvolved(grey: np.ndarray, kernel: np.ndarray, noise: float) -> np.ndarray:
    """A Wiener filter, cut to a few times the kernel's size."""
    side = 6 * len(kernel) + 1
    spread = np.fft.rfft2(np.fft.ifftshift(np.pad(kernel / kernel.sum(), (side - len(kernel)) // 2)))
    inverse = np.fft.fftshift(np.fft.irfft2(spread.conj() / (np.abs(spread) ** 2 + noise), (side, side)))
    sharp = cv2.filter2D(grey, -1, (inverse / inverse.sum()).astype(np.float32), borderType=cv2.BORDER_REPLICATE)
    # The filter rings, and an echo on blank paper would be read as a character.
    is_blank = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((7, 7))) < BLANK_CONTRAST
    return np.where(is_blank, grey, sharp)
