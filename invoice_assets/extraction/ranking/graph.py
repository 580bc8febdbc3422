"""All that the network is told of a document."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from math import log1p
from typing import NamedTuple

import numpy as np

from invoice_assets.extraction.candidates.spans import Candidate
from invoice_assets.extraction.layout.sheet import Sheet, count_letters
from invoice_assets.extraction.ranking.coincidences import coincidences
from invoice_assets.extraction.ranking.neighbours import NONE, Neighbours
from invoice_assets.extraction.ranking.roles import ROLES_BY_KIND
from invoice_assets.extraction.ranking.words import word_bags
from invoice_assets.values.names import has_legal_form
from invoice_assets.values.text import squeezed

DOMAIN = re.compile(r"(?:@|www\.|https?://(?:www\.)?|^(?=[a-z-]+\.[a-z]{2,3}$))([\w-]+)\.")
PAGE_NUMBER = re.compile(
    r"(?i)\b(?:page|seite|blatt|p[aá]g(?:ina)?|strona|strana|sida|side|sivu|blad|folha|hoja)"
    r"\.?(?: no\.?)?:? ?(\d{1,3})\b"
    r"|^(\d) ?(?:/|of) ?\d$"
)
# Names that begin alike are taken together: a logo, a letterhead and a web address.
STEM = 6


class Graph(NamedTuple):
    """With a row for each candidate, but for the words."""

    features: np.ndarray
    links: np.ndarray
    """The cell that it is in, and those before, after, above and below it and at the head of its column; or -1."""
    groups: np.ndarray
    """A candidate that stands for its cell, row, block, column, value, page and document."""
    previous_page: np.ndarray
    kinds: np.ndarray
    """Whether it can have each role."""
    word_places: np.ndarray
    word_buckets: np.ndarray
    word_weights: np.ndarray


def build_graph(sheet: Sheet, candidates: Sequence[Candidate]) -> Graph:
    near = Neighbours(sheet, candidates)
    keys = [_key(candidate) for candidate in candidates]
    value, row, page = (_first_of(labels) for labels in (keys, near.row.tolist(), near.page.tolist()))
    kinds = np.array([[bool(getattr(candidate, kind)) for kind in ROLES_BY_KIND] for candidate in candidates])
    shapes = np.array([_shape(candidate) for candidate in candidates])
    features = [np.array(near.features()).T, kinds, shapes, coincidences(candidates), _echoes(sheet, candidates, keys)]
    return Graph(
        np.clip(np.hstack(features), -4, 4).astype(np.float16),
        np.stack([near.cell, near.before, near.after, near.above, near.below, near.heading], axis=1),
        np.stack([near.cell, row, near.block, near.column, value, page, np.zeros_like(page)], axis=1),
        np.where(page > 0, page[page - 1], NONE),
        np.repeat(kinds, [len(roles) for roles in ROLES_BY_KIND.values()], axis=1),
        *word_bags(candidates, [None if index == NONE else sheet.cells[index] for index in near.heading.tolist()]),
    )


def _first_of(labels: Sequence[Hashable]) -> np.ndarray:
    firsts: dict[Hashable, int] = {}
    return np.array([firsts.setdefault(label, index) for index, label in enumerate(labels)])


def _key(candidate: Candidate) -> Hashable:
    if candidate.date:
        return candidate.date.day_first or candidate.date.month_first
    if candidate.number:
        return abs(candidate.number.value)
    text = candidate.text
    if domain := "." in text and DOMAIN.search(text):
        return squeezed(domain[1])[:STEM]
    return squeezed(text)[: None if candidate.is_code else STEM]


def _shape(candidate: Candidate) -> list[float]:
    text, cell, number = candidate.text, candidate.cell, candidate.number
    letters = count_letters(text)
    found = [log1p(len(text)) / 2, letters / len(text), sum(map(str.isdigit, text)) / len(text), log1p(text.count(" "))]
    found += [text.isupper(), text.istitle(), text[0].islower(), candidate.start == 0, candidate.end == len(cell.text)]
    found += [letters > 3 and has_legal_form(text), cell.is_ocr, 1 - cell.line.confidence]
    if number is None:
        return found + [0] * 9
    size = abs(number.value)
    found += [number.decimals == 0, number.decimals == 2, bool(number.mark), number.is_percent, number.value < 0]
    return [*found, size == 0, size == 1, size % 1 == 0, log1p(size) / 6]


def _echoes(sheet: Sheet, candidates: Sequence[Candidate], keys: Sequence[Hashable]) -> np.ndarray:
    """Where else it is printed, and what number its page gives itself."""
    cells = Counter(key for key, _ in {(key, c.cell) for key, c in zip(keys, candidates, strict=True)})
    on_page = {(candidate.cell.page, candidate.text) for candidate in candidates}
    domains = {squeezed(found[1]) for cell in sheet.cells if "." in cell.text and (found := DOMAIN.search(cell.text))}
    stems = {domain[:length] for domain in domains for length in range(3, STEM + 1)}
    numbered = ((cell.page, PAGE_NUMBER.search(cell.text)) for cell in sheet.cells if cell.numbers or "/" in cell.text)
    page_numbers = {page: int(found[1] or found[2]) for page, found in numbered if found}
    return np.array([
        (
            log1p(cells[key] - 1), (c.cell.page - 1, c.text) in on_page, (c.cell.page + 1, c.text) in on_page,
            key in stems, c.is_name and squeezed(c.text.partition(" ")[0])[:STEM] in stems,
            page_numbers.get(c.cell.page) == 1, page_numbers.get(c.cell.page, 0) > 1,
        )
        for c, key in zip(candidates, keys, strict=True)
    ])  # fmt: skip
