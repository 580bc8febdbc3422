"""Terms of payment, as a page or a supplier list words them, and the day on which they end."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from dateutil.relativedelta import relativedelta

from invoice_assets.values.dates import find_dates
from invoice_assets.values.text import plain

COUNT = r"(?<![\w.,/-])(0|[1-9]\d{0,2})"
DAYS = r"(?:calendar |kalender)?(?:days?|tagen?|jours?|dias|giorni|gg|dagen|dagar|dager?|dni|pv|paivaa|nap|zile)\b"
NET = re.compile(r"\b(?:net|netto|n)[ /]?(0|[1-9]\d?|1[258]0)(?![\w/]|[.,]\d| ?[%€$£]| (?:k?g|lbs?|m?l|pcs)\b)")
SPAN = re.compile(rf"{COUNT}\)?[ -]?(?:{DAYS}|(?:[dj]|net|netto|eom)\b)|\beom ?\+ ?(\d{{1,3}})\b")
MONTH_END = re.compile(r"\beom\b|end of (?:the )?month|month.end|monatsende|einde (?:van de )?maand")
# In these languages the days are counted first.
THEN_MONTH_END = re.compile(r"fin de mois|\bfdm\b|fine mese|\bf\.?m\b|fin de mes\b")
NEXT_MONTH = r"(?:following|next) month|month following|\bmfi\b|(?<=[dht] )after eom|\bprox\b|folgemonat|mois suivant"
DAY_OF_MONTH = re.compile(
    rf"\b(\d\d?|end|last day)(?:st|nd|rd|th|\.)? (?:(?!days)\w+ ){{0,3}}?(?:({NEXT_MONTH})|current month)"
)
AT_ONCE = re.compile(
    r"on (?:receipt|presentation)|immediate|\bcod\b|cash on delivery|\bsofort\b|a reception|comptant|\bcontado\b|"
    r"rimessa diretta|per omgaande|pronto pagamento"
)
# Terms that go on in a way that is not understood here, such as by instalments or to a fixed day.
UNCLEAR = re.compile(
    r"\d ?[/-] ?\d+ ?[/-] ?\d|(?:mois|fdm) le \d|(?:mese|f\.?m\.?) ?(?:\+|al) ?\d|working|business|ouvr"
)
PAYING = re.compile(
    r"\bterms\b|\bpay(?:ment|able)?\b|\bdue\b|\bnet(?:to)?\b|\beom\b|zahl(?:bar|ung|en)|uberweis|fallig|paiement|"
    r"reglement|echeance|\bpago\b|pagamento|beta+l|maksuehto|platnos|splatnos"
)
OTHER_MATTER = re.compile(
    r"\b(?:if|not|no|unless|late|past|over\w*|interest|return\w*|complain\w*|claim\w*|warrant\w*|guarant\w*|valid|"
    r"cancel\w*|refund\w*|dispute\w*|quer\w*|notif\w*|contact|report\w*|ship\w*|total(?! due)|weight|"
    r"nicht|si|retard|penalit\w*|niet)\b|(?<!cash on )deliver|liefer|livraison|verzug|reklam|garant|widerr"
)
DISCOUNT = re.compile(r"%|(?<!ohne )(?<!sans )(?<!senza )\b(?:discount|skonto|escompte|sconto|korting)")
CLAUSE_END = re.compile(r"[;|]|, |(?<!\.\w)\. (?=\D)| (?:or|oder|ou) ")
LONGEST_CLAUSE = 200
DAYS_OF_SLACK = 3


@dataclass(frozen=True)
class Terms:
    """Steps from the invoice's date, taken in turn."""

    steps: tuple[relativedelta, ...]

    def due(self, issued: date) -> date:
        """Never before it was issued, so a day of the month that has passed is the next month's."""
        day = sum(self.steps, issued := min(issued, date(9000, 1, 1)))
        return day if day >= issued else sum(self.steps, issued + relativedelta(months=1))


def read_terms(text: str) -> Terms | None:
    """Of a text that is known to be terms. An early payment's discount is passed over. None if they are not clear."""
    if re.fullmatch(COUNT, text.strip()):
        return Terms((relativedelta(days=int(text)),))
    found = set(filter(None, map(_terms, CLAUSE_END.split(plain(text).replace(", end of", " end of")))))
    return found.pop() if len(found) == 1 else None


def due_by(text: str, issued: date) -> date | None:
    """Where the terms also name the day, that stands, as senders count the days in more than one way."""
    if not (terms := read_terms(text)):
        return None
    due, named = terms.due(issued), (day for each in find_dates(text) for day in (each.day_first, each.month_first))
    return next((day for day in named if day and abs((day - due).days) <= DAYS_OF_SLACK), due)


def printed_terms(sentences: Iterable[str], *, are_terms: bool = False) -> str | None:
    """The words that give a page's terms, if all that speak of them agree. XML says which texts `are_terms`."""
    found: dict[Terms, str] = {}
    for sentence in sentences:
        if are_terms or PAYING.search(plain(sentence)):
            for clause in map(str.strip, CLAUSE_END.split(sentence)):
                words = plain(clause)
                if len(words) <= LONGEST_CLAUSE and not OTHER_MATTER.search(words) and (terms := _terms(words)):
                    found.setdefault(terms, clause.rstrip("."))
    return found.popitem()[1] if len(found) == 1 else None


def _terms(clause: str) -> Terms | None:
    last_day = relativedelta(day=31)
    counts = NET.findall(clause)
    if UNCLEAR.search(clause) or (DISCOUNT.search(clause) and not counts):
        return None
    if fixed := DAY_OF_MONTH.search(clause):
        day = int(fixed[1]) if fixed[1].isdecimal() else 31
        return Terms((relativedelta(months=bool(fixed[2]), day=day),)) if 0 < day <= 31 else None
    if len(set(counts := counts or ["".join(groups) for groups in SPAN.findall(clause)])) > 1:
        return None
    span = relativedelta(days=int(counts[0]) if counts else 0)
    if not counts and re.search(r"\d", clause):
        return None
    if MONTH_END.search(clause):
        return Terms((last_day, span))
    if THEN_MONTH_END.search(clause):
        months, days = divmod(span.days, 30)
        return Terms((span if days else relativedelta(months=months), last_day))
    return Terms((span,)) if counts or AT_ONCE.search(clause) else None
