"""Running the networks."""

from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnxruntime

Session: TypeAlias = onnxruntime.InferenceSession

LAST_COMMON_CODE = 0x24F
MIN_COMMON_SCORE = 12.0
RARITY = 2.0
"""Taken off the score of a rare class: a slashed zero looks much like the Chinese for sun."""


def open_session(model: Path | bytes) -> Session:
    """On one thread: documents are read side by side, which scales better than operators do."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for each input size, and no two are alike
    options.log_severity_level = 3
    return Session(model, options, providers=["CPUExecutionProvider"])


def network_input(grey: np.ndarray) -> np.ndarray:
    """One picture, or a stack of them."""
    return (grey.astype(np.float32) * (2 / 255) - 1).reshape(-1, 1, *grey.shape[-2:])


class Alphabet:
    """The recogniser's last layer. Nearly all of its 18,000 classes are Chinese, so they are scored only at need."""

    def __init__(self, weights: np.ndarray, letters: list[str]) -> None:
        """`weights` has a row a class, whose last column is the bias."""
        self.weights, self.letters = weights, letters
        common = np.flatnonzero([_is_common(letter) for letter in letters])
        self.common_weights, self.common_biases = np.ascontiguousarray(weights[common, :-1].T), weights[common, -1]
        self.common_letters = [letters[row] for row in common]

    def probabilities(self, features: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """A row a slice and a column a letter."""
        scores, letters = features @ self.common_weights + self.common_biases, self.common_letters
        best = scores.max(axis=1)
        # Where one slice is of another script, its neighbours may be too, however well a blank explains them.
        if len(unexplained := features[best < MIN_COMMON_SCORE]) and self._rare_winners(unexplained):
            rare = self._rare_winners(features)
            scores = np.hstack([scores, features @ self.weights[rare, :-1].T + (self.weights[rare, -1] - RARITY)])
            letters, best = letters + [self.letters[row] for row in rare], scores.max(axis=1)
        odds = np.exp(scores - best[:, None])
        return odds / odds.sum(axis=1, keepdims=True), letters

    def _rare_winners(self, features: np.ndarray) -> list[int]:
        winners = (self.weights @ np.c_[features, np.ones(len(features), np.float32)].T).argmax(axis=0)
        return sorted({row for row in winners.tolist() if not _is_common(self.letters[row])})


def _is_common(letter: str) -> bool:
    """The blank, Latin letters, punctuation and currency signs."""
    return not letter or ord(letter[0]) <= LAST_COMMON_CODE or 0x2010 <= ord(letter[0]) <= 0x2122
