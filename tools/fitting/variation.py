"""Keyed documents with other names and a few lines missing, so that a network cannot learn them by heart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from invoice_assets.model.pages import Content, Line, Reading
from tools.fitting.corpus import Keyed

WORD = re.compile(r"[^\W\d_\u0370-\uffff]{4,}")
# A word that more documents than this print is a trade, a legal form or a place, and says something.
MOST_DOCUMENTS = 3
LOST_SHARES = (0, 0.04, 0.12)


def varied(documents: Sequence[Keyed], seed: int) -> Iterator[Keyed]:
    chance, by_length = Random(seed), defaultdict(list)
    printed = (" ".join(line.text for page in each.reading.pages for line in page.lines) for each in documents)
    counts = Counter(word for text in printed for word in set(WORD.findall(text.lower())))
    rare = [
        sorted({w for w in WORD.findall(" ".join(_names(d)).lower()) if counts[w] <= MOST_DOCUMENTS}) for d in documents
    ]
    for word in (word for words in rare for word in words):
        by_length[len(word)].append(word)
    for document, words in zip(documents, rare, strict=True):
        yield _varied(document, {word: chance.choice(by_length[len(word)]) for word in words}, chance)


def _names(document: Keyed) -> list[str]:
    """The supplier's, the buyer's, and the supplier's others."""
    answer = document.answer
    return [
        answer.expected.get("supplier_name") or "",
        answer.remarks.get("buyer_name") or "",
        *answer.supplier_aliases,
    ]


def _varied(document: Keyed, swaps: dict[str, str], chance: Random) -> Keyed:
    pattern, lost = re.compile("|".join(swaps) or "(?!)", re.IGNORECASE), chance.choice(LOST_SHARES)

    def swapped(found: re.Match[str]) -> str:
        new = swaps.get(found[0].lower(), found[0])
        return "".join(b.upper() if a.isupper() else b for a, b in zip(found[0], new, strict=False))

    def renamed(text: str) -> str:
        return pattern.sub(swapped, text)

    def lines(own: Sequence[Line]) -> Iterator[Line]:
        for line in own:
            if any(map(str.isdigit, line.text[-4:])) or line is own[0] or chance.random() >= lost:
                words = tuple(word._replace(text=renamed(word.text)) for word in line.words)
                yield replace(line, text=renamed(line.text), words=words)

    pages = tuple(replace(page, lines=tuple(lines(page.lines))) for page in document.reading.pages)
    supplier, buyer, *aliases = map(renamed, _names(document))
    answer = replace(
        document.answer,
        expected=document.answer.expected | ({"supplier_name": supplier} if supplier else {}),
        supplier_aliases=tuple(aliases),
        remarks=document.answer.remarks | {"buyer_name": buyer},
    )
    return document._replace(reading=Reading((Content(pages),)), answer=answer)
