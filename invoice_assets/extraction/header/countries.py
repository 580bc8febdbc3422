"""The country that an address, a telephone number, a web address or a tax ID points to."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

from babel.numbers import get_territory_currencies

from invoice_assets.values.text import squeezed

STATE_NAMES = (
    "Alabama|Alaska|Arizona|Arkansas|California|Colorado|Connecticut|Delaware|Florida|Hawaii|Idaho|Illinois|Indiana"
    "|Iowa|Kansas|Kentucky|Louisiana|Maine|Maryland|Massachusetts|Michigan|Minnesota|Mississippi|Missouri|Montana"
    "|Nebraska|Nevada|New Jersey|New York|Carolina|Dakota|Ohio|Oklahoma|Oregon|Pennsylvania|Tennessee|Texas|Utah"
    "|Vermont|Virginia|Washington|Wisconsin|Wyoming"
)
STATES = (
    "A[KLRZ]|C[AOT]|DC|DE(?=,? 19)|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT"
    "|V[AT]|W[AIVY]"
    r"|[DN]\. ?[CYJ]|Calif|Conn|Mass|Ill|Va|Pa|Ky|Fla"
    f"|(?i:{STATE_NAMES}|Georgia|Hampshire|Jersey|York)"
)
# Without a ZIP code after them, the others may be countries.
TELLING_STATES = "A[KZ]|CT|DC|FL|GA|HI|IA|K[SY]|M[INO]|N[CDHJMVY]|O[HKR]|RI|TX|UT|V[AT]|W[IVY]"
PATTERNS = {
    "US": re.compile(
        rf"(?:^|[A-Za-z.][, ] ?)(?:{STATES})[,.]? ?(?:\| ?)?\d{{5}}(?:-\d{{4}})?(?!\d)|\bF?EIN\b|\b(?i:zip code)"
        rf"|(?:^|, ?)(?:{STATE_NAMES})(?:,|$| \d)|[a-z]{{3}},? (?:{TELLING_STATES})$"
    ),
    "CA": re.compile(r"\b[ABCEGHJ-NPRSTVXY]\d[A-Z] ?\d[A-Z]\d\b|\bHST\b|\d{9} ?RT ?\d{4}"),
    "GB": re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"),
    "AU": re.compile(r"\bA\.?B\.?N\b|\b(?:NSW|VIC|QLD|WA|SA|TAS|ACT|NT),? \d{4}\b"),
    "IN": re.compile(r"\bGSTIN|\b[CSI]GST\b|\bIFSC\b|\b(?:\d\d)?[A-Z]{3}[ACFHPT][A-Z]\d{4}[A-Z](?:\dZ\w)?\b"),
    "NZ": re.compile(r"\bNZBN\b"),
    "SG": re.compile(r"\bUEN\b|(?i:\bpte\.? ltd)"),
    "MY": re.compile(r"(?i:\bsdn\.? ?bhd)"),
    "MX": re.compile(r"\bR\.?F\.?C\b"),
    "AR": re.compile(r"\bC\.?U\.?I\.?T\b"),
    "BR": re.compile(r"\bCNPJ\b"),
    "CL": re.compile(r"\b\d\d?\.\d{3}\.\d{3}-[\dK]\b"),
    "CO": re.compile(r"\bN\.?I\.?T\W+[89]\d\d\.?\d{3}\.?\d{3} ?- ?\d\b"),
    "PE": re.compile(r"\bR\.?U\.?C\D{0,6}[12]0\d{9}\b"),
    "EC": re.compile(r"\bR\.?U\.?C\D{0,6}\d{10}001\b"),
    "ES": re.compile(r"\b[CN]\.?I\.?F\W+(?:[A-HJ]-?\d{8}|\d{8}-?[A-Z])\b"),
    "HR": re.compile(r"\bOIB\b"),
    "RU": re.compile(r"\bКПП\b|\bОГРН"),
    "UA": re.compile(r"ЄДРПОУ"),
    "ID": re.compile(r"\bNPWP\b"),
    "DK": re.compile(r"\bCVR\b|\bApS\b"),
    "NO": re.compile(r"\d ?MVA\b|Foretaksregisteret"),
    "SE": re.compile(r"Bankgiro|F-skatt"),
    "FI": re.compile(r"Y-tunnus"),
    "NL": re.compile(r"\bK[vV]K\b"),
    "FR": re.compile(r"(?i:\bsire[nt]\b)|\bRCS\b"),
    "DE": re.compile(r"\bHR[AB]\b|Steuernummer|Amtsgericht"),
    "IT": re.compile(r"(?i:\bp(?:artita|\.) ?iva\b)"),
    "PL": re.compile(r"\bNIP\b"),
    "HU": re.compile(r"Adószám"),
    "TR": re.compile(r"\bVKN\b|Vergi Dairesi"),
    "JP": re.compile(r"〒|株式会社"),
    "CN": re.compile(r"纳税人识别号|增值税"),
    "TW": re.compile(r"統一編號|統一發票|新[臺台]幣"),
    "VN": re.compile(r"Mã số thuế"),
    "BG": re.compile(r"\bЕИК\b|\bДДС\b"),
    "KE": re.compile(r"\bKRA\b|\bP0\d{8}[A-Z]\b"),
    "GR": re.compile(r"Α\.?Φ\.?Μ"),
    "CZ": re.compile(r"\bDIČ\b"),
}
TELEPHONE = re.compile(r"\+ ?\(?([2-9]\d{1,2})[\d ().-]{6}")
DOMAIN = re.compile(r"(?:@|www\.)[\w.-]+\.([a-z]{2})\b(?!\.\w)")
PREFIXED_ID = re.compile(
    r"\b(AE|AT|BE|CH|CZ|DE|DK|ES|FI|FR|GB|HU|IE|IT|LU|NL|PL|PT|RO|SE|SK)[ -]?[UE]?-?\d{2} ?[\dA-Z][\dA-Z .]{5}"
)
POSTCODE = re.compile(r"\b\d{4,6}\b")
NORTH_AMERICAN_TELEPHONE = re.compile(r"(?:(?<![\w+-])\(?|\+?1[ -]\(?)([2-9]\d\d)(?:\) ?|-)\d{3}-\d{4}(?![\d-])")
CANADIAN_AREAS = (
    "204 226 236 249 250 263 289 306 343 354 365 367 368 382 403 416 418 428 431 437 438 450 468 474 506 514 519 548 "
    "579 581 584 587 604 613 639 647 672 683 705 709 742 753 778 780 782 807 819 825 867 873 879 902 905"
)
# Free numbers, and the islands that share the numbering plan.
SHARED_AREAS = (
    "800 833 844 855 866 877 888 242 246 264 268 284 345 441 473 649 658 664 721 758 767 784 809 829 849 868 869 876"
)
LAST_TO_JOIN_EURO = 2026
VANITY_DOMAINS = frozenset({"CO", "IS", "ID"})


@dataclass(frozen=True)
class Countries:
    currencies: dict[str, str]
    by_prefix: dict[str, str]
    by_name: dict[str, str]


@cache
def countries() -> Countries:
    known = Countries({}, {}, {})
    for code, entry in tomllib.loads(Path(__file__).with_name("countries.toml").read_text(encoding="utf-8")).items():
        known.currencies[code], prefix, names = (part.strip() for part in entry.split(";"))
        known.by_prefix[prefix] = code
        known.by_name.update({squeezed(name): code for name in names.split(",")})
    return known


def home_currency(country: str | None, day: date | None) -> str | None:
    """Today's, unless the country had another on that day."""
    today = countries().currencies.get(country or "")
    if today != "EUR" or day is None or day.year >= LAST_TO_JOIN_EURO:
        return today
    then = get_territory_currencies(country or "", day)
    return then[0] if then else today


