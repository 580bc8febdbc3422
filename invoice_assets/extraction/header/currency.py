"""The invoice's currency."""

from dataclasses import dataclass

from invoice_assets.extraction.header.countries import countries, home_currency
from invoice_assets.extraction.header.currency_cues import (
    OF_AMOUNTS,
    STATED,
    Cue,
    amount_cues,
    passing_cues,
    stated_cues,
    total_cues,
)
from invoice_assets.extraction.header.parties import Parties
from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.ranking.choice import Choice
from invoice_assets.extraction.totals.amounts import Amounts
from invoice_assets.model.invoice import Evidence
from invoice_assets.values.currency_marks import marks_in, meanings

LANGUAGE_CURRENCIES = {
    "sv": "SEK", "da": "DKK", "no": "NOK", "is": "ISK", "pl": "PLN", "cs": "CZK", "hu": "HUF", "ro": "RON", "tr": "TRY",
    "fi": "EUR", "nl": "EUR", "de": "EUR", "fr": "EUR", "it": "EUR", "el": "EUR", "et": "EUR", "lv": "EUR",
    "lt": "EUR", "ja": "JPY", "zh": "CNY",
}  # fmt: skip
# Danish and Norwegian labels are too alike to tell their crowns apart.
UNMISTAKABLE = ("SEK", "ISK", "JPY", "CNY")


@dataclass(frozen=True)
class Currency:
    code: str | None
    evidence: Evidence | None = None
    candidates: tuple[str, ...] = ()
    doubt: str | None = None


def choose_currency(sheet: Sheet, amounts: Amounts, parties: Parties) -> tuple[Choice[str], tuple[str, ...]]:
    """With what a shared sign may mean, where the page does not settle it."""
    days = (printed.day_first or printed.month_first for cell in sheet.cells for printed in cell.dates)
    latest = max(filter(None, days), default=None)
    home, buyers = (home_currency(country, latest) for country in (parties.supplier_country, parties.buyer_country))
    found = _currency(sheet, amounts, home, buyers)
    is_printed = found.evidence is not None and found.evidence.box is not None
    is_at_home = found.code == home
    chance = 0.5 if found.doubt else 0.99
    choice = Choice(
        found.code, found.evidence, chance, (), found.doubt, is_labelled=is_printed, is_confirmed=is_at_home
    )
    return choice, found.candidates


def _currency(sheet: Sheet, amounts: Amounts, home: str | None, buyers: str | None) -> Currency:
    """Each cue narrows the one before, from the total's own mark outwards; the supplier's country comes last."""
    item_rows = {row for read in amounts.lines for row in read.rows}
    cues = [*total_cues(sheet, amounts.gross), *stated_cues(sheet, amounts.table_rows)]
    cues += [*amount_cues(sheet, amounts.gross, item_rows), *passing_cues(sheet, item_rows)]
    by_language = LANGUAGE_CURRENCIES.get(sheet.languages[0]) if sheet.languages else None
    if not cues:
        return _unmarked(home, buyers, by_language)
    sign = cues[0]
    if exact := next((cue for cue in cues if len(cue.codes) == 1 and cue.codes[0] in sign.codes), None):
        doubt = None if amounts.is_converted else _contradiction(exact, cues, home)
        candidates = sign.codes if doubt and sign is not exact else ()
        return Currency(exact.codes[0], exact.cell.evidence(exact.reason), candidates, doubt)
    # In Spanish it is mostly a peso, and a telephone number or a postcode can look American.
    if home in sign.codes and not (home == "USD" and sheet.languages[:1] == ["es"]):
        return Currency(home, sign.cell.evidence("The supplier's country settles it"))
    if not (home or buyers) and by_language in UNMISTAKABLE and by_language in sign.codes:
        return Currency(by_language, sign.cell.evidence("The language settles it"))
    # Those who bill in a dollar or a rupee that is not their own mean the best known.
    return _unsettled(sign, sign.codes[0] if home else buyers or by_language)


def _unsettled(sign: Cue, guess: str | None) -> Currency:
    """The buyer's own address makes a guess worth showing, but settles nothing."""
    doubt = f"The sign may mean {', '.join(sign.codes[:2])} or another currency, and the page does not say which"
    evidence = sign.cell.evidence("A sign that several currencies share")
    return Currency(guess if guess in sign.codes else None, evidence, sign.codes, doubt)


def _unmarked(home: str | None, buyers: str | None, by_language: str | None) -> Currency:
    is_current = home in countries().currencies.values()
    if home is None or not is_current or (by_language in UNMISTAKABLE and by_language != home):
        guess = home or buyers or by_language
        evidence = Evidence(None, None, guess, "Guessed from an address or the language") if guess else None
        return Currency(guess, evidence, doubt="The page names no currency")
    evidence = Evidence(None, None, home, "The page names no currency; this is that of the supplier's country")
    is_abroad = buyers is not None and buyers != home
    return Currency(home, evidence, doubt="The page names no currency, and the buyer is abroad" if is_abroad else None)


def _contradiction(chosen: Cue, cues: list[Cue], home: str | None) -> str | None:
    code = chosen.codes[0]
    stated = [cue for cue in cues if cue.reason == STATED]
    if stated and all(code not in cue.codes for cue in stated):
        return f"The page states {stated[0].codes[0]}, but the total is in {code}"
    readings = [mark for reading in chosen.cell.line.alternatives for mark in marks_in(reading)]
    if code != home and any(code not in meanings()[mark] for mark in readings):
        return "The currency's sign is hard to read"
    if chosen.is_in_passing:
        others = {home, *(cue.codes[0] for cue in cues if len(cue.codes) == 1)} - {code, None}
        if chosen is not cues[0]:
            others &= set(cues[0].codes)
        if others and (chosen.cell.numbers or chosen.cell.concepts.isdisjoint(OF_AMOUNTS)):
            return f"The page mentions {code}, but the currency may be {min(map(str, others))}"
    return None
