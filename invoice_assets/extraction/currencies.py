"""The invoice's currency."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from invoice_assets.extraction.countries import countries
from invoice_assets.extraction.currency_marks import marks_in, meanings
from invoice_assets.extraction.figures import Figure
from invoice_assets.extraction.labelled_values import places_for
from invoice_assets.extraction.layout import Cell, Sheet
from invoice_assets.extraction.vocabulary import plain
from invoice_assets.model.invoice import Evidence

NAMES = {
    "us dollar": "USD", "u.s. dollar": "USD", "united states dollar": "USD", "canadian dollar": "CAD",
    "australian dollar": "AUD", "new zealand dollar": "NZD", "singapore dollar": "SGD", "hong kong dollar": "HKD",
    "sterling": "GBP", "swiss franc": "CHF", "indian rupee": "INR", "pesos mexicanos": "MXN", "ringgit": "MYR",
}  # fmt: skip
CROWN_LANGUAGES = {"sv": "SEK", "da": "DKK", "no": "NOK", "is": "ISK"}


@dataclass(frozen=True)
class Currency:
    code: str | None
    evidence: Evidence | None = None
    candidates: tuple[str, ...] = ()
    doubt: str | None = None


@dataclass(frozen=True)
class Cue:
    codes: tuple[str, ...]
    cell: Cell
    reason: str


def find_currency(sheet: Sheet, gross: Figure | None, country: str | None, buyer_country: str | None) -> Currency:
    """Each cue narrows the one before, from the total's own mark outwards; the supplier's country comes last."""
    cues = list(_cues(sheet, gross))
    home = countries().currencies.get(country or "")
    if not cues:
        return _unmarked(home, countries().currencies.get(buyer_country or ""))
    first = cues[0]
    for cue in cues:
        if len(cue.codes) == 1 and cue.codes[0] in first.codes:
            return Currency(cue.codes[0], cue.cell.evidence(cue.reason), doubt=_contradiction(cue, cues))
    if home in first.codes:
        return Currency(home, first.cell.evidence(f"The supplier's country, {country}, settles the sign"))
    by_language = CROWN_LANGUAGES.get(sheet.languages[0]) if sheet.languages and not home else None
    if by_language in first.codes and by_language in ("SEK", "ISK"):
        return Currency(by_language, first.cell.evidence("The language settles the sign"))
    doubt = f"The sign may mean {', '.join(first.codes[:4])}{' or others' * (len(first.codes) > 4)}, and the page does not say"
    return Currency(None, first.cell.evidence("A sign that several currencies share"), first.codes, doubt)


def _unmarked(home: str | None, buyers: str | None) -> Currency:
    if home is None:
        return Currency(None, doubt="The page names no currency")
    evidence = Evidence(None, None, home, "The page names no currency; this is that of the supplier's country")
    is_abroad = buyers is not None and buyers != home
    return Currency(home, evidence, doubt="The page names no currency, and the buyer is abroad" if is_abroad else None)


def _contradiction(chosen: Cue, cues: list[Cue]) -> str | None:
    """The page states one currency and prints the total in another, with no rate between them."""
    stated = [cue for cue in cues if cue.reason == "Stated as the currency"]
    if stated and all(chosen.codes[0] not in cue.codes for cue in stated):
        return f"The page states {stated[0].codes[0]}, but the total is in {chosen.codes[0]}"
    return None


def _cues(sheet: Sheet, gross: Figure | None) -> Iterator[Cue]:
    if gross:
        cell = gross.number.cell
        for mark in filter(None, (gross.number.mark, *marks_in(gross.caption))):
            yield Cue(meanings()[mark], cell, "Printed with the total")
        for other in sheet.beside(cell):
            if len(other.text) <= 4 and other.text in meanings() and other.text != "K":
                yield Cue(meanings()[other.text], other, "Printed with the total")
    for cell, label in sheet.labelled("currency"):
        for place in places_for(sheet, cell, label):
            for mark in marks_in(place.cell.text[place.start :][:16])[:1]:
                yield Cue(meanings()[mark], place.cell, "Stated as the currency")
    marked = [
        number
        for cell in sheet.cells
        for number in cell.numbers
        if number.mark and (number.decimals or not number.mark.isalpha() or not cell.letters)
    ]
    for mark, _ in Counter(number.mark for number in marked).most_common():
        cell = next(number.cell for number in marked if number.mark == mark)
        yield Cue(meanings()[mark or ""], cell, "Printed with the amounts")
    for cell in sheet.cells:
        if cell.letters:
            codes = [(code,) for name, code in NAMES.items() if name in plain(cell.text)]
            is_short = cell.label_share > 0.3 or len(cell.text) < 8 or cell.text.lower() != cell.text.swapcase()
            codes += [meanings()[mark] for mark in marks_in(cell.text) if is_short and _is_familiar(mark)]
            yield from (Cue(named, cell, "Named on the page") for named in codes)
        elif not cell.numbers:
            yield from (Cue(meanings()[mark], cell, "Named on the page") for mark in marks_in(cell.text))


def _is_familiar(mark: str) -> bool:
    """Away from an amount, three capitals are more often initials than a rare currency."""
    return not mark.isalpha() or mark in ("Euro", "EURO", "Kč", "zł") or mark in countries().currencies.values()
