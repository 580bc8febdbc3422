"""The phrases of vocabulary.toml, and what each means."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from invoice_assets.model.holds import STATUSES
from invoice_assets.questions.words import is_slip, split_words

ALTERNATIVES = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]")
GAP, END = "~", ""


class Vocabulary:
    """A tree of words, in which `END` leads to the meaning of the words so far."""

    def __init__(self, patterns_by_meaning: dict[str, str]) -> None:
        self._gap = set(re.findall(r"[\w']+", patterns_by_meaning.pop("gap")))
        meanings: dict[tuple[str, ...], str] = {(word,): "filler" for word in self._gap}
        for code, status in STATUSES.items():
            meanings |= {
                tuple(word.text for word in split_words(name)): f"state:{code}" for name in (code, status.label)
            }
        for meaning, patterns in patterns_by_meaning.items():
            for number, pattern in enumerate(re.split(r",\s|\n", patterns), 1):
                meanings |= {phrase: meaning.replace("#", str(number)) for phrase in expand(pattern) if phrase}
        self._tree: dict[str, Any] = {}
        for phrase, meaning in meanings.items():
            node = self._tree
            for word in phrase[phrase[0] == GAP :]:
                node = node.setdefault(word, {})
            node[END] = meaning
        self._known = {word for phrase in meanings for word in phrase}
        self._words = sorted(self._known)

    def knows(self, word: str) -> bool:
        """Whether any phrase has the word."""
        return word in self._known

    def meaning(self, *words: str) -> str | None:
        length, meaning = self.longest_phrase(words)
        return meaning if length == len(words) else None

    def longest_phrase(self, words: Sequence[str]) -> tuple[int, str | None]:
        """How many of the words, from the first, make a phrase, and its meaning."""
        return max(self._phrases(self._tree, words, 0), key=lambda found: found[0], default=(0, None))

    def _phrases(self, node: dict[str, Any], words: Sequence[str], at: int) -> Iterator[tuple[int, str]]:
        if END in node:
            yield at, node[END]
        if at < len(words) and words[at] in node:
            yield from self._phrases(node[words[at]], words, at + 1)
        if GAP in node:
            yield from self._phrases(node[GAP], words, at)
            if at < len(words) and words[at] in self._gap:
                yield from self._phrases({GAP: node[GAP]}, words, at + 1)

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
