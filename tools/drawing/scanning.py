"""Drawn type as the reader would give it: from a PDF's text, or with the faults of OCR."""

import re
from collections.abc import Iterator
from itertools import groupby
from random import Random
from typing import NamedTuple

from invoice_assets.model.pages import Box, Line, Page, PageView, Word
from invoice_assets.reading.pdf.text_lines import COLUMN_GAP
from invoice_assets.values.text import plain
from tools.drawing.boxes import Run
from tools.drawing.documents import DrawnPage

MISREAD = dict(zip("oOlI1i0eSscnrtuh.,:B58€£$", "00IlllOc5Semifnb,..8S3efS", strict=True))
WORD = re.compile(r"\S+")


class Truth(NamedTuple):
    """A stretch of a line, with its roles."""

    line: Line
    start: int
    end: int
    roles: frozenset[str]


class Scanner(Random):
    def __init__(self, seed: int, may_be_ocr: bool = True) -> None:
        super().__init__(seed)
        self.is_ocr = self.random() < 0.55 and may_be_ocr
        self.noise = self.choice([0.1, 0.1, 0.3, 1, 3]) * self.is_ocr
        self.column_gap = self.uniform(0.8, 1.5) if self.is_ocr else COLUMN_GAP
        self.slope = self.gauss(0, 0.003) * self.is_ocr

    def read(self, drawn: DrawnPage, number: int) -> tuple[Page, list[Truth]]:
        runs = [piece for run in self._joined(drawn.runs) for piece in self._cut(run)]
        runs = [run for run in runs if self.random() > self.noise * (0.02 if len(run.text) < 2 else 0.002)]
        runs += [self._speck(drawn) for _ in range(int(self.random() * 3 * min(self.noise * 3, 2)))]
        lines, truths = [], []
        for run in runs:
            run, confidence = self._misread(run) if self.is_ocr else (run, 1.0)
            lines.append(self._line(run, confidence))
            start = 0
            for roles, characters in groupby(run.roles):
                end = start + len(list(characters))
                truths.append(Truth(lines[-1], start, end, frozenset(roles.split())))
                start = end
        return Page(PageView(number, drawn.width, drawn.height), tuple(lines)), [t for t in truths if t.roles]

    def _joined(self, runs: list[Run]) -> Iterator[Run]:
        """Type on one baseline with no wide gap is one line, whatever boxes it came from."""
        for _, level in groupby(sorted(runs, key=lambda r: (round(r.top / 2), r.edges[0])), lambda r: round(r.top / 2)):
            last, *later = level
            for run in later:
                if 0 <= run.edges[0] - last.edges[-1] < self.column_gap * min(run.size, last.size):
                    roles = [*last.roles, "", *run.roles]
                    last = last._replace(text=f"{last.text} {run.text}", edges=last.edges + run.edges, roles=roles)
                else:
                    yield last
                    last = run
            yield last

    def _cut(self, run: Run) -> Iterator[Run]:
        """At a run of spaces; and now and then at one, above all after a colon or a currency sign."""
        start = end = -1
        for word in (*WORD.finditer(run.text), None):
            odds = self.noise * 0.004 + 0.06 * (run.text[end - 1 : end] in (":", "$", "€"))
            if end > 0 and (word is None or word.start() - end > 2 or self.random() < odds):
                yield Run(run.text[start:end], run.edges[start : end + 1], run.roles[start:end], run.top, run.size)
                start = -1
            if word:
                start, end = word.start() if start < 0 else start, word.end()

    def _misread(self, run: Run) -> tuple[Run, float]:
        kept = []
        squeeze = 0.5 if self.random() < 0.06 * self.noise + 0.02 else 0.004
        for index, character in enumerate(run.text):
            if character == " " and self.random() < squeeze:
                continue
            if self.random() < self.noise * (0.002 if character.isdigit() else 0.008):
                character = MISREAD.get(character, character)
            elif not character.isascii() and self.random() < 0.15 * self.noise:
                character = plain(character)[:1] or character
            kept.append((index, character))
        text = "".join(character for _, character in kept)
        edges = [*(run.edges[index] for index, _ in kept), run.edges[-1]]
        is_unsure = text.replace(" ", "") != run.text.replace(" ", "") or self.random() < 0.08 + 0.1 * self.noise
        confidence = self.uniform(0.4, 0.95) if is_unsure else self.uniform(0.97, 1)
        return Run(text, edges, [run.roles[index] for index, _ in kept], run.top, run.size), confidence

    def _speck(self, page: DrawnPage) -> Run:
        """A stamp, a signature, a picture or dirt."""
        text = self.choice(
            ["PAID", "COPY", "RECEIVED", "m", "e", "S", "中", "1", "8", "Jhn Sh", "2044374020", "-", "DO"]
        )
        size, left = self.uniform(5, 22), self.uniform(0, page.width * 0.9)
        edges = [left + index * size / 2 for index in range(len(text) + 1)]
        return Run(text, edges, [""] * len(text), self.uniform(0, page.height), size)

    def _line(self, run: Run, confidence: float) -> Line:
        words = tuple(Word(w[0], run.edges[w.start()], run.edges[w.end()]) for w in WORD.finditer(run.text))
        box = Box(run.edges[0], run.top, run.edges[-1], run.top + run.size)
        if not self.is_ocr:
            return Line(run.text, box, words)
        # OCR's boxes follow the ink.
        top = run.top + run.size * self.gauss(0.0, 0.06) + self.slope * box.left
        height = run.size * self.gauss(1.05 if re.search("[gjpqy,(/]", run.text) else 0.9, 0.07)
        box = Box(box.left + self.gauss(-0.5, 0.5), top, box.right + self.gauss(0.5, 0.5), top + height)
        return Line(run.text, box, words, "ocr", confidence)
