"""The words that invoices are printed with, and where they stand in a run of text."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from invoice_assets.values.text import label_key, plain

LABELS = Path(__file__).with_name("labels")
# A word ends where a capital follows a small letter, since OCR loses spaces. Each Chinese or Japanese sign is one.
TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\d_]+?(?:(?<=[a-z])(?=[A-Z])|(?![^\W\d_\u3040-\u9fff]))|\d+|[#&°№]")
CODE_GOES_ON = re.compile(r"[-/_]?\d")
CHOICE = re.compile(r"\{(.*?)\}")
SUM_CONCEPTS = frozenset({"total", "net", "gross", "tax"})
MOST_TOKENS = 7
LEAST_LETTERS_OF_LANGUAGE = 7
SHORTEST_WITH_DIGIT = 5
SHORTEST_WITH_SLIP = 6
SHORTEST_WITH_TWO_SLIPS = 12

Token = tuple[int, int, str]
"""Start, end and key."""


class Label(NamedTuple):
    start: int
    end: int
    key: str
    concepts: frozenset[str]


@dataclass
class Vocabulary:
    meanings: dict[str, dict[str, set[str]]] = field(default_factory=dict)
    """By key, then by language: the concepts that it names."""
    phrases: dict[str, dict[str, set[str]]] = field(default_factory=dict)
    """The same, for the wording of sentences."""
    languages: frozenset[str] = frozenset()


@cache
def vocabulary() -> Vocabulary:
    loaded = Vocabulary()
    for path in sorted(LABELS.glob("*.toml")):
        sections = tomllib.loads(path.read_text(encoding="utf-8"))
        loaded.languages |= {path.stem}
        for concept, spellings in sections.pop("phrases").items():
            for key in _expand("".join(plain(spellings).split())):
                loaded.phrases.setdefault(key, {}).setdefault(path.stem, set()).add(concept)
        for section in sections.values():
            for concept, spellings in section.items():
                for key in _expand(label_key(spellings.replace("\n", ""))):
                    loaded.meanings.setdefault(key, {}).setdefault(path.stem, set()).add(concept)
    return loaded


def _expand(spellings: str) -> Iterator[str]:
    for spelling in spellings.split(","):
        yield from map("".join, product(*(piece.split("|") for piece in CHOICE.split(spelling))))


@lru_cache(maxsize=20_000)
def find_labels(text: str, languages: frozenset[str] | None, forgive_slips: bool = False) -> tuple[Label, ...]:
    """The longest label at each place, from left to right. Without `languages`, those of every language."""
    tokens = [(found.start(), found.end(), label_key(found[0])) for found in TOKEN.finditer(text)]
    labels = []
    position = 0
    while position < len(tokens):
        window = tokens[position : position + MOST_TOKENS]
        label = _longest_label(text, window, languages)
        if forgive_slips and position == 0:
            slipped = _longer_slipped_label(text, window, label, languages)
            if not (slipped or label) and len(window) > 1 and len(window[0][2]) >= SHORTEST_WITH_TWO_SLIPS:
                slipped = _longer_slipped_label(text, window[:1], None, languages)
            label = slipped or label
        position += sum(end <= label.end for _, end, _ in window) if label else 1
        if label:
            labels.append(label)
    return tuple(labels)


def _longest_label(text: str, tokens: list[Token], languages: frozenset[str] | None) -> Label | None:
    meanings = vocabulary().meanings
    start, key, longest = tokens[0][0], "", None
    has_digit = False
    for token_start, end, token_key in tokens:
        if longest and _starts_code(text, (token_start, end, token_key)) and not text[start:end].isupper():
            break
        key += token_key
        if is_digit := text[token_start].isdigit():
            has_digit = True
            is_in_word = text[end : end + 1].isalpha() or text[start:token_start].isalpha()
            if end - token_start > 2 or not is_in_word:
                break  # a digit stands for a letter only inside a word
        if key not in meanings or (has_digit and len(key) < SHORTEST_WITH_DIGIT + 2 * is_digit):
            continue
        if concepts := _concepts(key, languages):
            longest = Label(start, end, key, concepts | _inherited(longest, concepts))
    return longest


def _starts_code(text: str, token: Token) -> bool:
    """As the capitals do in "Invoice NO-1042", which are then no part of the label."""
    start, end, _ = token
    return text[start:end].isupper() and text[start - 1 : start] == " " and CODE_GOES_ON.match(text, end) is not None


def _inherited(opening: Label | None, concepts: frozenset[str]) -> frozenset[str]:
    """What a longer label keeps of the one that it opens with."""
    if opening is None:
        return frozenset()
    if all(concept.endswith("_column") for concept in concepts):
        return opening.concepts & SUM_CONCEPTS  # "Total amt" heads a column, and is a total too
    if "other_title" in opening.concepts and "other_title" not in concepts and "invoice_title" not in concepts:
        return frozenset({"other_title_opening"})  # "Quotation no." may be all the title there is
    return frozenset()


def _longer_slipped_label(
    text: str, tokens: list[Token], exact: Label | None, languages: frozenset[str] | None
) -> Label | None:
    """The label that all the words before the first figure or colon spell, but for a misread letter or two."""
    from rapidfuzz import distance, process  # slow to import, and only OCR needs it

    words = []
    for token in tokens:
        if text[token[0] : token[0] + 2].isdigit() or ":" in text[: token[0]] or _starts_code(text, token):
            break
        words.append(token)
    key = "".join(word[2] for word in words)
    if len(key) < SHORTEST_WITH_SLIP or (exact and len(exact.key) >= len(key) - 1):
        return None
    slips = 2 if len(key) >= SHORTEST_WITH_TWO_SLIPS else 1
    by_length = _keys_by_length(languages)
    near = [*by_length[len(key)], *by_length[len(key) + 1], *by_length[len(key) - 1]]
    nearest = process.extractOne(key, near, scorer=distance.OSA.distance, score_cutoff=slips)
    return Label(words[0][0], words[-1][1], nearest[0], _concepts(nearest[0], languages)) if nearest else None


@lru_cache(maxsize=50)
def _keys_by_length(languages: frozenset[str] | None) -> dict[int, list[str]]:
    by_length = defaultdict(list)
    for key, by_language in vocabulary().meanings.items():
        if languages is None or not languages.isdisjoint(by_language):
            by_length[len(key)].append(key)
    return by_length


@lru_cache(maxsize=20_000)
def _concepts(key: str, languages: frozenset[str] | None) -> frozenset[str]:
    by_language = vocabulary().meanings[key]
    return frozenset().union(*(named for code, named in by_language.items() if languages is None or code in languages))


def detect_languages(texts: list[str]) -> list[str]:
    """The languages other than English that the labels are in, the best attested first."""
    meanings = vocabulary().meanings
    weights = {label.key: _weight(text, label) for text in texts for label in find_labels(text, None)}
    unexplained = {key for key in weights if "en" not in meanings[key] and _letters(key) > 3}
    languages: list[str] = []
    while unexplained:
        votes: Counter[str] = Counter()
        for key in unexplained:
            votes.update(dict.fromkeys(meanings[key], weights[key]))
        best = max(sorted(votes), key=votes.__getitem__)
        if votes[best] < LEAST_LETTERS_OF_LANGUAGE:
            break
        languages.append(best)
        unexplained = {key for key in unexplained if best not in meanings[key]}
    return languages


def _weight(text: str, label: Label) -> int:
    """A short word may be any language's by chance, unless it stands alone as a title."""
    is_title = len(label.key) >= len(text) - 1 and any(concept.endswith("_title") for concept in label.concepts)
    return max(_letters(label.key), LEAST_LETTERS_OF_LANGUAGE * is_title)


def _letters(key: str) -> int:
    """A Chinese or Japanese sign says as much as three."""
    return len(key) * (3 if key[0] >= "\u3040" else 1)
