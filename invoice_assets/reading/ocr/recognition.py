"""Reading one strip of text: the network gives scores for each slice of it, and CTC decoding makes them characters."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from invoice_assets.reading.ocr.networks import Alphabet, Session, network_input

SLICE_PX = 8
MAX_WIDTH_PX = 3200
BATCH_PX = 1000
MIN_RIVAL_PROBABILITY = 0.04


class Symbol(NamedTuple):
    text: str
    position: float
    """Its middle, as a fraction of the strip's width."""
    probability: float
    rival: str | None = None
    """The runner-up, if it is in the running. It is empty where the symbol may not be there at all."""
    rival_probability: float = 0.0


@dataclass(frozen=True)
class Recognizer:
    session: Session
    alphabet: Alphabet

    def read(self, strip: np.ndarray, height: int, width: float) -> list[Symbol]:
        """The strip is given to the network at that size in pixels, which decides the cost."""
        return self.read_all([strip], height, [width])[0]

    def read_all(self, strips: Sequence[np.ndarray], height: int, widths: Sequence[float]) -> list[list[Symbol]]:
        """Those of one width share a call, as a call costs as much as 35 more pixels of width."""
        by_width = defaultdict(list)
        for index, width in enumerate(widths):
            by_width[min(max(round(width / SLICE_PX), 2) * SLICE_PX, MAX_WIDTH_PX)].append(index)
        features: dict[int, np.ndarray] = {}
        for width, indexes in by_width.items():
            for start in range(0, len(indexes), count := max(1, BATCH_PX // width)):
                batch = indexes[start : start + count]
                pixels = np.array([_resized(strips[index], height, width) for index in batch])
                features.update(zip(batch, self.session.run(None, {"x": network_input(pixels)})[0], strict=True))
        return [decode(*self.alphabet.probabilities(features[index])) for index in range(len(strips))]


def _resized(strip: np.ndarray, height: int, width: int) -> np.ndarray:
    if strip.shape[0] > 1.5 * height:
        strip = cv2.blur(strip, (max(1, round(strip.shape[1] / width)), round(strip.shape[0] / height)))
    return cv2.resize(strip, (width, height), interpolation=cv2.INTER_LINEAR)


def decode(probabilities: np.ndarray, letters: list[str]) -> list[Symbol]:
    """Takes the likeliest class of each slice; a run of one class is one symbol, and class 0 is none."""
    slices, likeliest = np.arange(len(probabilities)), probabilities.argmax(axis=1)
    best, certainty = likeliest.tolist(), probabilities[slices, likeliest].tolist()
    others = probabilities.copy()
    others[slices, likeliest] = 0
    runners_up = others.argmax(axis=1)
    rivals, rival_odds = runners_up.tolist(), others[slices, runners_up].tolist()
    starts = [index for index in range(len(best)) if not index or best[index] != best[index - 1]]
    symbols: list[Symbol] = []
    for start, end in pairwise([*starts, len(best)]):
        if choice := best[start]:
            peak = max(range(start, end), key=certainty.__getitem__)
            symbols.append(Symbol(letters[choice], (start + end) / 2 / len(best), certainty[peak]))
            if rival_odds[peak] >= MIN_RIVAL_PROBABILITY:
                symbols[-1] = symbols[-1]._replace(rival=letters[rivals[peak]], rival_probability=rival_odds[peak])
            continue
        # A character that just lost to the blank may have been dropped. The doubt goes on the one before it.
        lost = max(range(start, end), key=rival_odds.__getitem__)
        is_new = rivals[lost] not in best[max(0, lost - 1) : lost + 2] and letters[rivals[lost]] != " "
        if (
            symbols
            and is_new
            and rival_odds[lost] > max(MIN_RIVAL_PROBABILITY, (last := symbols[-1]).rival_probability)
        ):
            probability = min(last.probability, certainty[lost])
            symbols[-1] = Symbol(
                last.text, last.position, probability, last.text + letters[rivals[lost]], rival_odds[lost]
            )
    return symbols


def text_of(symbols: list[Symbol]) -> str:
    return " ".join("".join(symbol.text for symbol in symbols).split())


def letters_of(symbols: list[Symbol]) -> str:
    return "".join(symbol.text for symbol in symbols if symbol.text != " ")


def legibility(symbols: list[Symbol]) -> float:
    """About how many characters were read beyond doubt. It tells which of two views of a strip is the better."""
    return sum(symbol.probability**4 for symbol in symbols if symbol.text.isalnum())


def confidence_of(symbols: list[Symbol]) -> float:
    """That of the weakest character: one wrong digit makes an amount wrong."""
    return min((symbol.probability for symbol in symbols if symbol.text != " "), default=0.0)
