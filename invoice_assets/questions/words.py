"""Text as words, and which slips of the keyboard are safe to forgive."""

import re
from dataclasses import dataclass

from rapidfuzz.distance import OSA

from invoice_assets.values.text import plain

WORD = re.compile(
    r"""
    \d{4}-\d\d-\d\d\b | \d\d?[/.-]\d\d?[/.-]\d{2,4}\b   # a date
    | \d+(?:[.,]\d+)*
    | (?<=\w)['’]s\b
    | ['’]\d\d\b                                        # a short year
    | [^\W\d_]+(?:['’](?!s\b)[^\W\d_]+)?
    | [<>!]= | [^\s.?!"“”'‘’`()\[\]:*_]
    """,
    re.VERBOSE,
)
NEGATION = re.compile(r"(do|does|did|is|are|was|were|has|have|had|ca|could|wo)nt|cannot")
# Below this length, one wrong letter is too often another word: lease and least, taxis and taxes.
LONG_WORD = 7


@dataclass(frozen=True)
class Word:
    text: str
    """In lower case, without accents or apostrophes."""
    start: int
    end: int


def split_words(text: str) -> list[Word]:
    return [Word(_fold(match[0]), match.start(), match.end()) for match in WORD.finditer(text)]


def _fold(word: str) -> str:
    if word[0] in "'’":
        return "'" + word[1:].lower()
    folded = plain(word).replace("'", "").replace("’", "")
    return "not" if NEGATION.fullmatch(folded) else folded


def singular(word: str) -> str:
    """A form shared by a noun and its plural; not always a word."""
    if len(word) < 3 or word.endswith("ss"):
        return word
    return re.sub(r"(ie|y)$", "i", re.sub(r"(?<=[sxh])es$|(?<=[sxh])e$|s$", "", word))


def is_slip(typed: str, meant: str) -> bool:
    """Whether a word that is not in the vocabulary can safely be taken for one that is."""
    if typed[0] != meant[0] or not typed.isalpha():
        return False
    edits = OSA.distance(typed, meant)
    if edits != 1:
        return edits == 2 and LONG_WORD <= len(typed) <= len(meant) + 1 and set(typed) == set(meant)
    is_swap_or_repeat = len(typed) >= max(len(meant), 3) and set(typed) == set(meant)
    is_omission = len(typed) < len(meant) and len(meant) >= 5
    return is_swap_or_repeat or is_omission or len(meant) >= LONG_WORD


def is_name_slip(typed: str, meant: str) -> bool:
    """Names are few and unlike each other, so more is forgiven."""
    if typed[0] != meant[0] or not (typed.isalpha() and meant.isalpha()):
        return False
    is_long = len(meant) > LONG_WORD + 1 or (len(meant) >= LONG_WORD and typed[:4] == meant[:4])
    is_long = is_long and len(typed) <= len(meant) + 1  # packaging is not packing
    allowed = 2 if is_long else 1 if max(len(typed), len(meant)) >= 5 else 0
    return OSA.distance(typed, meant) <= allowed or is_slip(typed, meant)
