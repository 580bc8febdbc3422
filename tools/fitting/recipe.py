"""One network: first fitted on drawn and written documents, then adapted to keyed ones."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from math import ceil
from pathlib import Path
from zlib import crc32

import numpy as np

from invoice_assets.extraction.ranking.network import Weights
from tools.fitting.corpus import Keyed, typed_documents, written_documents
from tools.fitting.descent import descend, initial_weights
from tools.fitting.examples import Example, drawn_example
from tools.fitting.keys import keyed_example
from tools.fitting.variation import varied

NETWORKS, FOLDS = 2, 4
FIRST_DRAWN, FIRST_STEPS, FIRST_RATE = 6000, 4000, 0.006
LATER_STEPS, LATER_RATE = 300, 0.002
# How many times each written page is set in type.
SETTINGS = 6
# The later steps need only this part of the drawn and written documents.
LATER_PART = 1 / 6
# Of the documents in the first steps: drawn and written. In the later ones, keyed and typed as well.
FIRST_SHARES, LATER_SHARES = (0.7, 0.3), (0.2, 0.15, 0.35, 0.3)
TYPED = Path(__file__).parents[2] / "tests" / "extraction" / "layouts"


def fold_of(document: Keyed) -> int:
    return crc32(f"f{document.layout}".encode()) % FOLDS


def is_set_apart(written: Keyed) -> bool:
    """Some written pages are kept out of the first steps, so that they can test and calibrate as keyed ones do."""
    return fold_of(written) == 0


def fit_network(documents: Sequence[Keyed], effort: float, cache: Path, is_resumed: bool, seed: int) -> list[Weights]:
    """The weights that have seen all the documents; and then for each fold, those that have not seen it."""
    saved, first = cache / f"drawn-{seed}-{effort}.npz", seed * 10**6
    drawn_count, settings = ceil(FIRST_DRAWN * effort), ceil(SETTINGS * effort)
    drawn = [drawn_example(first + index) for index in range(ceil(drawn_count * LATER_PART))]
    written = [_written(first + index, drawn_count) for index in range(ceil(settings * LATER_PART))]
    if not (is_resumed and saved.exists()):
        chance = np.random.default_rng(seed)
        more_drawn = [drawn_example(first + index) for index in range(len(drawn), drawn_count)]
        more_written = [_written(first + index, drawn_count) for index in range(len(written), settings)]
        sources = [_shuffled(drawn + more_drawn, chance), _shuffled([*chain(*written, *more_written)], chance)]
        weights, steps = initial_weights(drawn[0], chance), ceil(FIRST_STEPS * effort)
        np.savez(saved, **descend(weights, _mixed(sources, FIRST_SHARES, chance), steps, FIRST_RATE, chance))
    chance = np.random.default_rng(seed)
    sources = [_shuffled(drawn, chance), _shuffled([*chain(*written)], chance)]
    base, keyed, typed = dict(np.load(saved)), _examples(documents), _examples(typed_documents(TYPED))
    # A layout with many documents counts for more than one with few, but not for all of them. A real one counts most.
    sizes = Counter(document.layout for document in documents)
    fitted = []
    for fold in (None, *range(FOLDS)):
        odds = np.array([sizes[d.layout] ** -0.5 * (fold_of(d) != fold) / (1 + 2 * d.is_written) for d in documents])
        later = [_weighted(keyed, odds, chance) if odds.any() else sources[0], _shuffled(typed, chance)]
        mixed = _mixed(sources + later, LATER_SHARES, chance)
        fitted.append(descend(base, mixed, ceil(LATER_STEPS * effort), LATER_RATE, chance))
    return fitted


def _written(seed: int, most: int) -> list[Example]:
    return _examples(varied([each for each in islice(written_documents(seed), most) if not is_set_apart(each)], seed))


def _examples(documents: Iterable[Keyed]) -> list[Example]:
    return [keyed_example(document.reading.pages, document.answer) for document in documents]


def _mixed(
    sources: Sequence[Iterator[Example]], shares: Sequence[float], chance: np.random.Generator
) -> Iterator[Example]:
    while True:
        yield next(sources[chance.choice(len(shares), p=shares)])


def _shuffled(examples: Sequence[Example], chance: np.random.Generator) -> Iterator[Example]:
    while True:
        yield from (examples[index] for index in chance.permutation(len(examples)))


def _weighted(examples: Sequence[Example], weights: np.ndarray, chance: np.random.Generator) -> Iterator[Example]:
    while True:
        yield examples[chance.choice(len(examples), p=weights / weights.sum())]
