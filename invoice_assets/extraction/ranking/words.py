"""The words in and around each candidate, as hashes. Letter groups let an unknown or misread word say something."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np

from invoice_assets.extraction.candidates.spans import Candidate
from invoice_assets.extraction.layout.sheet import Cell
from invoice_assets.values.text import label_key

BUCKETS = 2**15
# The label files' concepts have the first buckets to themselves, so that fitting can hide them.
CONCEPT_BUCKETS = 1024
OWN, BEFORE, AFTER, ABOVE = SLOTS = range(4)
TOKEN = re.compile(r"[\u2e80-\ud7af]|[^\W\d_\u2e80-\ud7af]+|\d+|\S")
SHAPES = ((re.compile(r"[^\W\d_]+"), "a"), (re.compile(r"\d{5,}"), "n"), (re.compile(r"\d"), "9"))
FIRST_TOKENS, LAST_TOKENS = 7, 3

Bag = tuple[list[int], list[float]]


def word_bags(candidates: Sequence[Candidate], headings: Sequence[Cell | None]) -> tuple[np.ndarray, ...]:
    """For each entry: its candidate and slot as one index, its bucket and its weight."""
    places, bags = [], []
    for index, (candidate, heading) in enumerate(zip(candidates, headings, strict=True)):
        for slot, cell, start, end in _stretches(candidate, heading):
            concepts = [label.concepts for label in cell.labels if label.start < end and label.end > start]
            places.append(index * len(SLOTS) + slot)
            bags.append(_bag(cell.text[start:end], tuple(concepts[-2:] if slot == BEFORE else concepts[:3]), slot))
    return (
        np.repeat(np.array(places, np.int32), [len(buckets) for buckets, _ in bags]),
        np.fromiter(chain.from_iterable(buckets for buckets, _ in bags), np.uint16),
        np.fromiter(chain.from_iterable(weights for _, weights in bags), np.float16),
    )


def _stretches(candidate: Candidate, heading: Cell | None) -> Iterator[tuple[int, Cell, int, int]]:
    cell, start, end = candidate.cell, candidate.start, candidate.end
    yield OWN, cell, start, end
    if start:
        yield BEFORE, cell, max(start - 36, 0), start
    if end < len(cell.text):
        yield AFTER, cell, end, end + 16
    if heading and len(heading.line.words) > 2 and (candidate.number or candidate.date or candidate.is_code):
        # Captions that are set close together are read as one cell.
        left, right = cell.extent(start, end)
        over = [word.text for word in heading.line.words if word.left < right + 4 and word.right > left - 4]
        if over and (first := heading.text.find(" ".join(over))) >= 0:
            yield ABOVE, heading, first, first + len(" ".join(over))


@lru_cache(maxsize=20_000)
def _bag(text: str, concepts: tuple[frozenset[str], ...], slot: int) -> Bag:
    tokens = TOKEN.findall(text)
    if slot != OWN:
        tokens = tokens[-6:] if slot == BEFORE else tokens[: 2 if slot == AFTER else 5]
    elif len(tokens) > FIRST_TOKENS + LAST_TOKENS:
        tokens = tokens[:FIRST_TOKENS] + tokens[-LAST_TOKENS:]
    buckets = sorted({crc32(concept.encode()) % CONCEPT_BUCKETS for named in concepts for concept in named})
    if tokens:
        buckets += [_bucket(f"^{_word(tokens[0])}"), _bucket(f"${_word(tokens[-1])}")]
    if slot == OWN and len(text) < 24 and not text.isalpha():
        for pattern, shape in SHAPES:
            text = pattern.sub(shape, text)
        buckets.append(_bucket(f"={text}"))
    weights = [0.5] * len(buckets)
    for token in tokens:
        pieces = _pieces(token)
        buckets += pieces
        weights += [len(tokens) ** -0.5, *[(len(tokens) * len(pieces)) ** -0.5] * (len(pieces) - 1)]
    return buckets, weights


def _word(token: str) -> str:
    return str(min(len(token), 12)) if token.isdigit() else label_key(token)


@lru_cache(maxsize=50_000)
def _pieces(token: str) -> list[int]:
    word = f"<{_word(token)[:24]}>"
    return [_bucket(word), *(_bucket(word[start : start + 4]) for start in range(len(word) - 3) if len(word) > 4)]


def _bucket(text: str) -> int:
    return CONCEPT_BUCKETS + crc32(text.encode(errors="replace")) % (BUCKETS - CONCEPT_BUCKETS)
