"""The wording of what a page says in sentences: how to pay, whose account that is, what the invoice replaces.

Phrases are kept apart from labels, so that a new one cannot change which figure is taken for the total.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache

from invoice_assets.extraction.layout.vocabulary import TOKEN, Label, vocabulary
from invoice_assets.values.text import plain

# A phrase this long is no accident, so it shows the language of a sentence that differs from the page's.
SHORTEST_TELLING = 7
SHORTEST_STEM = 4


@lru_cache(maxsize=20_000)
def find_phrases(text: str, languages: frozenset[str]) -> tuple[Label, ...]:
    """The longest at each place, from left to right."""
    phrases = vocabulary().phrases
    if not (matches := list(_matches(text))):
        return ()
    telling = (phrases[key] for _, _, key in matches if len(key) >= SHORTEST_TELLING)
    languages = languages.union(*(named for named in telling if languages.isdisjoint(named)))
    found: list[Label] = []
    for start, end, key in sorted(matches, key=lambda match: (match[0], -match[1], -len(match[2]))):
        concepts = frozenset().union(*(named for code, named in phrases[key].items() if code in languages))
        if concepts and (not found or start >= found[-1].end):
            found.append(Label(start, end, key, concepts))
    return tuple(found)


def concepts_in(text: str, languages: frozenset[str]) -> frozenset[str]:
    return frozenset().union(*(phrase.concepts for phrase in find_phrases(text, languages)))


def _matches(text: str) -> Iterator[tuple[int, int, str]]:
    tokens = list(TOKEN.finditer(text))
    for first, opening in enumerate(tokens):
        key: str | None = ""
        for index in range(first, len(tokens)):
            whole, key = _continued(key, tokens[index][0])
            for phrase in whole:
                yield opening.start(), tokens[index].end(), phrase
            if key is None:
                break


@lru_cache(maxsize=50_000)
def _continued(start: str, word: str) -> tuple[list[str], str | None]:
    """The phrases that the word completes; and the start with the word, if a phrase goes on from there."""
    key = start + plain(word)
    lengths = range(max(len(start) + 1, SHORTEST_STEM), min(len(key), _longest()) + 1)
    whole = [each for each in (key, *(f"{key[:length]}*" for length in lengths)) if each in vocabulary().phrases]
    return whole, key if _opens_a_phrase(key) else None


def _opens_a_phrase(key: str) -> bool:
    keys = _sorted_keys()
    index = bisect_left(keys, key)
    return index < len(keys) and keys[index].startswith(key)


@cache
def _sorted_keys() -> list[str]:
    return sorted(vocabulary().phrases)


@cache
def _longest() -> int:
    return max(map(len, vocabulary().phrases))
