"""How one supplier prints things: its language, type, captions, amounts, dates and codes."""

import re
import tomllib
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from string import ascii_lowercase, ascii_uppercase
from typing import TypeVar

from babel.dates import format_date
from faker import Faker
from faker.providers.lorem.en_US import Provider as EnglishWords

from invoice_assets.extraction.layout.vocabulary import LABELS
from tools.drawing.boxes import FONTS, Pen, tag

T = TypeVar("T")
HERE = Path(__file__).parent
# The concepts of the label files that serve for one of the wording's.
LABELLED_AS = {
    "statement_title": "other_title", "own_total": "gross", "whole_total": "gross", "section_total": "total",
    "loud": "pleasantry", "change": "not_money", "tax_base": "net", "net_column": "net", "gross_column": "gross",
    "rate_column": "tax_column", "tax_total": "tax", "date_column": "date", "cited_date": "invoice_date",
    "other_fact": "terms", "tax_included": "of_which", "copy": "title_filler", "heading": "pleasantry",
    "unit_column": "other_column", "other_document_number": "document_number",
}  # fmt: skip
ALSO_LABELLED_AS = {"invoice_date": "date", "gross": "total", "subtotal": "total", "other_date": "tax_point"}
# Every language borrows these.
BORROWED = {
    "page", "on", "dated", "number", "email", "phone", "units", "bank_fact", "to_date", "item_note", "trades",
    "place", "by",
}  # fmt: skip
# 9 is any digit, A any capital, Y the year and _ a space.
CODE_SHAPES = """
9999 99999 999999 9999999 99999999 999 9999999999 A-9999 00099 000999 0000999 99 9 009 INV-9999 INV-00099 INV999999
INV-Y-0999 INV/Y/0099 Y-099 Y/099 Y-9999 Y99999 Y0099 99/Y 999/Y 9/09/Y AA-9999 AA999999 A99999 AA-Y-099 AAA-99999
AAA/99-99/0999 AA9999-0999 A-999 AAAA9999999 A9AA9A99-0009 999-9999999-9999999 99-99999 999999-9 AA_Y/999 AA_9999
Y_/_099 999_999_999 9999-99-9 AA/Y/09/999 Y.099 AA.99.999 A999-09 9999_-_09 000.000.999 AAA9-9999999 999999999999999
AA_9/Y 0009-00009999 Inv-99 99999A Y0909-9 AA-99-0099 9_AAAA AA99AA9999 Inv9999 AbA99999 AA9999 AA/_999/_99-99
a9ab99cd 9/10/Y AA_99/Y 99/AAA/Y AAA_9999 99.999.999.9-Y-9 AAAAAA9999999999 99_999_999_999 A9999999999999 Y_AA_999
99-9-9 999-99999-9
"""


@cache
def _countries() -> dict[str, list[str]]:
    rows = tomllib.loads((HERE / "countries.toml").read_text("utf-8"))
    return {locale: row.split("; ") for locale, row in rows.items()}


@cache
def _wording(language: str) -> dict[str, list[str]]:
    path = HERE / "wording" / f"{language}.toml"
    entries = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
    return {concept: ways.replace("\n", "").split("|") for concept, ways in entries.items()}


@cache
def _labels(language: str) -> dict[str, list[list[str]]]:
    """By concept, each spelling with all that it expands to."""
    sections = tomllib.loads((LABELS / f"{language}.toml").read_text("utf-8"))
    return {
        concept: [
            [" ".join("".join(way).split()) for way in product(*(p.split("|") for p in re.split("[{}]", spelling)))]
            for spelling in spellings.split(",")
        ]
        for name, section in sections.items()
        if isinstance(section, dict) and name != "phrases"
        for concept, spellings in section.items()
    }


@cache
def _faker(locale: str) -> Faker:
    fake = Faker(locale, use_weighting=False)
    if locale.startswith("en"):
        fake.add_provider(EnglishWords)  # or it would write Latin
    return fake


