"""A page's text as sentences, wherever they wrap. A caption or a value that stands alone is a sentence too."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from invoice_assets.extraction.layout.phrases import find_phrases
from invoice_assets.extraction.layout.places import Place, places_for
from invoice_assets.extraction.layout.sheet import Cell, Sheet
from invoice_assets.extraction.layout.vocabulary import Label
from invoice_assets.model.invoice import Evidence

# A full stop ends no sentence after a short capitalised word, a day's number or a common abbreviation.
STOP = re.compile(r"(\S*)[.!?] (?=[^\W\d])")
ABBREVIATION = re.compile(r"(?:.*\W)?(?:[A-ZÀ-Þ][^\W\d]{0,3}|[^\W\d]|n[or]|num|ref|art|ca|bzw|ggf|inkl|nro)|\d\d?")
# With a capital, these open a sentence of their own, even where the line above lacks its full stop.
OPENINGS = frozenset({"condition", "offer", "method_field", "pay_to", "do_not_pay"})
# With one of these, a sentence states no fact.
HEDGES = frozenset({"condition", "offer", "negation"})
FULL_LINE = 55
MOST_LINES = 12
PHRASE_WORDS = 3


@dataclass(frozen=True, eq=False)
class Sentence:
    text: str
    pieces: tuple[tuple[int, Cell], ...]
    """Each cell that it runs through, with where the cell's text starts in `text`. The first may start before it."""
    phrases: tuple[Label, ...]

    @cached_property
    def concepts(self) -> frozenset[str]:
        return frozenset().union(*(phrase.concepts for phrase in self.phrases))

    @property
    def cell(self) -> Cell:
        return self.pieces[0][1]

    def saying(self, *concepts: str) -> list[Label]:
        return [phrase for phrase in self.phrases if not phrase.concepts.isdisjoint(concepts)]

    def before(self, phrase: Label) -> frozenset[str]:
        return frozenset().union(*(other.concepts for other in self.phrases if other.start < phrase.start))

    def locate(self, offset: int) -> tuple[Cell, int]:
        start, cell = self.pieces[bisect_right(self.pieces, offset, key=lambda piece: piece[0]) - 1]
        return cell, offset - start

    def evidence(self, reason: str, start: int = 0, end: int | None = None) -> Evidence:
        """Of as much as stands on the first line."""
        cell, offset = self.locate(start)
        return cell.evidence(reason, offset, min(offset + (end or len(self.text)) - start, len(cell.text)))


class Prose:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.sentences = [sentence for cells in _paragraphs(sheet) for sentence in _sentences(sheet, cells)]
        self._by_cell: dict[Cell, list[tuple[int, Sentence]]] = {}
        for sentence in self.sentences:
            for start, cell in sentence.pieces:
                self._by_cell.setdefault(cell, []).append((start, sentence))

    def saying(self, *concepts: str) -> list[tuple[Sentence, Label]]:
        return [(sentence, phrase) for sentence in self.sentences for phrase in sentence.saying(*concepts)]

    def sentences_of(self, cell: Cell) -> list[Sentence]:
        return [sentence for _, sentence in self._by_cell.get(cell, ())]

    def sentence_at(self, cell: Cell, offset: int) -> tuple[Sentence, int]:
        """The sentence that has this place of the cell, and the place in its text."""
        start, sentence = [piece for piece in self._by_cell[cell] if piece[0] + offset >= 0][-1]
        return sentence, start + offset

    def places_after(self, sentence: Sentence, phrase: Label) -> Iterator[Place]:
        """Where its value may stand, the likeliest first."""
        cell, last = sentence.locate(phrase.end - 1)
        if following := re.search(r"\w", sentence.text[phrase.end :]):
            next_cell, offset = sentence.locate(phrase.end + following.start())
            if next_cell is not cell:
                yield Place(next_cell, offset, 0.0)
        label = phrase._replace(start=max(last + 1 - (phrase.end - phrase.start), 0), end=last + 1)
        yield from places_for(self.sheet, cell, label)


def _paragraphs(sheet: Sheet) -> Iterator[list[Cell]]:
    taken: set[Cell] = set()
    for cell in sheet.cells:
        if cell not in taken:
            cells = [cell]
            while len(cells) < MOST_LINES and (below := _next_line(sheet, cells)) and below not in taken:
                cells.append(below)
            taken.update(cells)
            yield cells


def _next_line(sheet: Sheet, cells: list[Cell]) -> Cell | None:
    cell, words = cells[-1], cells[-1].text.split()
    if (len(words) < 3 and len(cells) == 1) or cell.text.endswith((".", "!", "?")):
        return None
    below = sheet.under(cell, lines=1.2)
    if below is None or not below.text:
        return None
    shifts = (below.box.left - cell.box.left, below.box.right - cell.box.right)
    if min(*map(abs, shifts), abs(sum(shifts))) > 2 * cell.height:
        return None
    ending = " ".join(words[-PHRASE_WORDS:])
    across = find_phrases(" ".join([ending, *below.text.split()[:PHRASE_WORDS]]), sheet.label_languages)
    if below.text[0].islower() or any(phrase.start < len(ending) < phrase.end for phrase in across):
        return below
    opening = find_phrases(below.text, sheet.label_languages)[:1]
    if opening and opening[0].start == 0 and opening[0].concepts & OPENINGS:
        return None
    return below if len(cell.text) >= FULL_LINE or (words and words[-1].islower() and len(words) > 2) else None


def _sentences(sheet: Sheet, cells: list[Cell]) -> Iterator[Sentence]:
    text = " ".join(cell.text for cell in cells)
    starts = list(accumulate((len(cell.text) + 1 for cell in cells[:-1]), initial=0))
    stops = (stop for stop in STOP.finditer(text) if text[stop.end()].isupper())
    ends = [stop.end() for stop in stops if not ABBREVIATION.fullmatch(stop[1])]
    for start, end in pairwise((0, *ends, len(text))):
        lines = range(bisect_right(starts, start) - 1, bisect_right(starts, max(end - 1, 0)))
        pieces = tuple((starts[line] - start, cells[line]) for line in lines)
        own = text[start:end].rstrip()
        yield Sentence(own, pieces, find_phrases(own, sheet.label_languages))
