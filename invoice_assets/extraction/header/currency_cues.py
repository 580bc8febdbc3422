"""The signs, codes and words by which a page shows its currency."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from invoice_assets.extraction.header.countries import countries
from invoice_assets.extraction.layout.places import places_for
from invoice_assets.extraction.layout.sheet import Cell, Sheet
from invoice_assets.extraction.totals.figures import Figure
from invoice_assets.values.currency_marks import RUPEES, marks_in, meanings
from invoice_assets.values.text import plain

MONEY = r"(?:dollar|funds|currency)"
NAMES = {
    "USD": rf"(?:u\.? ?s\.?|united states|american)[ -]{MONEY}|dolares (?:americanos|estadounidenses)|dolar americano"
    r"|dollars? (?:americains?|us\b)",
    "CAD": rf"(?:canadian|cdn) {MONEY}|dollars? canadiens?",
    "AUD": rf"australian {MONEY}", "NZD": rf"(?:new zealand|nz) {MONEY}", "SGD": "singapore dollar",
    "HKD": "hong kong dollar", "GBP": "sterling", "CHF": "swiss franc|schweizer franken|francs suisses",
    "INR": "indian rupee", "PKR": "pakistani? rupee", "LKR": "sri lankan? rupee", RUPEES: "rupees",
    "MXN": "pesos? mexicano|mexican peso", "ARS": "pesos? argentino", "CLP": "pesos? chileno",
    "COP": "pesos? colombiano", "PHP": "philippine peso", "MYR": "ringgit", "JPY": "japanese yen", "IDR": "rupiah",
    "AED": "uae dirham", "SAR": "saudi riyal", "QAR": "qatari riyal", "NGN": "naira", "KES": "kenyan? shilling",
    "ESP": "pesetas", "ITL": "lire italiane", "NLG": "guldens?\\b", "FIM": "markka", "FRF": "francs francais",
    "PYG": "guarani", "BOB": "bolivianos", "OMR": "rials? omani|omani rial", "KWD": "kuwaiti dinar", "THB": "baht\\b",
}  # fmt: skip
NAMED = re.compile("|".join(rf"\b({name})" for name in NAMES.values()))
OF_AMOUNTS = frozenset({"amount_column", "total", "gross", "due"})
STATED = "Stated as the currency"
IN_PASSING = "Named on the page"


@dataclass(frozen=True)
class Cue:
    codes: tuple[str, ...]
    cell: Cell
    reason: str

    @property
    def is_in_passing(self) -> bool:
        return self.reason == IN_PASSING


def total_cues(sheet: Sheet, gross: Figure | None) -> Iterator[Cue]:
    if gross is None:
        return
    cell = gross.number.cell
    for mark in filter(None, (gross.number.mark, *marks_in(gross.caption))):
        yield Cue(meanings()[mark], cell, "Printed with the total")
    for other in sheet.beside(cell):
        mark = other.text.strip("():. ")
        if len(mark) > 1 or not mark.isalpha():
            yield from [Cue(meanings()[mark], other, "Printed with the total")] if mark in meanings() else []


def stated_cues(sheet: Sheet, table_rows: set[int]) -> Iterator[Cue]:
    for cell, label in sheet.labelled("currency"):
        for place in places_for(sheet, cell, label) if cell.row not in table_rows else ():
            text = place.cell.text[place.start :][:26]
            for codes in [*_named(text), *(meanings()[mark] for mark in marks_in(text))][:1]:
                yield Cue(codes, place.cell, STATED)


def amount_cues(sheet: Sheet, gross: Figure | None, item_rows: set[int]) -> Iterator[Cue]:
    """Letters beside a whole number, as in "EUR 1200 pallet", count only in a cell of their own.

    A mark that is on no item and no printing of the total may be that of a sum converted for the tax office.
    """
    marked = [
        number
        for cell in sheet.cells
        for number in cell.numbers
        if number.mark and (number.decimals or not number.mark.isalpha() or not cell.letters)
    ]
    for mark, _ in Counter(number.mark for number in marked).most_common():
        own = [number for number in marked if number.mark == mark]
        is_billed = not gross or any(n.cell.row in item_rows or abs(n.value) == gross.value for n in own)
        yield Cue(meanings()[mark or ""], own[0].cell, "Printed with the amounts" if is_billed else IN_PASSING)


def passing_cues(sheet: Sheet, item_rows: set[int]) -> Iterator[Cue]:
    """Those in the captions of amounts come first. Prices may be in another currency than the bill."""
    for cell in sorted(sheet.cells, key=lambda cell: cell.concepts.isdisjoint(OF_AMOUNTS)):
        if cell.row not in item_rows and (cell.letters or not cell.numbers):
            marked = [meanings()[mark] for mark in marks_in(cell.text) if _is_familiar(mark)]
            yield from (Cue(codes, cell, IN_PASSING) for codes in (*_named(cell.text), *marked))


def _named(text: str) -> list[tuple[str, ...]]:
    return [tuple(list(NAMES)[(found.lastindex or 1) - 1].split()) for found in NAMED.finditer(plain(text))]


def _is_familiar(mark: str) -> bool:
    """Away from an amount, three capitals are more often initials than a rare currency."""
    return not mark.isalpha() or mark in ("Euro", "EURO", "Kč", "zł") or mark in countries().currencies.values()
