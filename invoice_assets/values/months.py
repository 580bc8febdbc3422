"""The names of the months, in every grammatical form and abbreviation of every language that is read."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from itertools import product

from babel import Locale

from invoice_assets.values.text import label_key, plain

LANGUAGES = (
    *("cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "hr", "hu", "id"),
    *("is", "it", "lt", "lv", "nl", "no", "pl", "pt", "ro", "ru", "sv", "tr"),
)
LATVIAN_LOCATIVE = "janvārī februārī martā aprīlī maijā jūnijā jūlijā augustā septembrī oktobrī novembrī decembrī"
# Regional and older spellings, which Babel lacks.
OTHER_SPELLINGS = {
    "de": {"jänner": 1, "maerz": 3, "mrz": 3},
    "en": {"sept": 9},
    "es": {"setiembre": 9},
    "hr": {"oktobar": 10, "oktobra": 10, "studenog": 11},
    "id": {"agt": 8},
    "lv": {name: month for month, name in enumerate(LATVIAN_LOCATIVE.split(), 1)},
    "ro": {"noi": 11},
}
# Czech, Croatian and Turkish abbreviations that on a page are far more often words: "10 LED 12", "5 ZAR 20".
WORD_LIKE = frozenset({"dub", "kas", "kol", "led", "nis", "pro", "sub", "tem", "tra", "uno", "zar"})


def month_named(name: str, likely_languages: Collection[str] = (), *, is_on_page: bool = True) -> int | None:
    """Listopad is October in Croatian and November in Polish, so it is None unless `likely_languages` settle it."""
    key = label_key(name) if is_on_page else plain(name)
    # No English name is another month's elsewhere, and loading the other languages takes a tenth of a second.
    months = _months(("en",), is_on_page).get(key) or _months(LANGUAGES, is_on_page).get(key, {})
    meant = {month for language, month in months.items() if language in likely_languages} or set(months.values())
    return meant.pop() if len(meant) == 1 else None


@cache
def _months(languages: tuple[str, ...], is_on_page: bool) -> dict[str, dict[str, int]]:
    """By name, then by language."""
    months: dict[str, dict[str, int]] = defaultdict(dict)
    for language in languages:
        forms = product(Locale(language).months.values(), ("wide", "abbreviated"))
        names = {name.rstrip("."): month for form, width in forms for month, name in form[width].items()}
        for name, month in (names | OTHER_SPELLINGS.get(language, {})).items():
            if not (is_on_page and plain(name) in WORD_LIKE):
                months[label_key(name) if is_on_page else plain(name)][language] = month
    return months
