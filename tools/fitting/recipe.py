"""One network: first fitted on drawn documents, then adapted to keyed ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path
from zlib import crc32

import numpy as np

from invoice_assets.extraction.ranking.network import Weights
from tools.fitting.corpus import Keyed, typed_documents
from tools.fitting.descent import descend, initial_weights
from tools.fitting.examples import Example, drawn_example
from tools.fitting.keys import keyed_example

NETWORKS, FOLDS = 2, 4
FIRST_DRAWN, FIRST_STEPS, FIRST_RATE = 9000, 4000, 0.006
LATER_DRAWN, LATER_STEPS, LATER_RATE = 1500, 250, 0.002
# Of the documents in the later steps: drawn, keyed and typed.
SHARES = (0.45, 0.3, 0.25)
TYPED = Path(__file__).parents[2] / "tests" / "extraction" / "layouts"


def fold_of(document: Keyed) -> int:
    return crc32(f"f{document.layout}".encode()) % FOLDS


def fit_network(documents: Sequence[Keyed], effort: float, cache: Path, is_resumed: bool, seed: int) -> list[Weights]:
    """The weights that have seen all the documents; and then for each fold, those that have not seen it."""
    saved, first = cache / f"drawn-{seed}-{effort}.npz", seed * 10**6
    drawn = [drawn_example(first + index) for index in range(ceil(LATER_DRAWN * effort))]
    if not (is_resumed and saved.exists()):
        chance = np.random.default_rng(seed)
        more = [drawn_example(first + index) for index in range(len(drawn), ceil(FIRST_DRAWN * effort))]
        weights, steps = initial_weights(drawn[0], chance), ceil(FIRST_STEPS * effort)
        np.savez(saved, **descend(weights, _shuffled(drawn + more, chance), steps, FIRST_RATE, chance))
    return _adapted(dict(np.load(saved)), drawn, documents, ceil(LATER_STEPS * effort), np.random.default_rng(seed))


def _adapted(
    base: Weights, drawn: Sequence[Example], documents: Sequence[Keyed], steps: int, chance: np.random.Generator
) -> list[Weights]:
    keyed, typed = (
        [keyed_example(d.reading.pages, d.answer) for d in each] for each in (documents, typed_documents(TYPED))
    )
    endless = _shuffled(drawn, chance)
    # A layout with many documents counts for more than one with few, but not for all of them.
    sizes = Counter(document.layout for document in documents)
    fitted = []
    for fold in (None, *range(FOLDS)):
        weights = np.array([sizes[document.layout] ** -0.5 * (fold_of(document) != fold) for document in documents])
        sources = [endless, _weighted(keyed, weights, chance) if weights.any() else endless, _shuffled(typed, chance)]
        mixed = (next(sources[chance.choice(len(SHARES), p=SHARES)]) for _ in iter(int, 1))
        fitted.append(descend(base, mixed, steps, LATER_RATE, chance))
    return fitted


def _shuffled(examples: Sequence[Example], chance: np.random.Generator) -> Iterator[Example]:
    while True:
        yield from (examples[index] for index in chance.permutation(len(examples)))


def _weighted(examples: Sequence[Example], weights: np.ndarray, chance: np.random.Generator) -> Iterator[Example]:
    while True:
        yield examples[chance.choice(len(examples), p=weights / weights.sum())]