def likeliest_country(texts: Iterable[str]) -> str | None:
    """None where there is no cue, or where the cues are evenly split."""
    ranked = Counter(country for text in texts for country in _cues(text)).most_common(2)
    return ranked[0][0] if ranked and (len(ranked) == 1 or ranked[0][1] > ranked[1][1]) else None


def _cues(text: str) -> Iterator[str]:
    known = countries()
    yield from (country for country, pattern in PATTERNS.items() if pattern.search(text))
    for piece in re.split(r"[,|•·\d]| - ", text):
        words = piece.split()
        names = [piece, *(word for word in words if len(word) > 4 and POSTCODE.search(text))]
        named = (known.by_name.get(squeezed(name)) for name in names if name.strip()[:1].isupper())
        yield from filter(None, dict.fromkeys(named))
    for area in NORTH_AMERICAN_TELEPHONE.findall(text):
        if area not in SHARED_AREAS:
            yield "CA" if area in CANADIAN_AREAS else "US"
    for digits in TELEPHONE.findall(text):
        if country := known.by_prefix.get(digits) or known.by_prefix.get(digits[:2]):
            yield country
    for ending in DOMAIN.findall(text):
        country = "GB" if ending == "uk" else ending.upper()
        if country in known.currencies and country not in VANITY_DOMAINS:
            yield country
    yield from PREFIXED_ID.findall(text)