class HouseStyle(Random):
    """The source of all chance in one document."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        countries = _countries()
        (self.locale,) = self.choices(list(countries), [float(row[0]) for row in countries.values()])
        _, self.language, marks, self.grouping, self.date_order, taxes, rates, forms = countries[self.locale]
        self.fake = _faker(self.locale)
        self.fake.seed_instance(seed)
        self.legal_forms, self.rates = forms.split("|"), [Decimal(rate) for rate in rates.split("|")]
        self.tax_names, self.mark = self.choice(taxes.split("|")).split("+"), self.choice(marks.split("|"))
        self.is_bilingual = self.language != "en" and self.chance(0.07)
        if self.language != "en" and self.chance(0.13):
            self.language, self.tax_names, self.is_bilingual = "en", ["VAT"], False
        # Enciphered captions stand for a language that the model has never seen.
        letters = "".join(self.sample(ascii_lowercase, 26)) if self.chance(0.04) else ascii_lowercase
        self.cipher = str.maketrans(ascii_lowercase + ascii_uppercase, letters + letters.upper())
        font = self.common(list(FONTS), 2)
        self.pen = Pen(font, self.triangular(6.5, 14, 9), self.uniform(0.86, 1.15), self.uniform(1.1, 1.65))
        self.colon = self.pick({":": 5, "": 5, " :": 0.8, " : -": 0.1})
        self.is_upper = self.chance(0.17)
        self.smallest = Decimal("0.01" if self.grouping[-3] in ".," else "1")
        self.is_grouped, self.drops_cents = self.chance(0.75), self.chance(0.08)
        is_mark_first = self.language in ("en", "nl", "ja", "zh", "id") or self.mark in ("R$", "CHF", "S/")
        self.marked = "{1}{2}{0}" if is_mark_first != self.chance(0.1) else "{0}{2}{1}"
        self.mark_gap = " " if self.chance(0.9 if self.mark.isalpha() or not is_mark_first else 0.2) else ""
        self.mark_use = self.pick({"all": 4, "sums": 1.5, "total": 2, "none": 1.5})
        if self.mark_use == "all" and is_mark_first and self.chance(0.1):
            self.mark_gap = " " * self.randint(3, 8)  # as spreadsheets set it
        self.places = 2 if self.chance(0.985) else 3
        self.minus = self.pick({"-{}": 7, "({})": 1.5, "{}-": 0.7, "- {}": 0.6, "{} CR": 0.3})
        # Some print little more than a name, a number and a total.
        self.is_terse = self.chance(0.13)
        self.scale = self.gauss(1.7, 0.7)
        self.date_pattern = self._date_pattern()
        self.today = date(1995, 1, 1) + timedelta(int(self.triangular(0, 13_000, 11_000)))

    def chance(self, share: float) -> bool:
        return self.random() < share

    def pick(self, weights: dict[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def common(self, ways: list[T], skew: float = 0.8) -> T:
        """The earlier, the likelier."""
        return self.choices(ways, [(rank + 1) ** -skew for rank in range(len(ways))])[0]

    def some(self, ways: list[T], least: int, most: int) -> list[T]:
        return self.sample(ways, min(self.randint(least, most), len(ways)))

    def knows(self, concept: str) -> bool:
        return concept in _wording(self.language)

    def words(self, concept: str, *fill: object, language: str | None = None) -> str:
        language = language or self.language
        own, labels = _wording(language).get(concept), _labels(language)
        labelled = labels.get(LABELLED_AS.get(concept, concept), []) + labels.get(ALSO_LABELLED_AS.get(concept, ""), [])
        if concept == "invoice_title" and own and self.chance(0.05):
            word = self.fake.word().title()  # a kind of invoice that no list has
            text = {"en": f"{word} {own[0]}", "de": word + own[0].lower()}.get(language, f"{own[0]} {word.lower()}")
        elif labelled and (not own or (concept not in LABELLED_AS and self.chance(0.2))):
            text = self.choice(self.common(labelled, 0.4)).capitalize()
        elif own or concept in BORROWED:
            text = self.common(own or _wording("en")[concept])
        else:
            text = " ".join(self.fake.words(self.randint(1, 2))).capitalize()
        return (text.format(*fill) if fill else text).translate(self.cipher)

    def caption(self, concept: str, *fill: object) -> str:
        text = self.words(concept, *fill)
        if self.is_bilingual and concept in _wording("en"):
            text += f" / {self.words(concept, *fill, language='en')}"
        return tag(
            (text.upper() if self.is_upper else text.capitalize() if self.chance(0.1) else text).strip(), f"@{concept}"
        )

    def sentence(self, concept: str, **values: str) -> str:
        """Values that are not given are made up, and have no role."""
        made_up = {"amount": self.money(self.any_amount(), "total"), "date": self.other_date(), "code": self.code()}
        if self.knows(concept) or concept in BORROWED:
            template = self.choice(_wording(self.language).get(concept) or _wording("en")[concept])
        else:
            holes = "".join(f" {{{name}}}" for name in values)
            template = f"{self.words('due_date') if 'date' in values else self.fake.sentence(5)[:-1]}{holes}"
        return template.format(**made_up | values)

    def prose(self, words: int) -> str:
        sentences = (self.sentence("remark") if self.chance(0.5) else self.fake.sentence(9) for _ in range(words // 9))
        return " ".join(sentences)

    def rounded(self, amount: Decimal) -> Decimal:
        return amount.quantize(self.smallest, ROUND_HALF_UP)

    def any_amount(self) -> Decimal:
        amount = 10 ** self.gauss(self.scale, 0.55) * (100 if self.smallest == 1 else 1)
        return self.rounded(Decimal(round(amount, self.choice([2, 2, 0, 0, -1])))) or Decimal(1)

    def digits(self, number: Decimal, places: int) -> str:
        text = f"{number:,.{places}f}"
        if "23,4" in self.grouping:
            text = re.sub(r"^(\d)(\d\d),", r"\1,\2,", text)
        group = self.grouping[1] if self.is_grouped and not self.grouping[1].isdigit() else ""
        point = self.grouping[-3] if self.smallest < 1 else "." if self.grouping[1] == "," else ","
        return text.translate({ord(","): group, ord("."): point})

    def money(self, amount: Decimal, rank: str = "all", *roles: str) -> str:
        """Its rank is `all`, `sums` or `total`: some suppliers mark only the greater amounts with their currency."""
        is_whole = self.smallest == 1 or (self.drops_cents and amount % 1 == 0)
        text = self.digits(abs(amount), 0 if is_whole else self.places)
        ranks = ["none", "total", "sums", "all"]
        if 0 < ranks.index(rank) <= ranks.index(self.mark_use):
            text = self.marked.format(text, self.mark, self.mark_gap)
        return tag(self.minus.format(text) if amount < 0 else text, *roles)

    def percent(self, rate: Decimal, sign: str = "%") -> str:
        places = max(-int(rate.normalize().as_tuple().exponent), 2 * (self.today.day % 5 == 0))
        return f"{self.digits(rate, places)}{' ' * (self.today.day % 3 == 0)}{sign}".strip()

    def _date_pattern(self) -> str:
        if self.chance(0.35 if self.language == "en" else 0.13):
            english = [
                "MMMM d, y",
                "MMM d, y",
                "d MMMM y",
                "d MMM y",
                "dd-MMM-y",
                "dd-MMM-yy",
                "MMM dd y",
                "EEEE, MMMM d, y",
            ]
            return self.choice(english) if self.language == "en" else "long"
        if self.chance(0.1) or self.date_order == "ymd":
            return "long" if self.language in ("ja", "zh") else "y-MM-dd"
        separator = self.date_order[1] if len(self.date_order) > 3 else self.common(["/", "-", "."], 2)
        is_padded, is_short = self.chance(0.8), self.chance(0.15) and self.date_order[0] != "y"
        parts = {"d": "dd" if is_padded else "d", "m": "MM" if is_padded else "M", "y": "yy" if is_short else "y"}
        return separator.join(parts[part] for part in self.date_order if part.isalpha())

    def dated(self, day: date, *roles: str) -> str:
        text = format_date(day, self.date_pattern, self.language)
        return tag(text.replace("\u202f", " "), *roles)

    def other_date(self) -> str:
        return self.dated(self.today + timedelta(self.choice([0, 0, -1, -3, -8, -30, 2, 7, 30, -self.randrange(400)])))

    def code(self, is_invoices: bool = False) -> str:
        shape = self.common(CODE_SHAPES.split(), 0.5)
        if "INV" in shape.upper() and not is_invoices:
            shape = self.choice(["PO", "SO", "C", "ORD", "AAA"]) + shape[3:]
        makers = {"9": "1234567890", "A": ascii_uppercase, "Y": [str(self.today.year)], "_": " "}
        return "".join(self.choice(makers.get(character, character)) for character in shape)
