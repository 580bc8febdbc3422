"""The candidates of a document: each cell, and the numbers, dates, codes and names inside it."""

from collections.abc import Iterator
from dataclasses import dataclass

from invoice_assets.extraction.candidates.codes import code_spans
from invoice_assets.extraction.candidates.names import name_spans, recurring_words
from invoice_assets.extraction.layout.sheet import Cell, Number, Sheet
from invoice_assets.model.invoice import Evidence
from invoice_assets.values.dates import PrintedDate, bare_date, find_dates


@dataclass(eq=False, slots=True)
class Candidate:
    """One stretch of text may be several things, as 20260314 is a number, a date and a code."""

    cell: Cell
    start: int
    end: int
    number: Number | None = None
    date: PrintedDate | None = None
    is_code: bool = False
    is_name: bool = False

    @property
    def text(self) -> str:
        return self.cell.text[self.start : self.end]

    @property
    def is_cell(self) -> bool:
        return self.end - self.start == len(self.cell.text)

    def evidence(self, reason: str) -> Evidence:
        return self.cell.evidence(reason, self.start, self.end)


def find_candidates(sheet: Sheet) -> list[Candidate]:
    """The whole cells come first, in the sheet's order."""
    found = {(cell, 0, len(cell.text)): Candidate(cell, 0, len(cell.text)) for cell in sheet.cells}
    recurring = recurring_words(sheet)

    def at(cell: Cell, start: int, end: int) -> Candidate:
        return found.setdefault((cell, start, end), Candidate(cell, start, end))

    for cell in sheet.cells:
        for number in cell.numbers:
            at(cell, number.start, number.end).number = number
        for printed in cell.dates or _obscure_dates(cell):
            at(cell, printed.start, printed.end).date = printed
        for span in code_spans(cell):
            at(cell, *span).is_code = True
        for span in name_spans(cell, recurring):
            at(cell, *span).is_name = True
    return list(found.values())


def _obscure_dates(cell: Cell) -> Iterator[PrintedDate]:
    """One that has no separators, or that only another reading of the pixels makes a date."""
    if not cell.text[-1].isdigit():
        return
    start = next(index for index, character in enumerate(cell.text) if character.isdigit())
    reread = (printed for reading in cell.line.alternatives for printed in find_dates(reading))
    if printed := bare_date(cell.text, start) or next(reread, None):
        yield printed._replace(start=start, end=len(cell.text))
