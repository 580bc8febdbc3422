"""The phrases of vocabulary.toml, and what each means."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

from rapidfuzz import process
from rapidfuzz.distance import OSA

from invoice_assets.model.holds import STATUSES
from invoice_assets.questions.words import is_slip

ALTERNATIVES = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]")


class Vocabulary:
    def __init__(self, patterns_by_meaning: dict[str, str]) -> None:
        self._meanings = {tuple(code.split("_")): f"state:{code}" for code in STATUSES}
        for meaning, patterns in patterns_by_meaning.items():
            for pattern in re.split(r",\s|\n", patterns):
                self._meanings |= {phrase: meaning for phrase in expand(pattern) if phrase}
        self._longest = max(map(len, self._meanings))
        self._words = sorted({word for phrase in self._meanings for word in phrase})
        self._known = set(self._words)

    def knows(self, word: str) -> bool:
        """Whether any phrase has the word."""
        return word in self._known

    def meaning(self, *words: str) -> str | None:
        return self._meanings.get(words)

    def longest_phrase(self, words: Sequence[str]) -> int:
        """How many of the words, from the first, make a phrase."""
        lengths = range(min(self._longest, len(words)), 0, -1)
        return next((length for length in lengths if tuple(words[:length]) in self._meanings), 0)

    def respell(self, typed: str) -> str | None:
        """The word that was meant, if all the likeliest have one meaning."""
        near = process.extract(typed, self._words, scorer=OSA.distance, score_cutoff=2, limit=None)
        slips = [(word, edits) for word, edits, _ in near if is_slip(typed, word)]
        nearest = [word for word, edits in slips if edits == slips[0][1]]
        likeliest = [word for word in nearest if set(word) == set(typed)] or nearest
        return likeliest[0] if len({self.meaning(word) for word in likeliest}) == 1 else None


def expand(pattern: str) -> Iterator[tuple[str, ...]]:
    if not (match := ALTERNATIVES.search(pattern)):
        yield tuple(pattern.split())
        return
    choices = match[1].split("|") if match[1] else ["", *match[2].split("|")]
    for choice in choices:
        yield from expand(pattern[: match.start()] + choice + pattern[match.end() :])


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8")))
