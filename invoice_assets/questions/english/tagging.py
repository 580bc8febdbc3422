"""A question's words as terms: phrases of the vocabulary, names, identifiers, numbers and dates."""

import re
from decimal import Decimal

from invoice_assets.model.money import currency_digits
from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.english.mentions import Mention, find_mention, is_ordinary, with_legal_form
from invoice_assets.questions.english.terms import NOTHING, Term, Terms
from invoice_assets.questions.english.vocabulary import vocabulary
from invoice_assets.questions.words import Word, split_words

MAX_CHARACTERS = 500
MAX_ITEMS = 500
MAX_SUGGESTIONS = 4
REASONS = {
    "payments": "Payments are not recorded here. Ask what was invoiced, or what is owed, cleared or exported.",
    "fees": "Fees are not recorded apart from other charges. Ask about shipping, or name an item.",
    "people": "Who did what is on the review page under Decisions, and in the table `decisions` for SQL.",
    "commands": "Questions change nothing. Use the review page, `decide` or `export`.",
    "fiscal": "Only calendar periods are known. Give the first and last months.",
    "future": "Only invoices that have arrived are known: there are no budgets or forecasts.",
    "conversion": "Currencies are never converted. Each has its own row.",
    "receivables": "Only what suppliers bill is known, not what is owed or sold to others.",
    "arithmetic": 'Differences, rates and ratios are not worked out. Ask for the two figures, with "vs".',
}
IDENTIFIER = re.compile(r"\w+(?:[-/.]\w+)*")
# These have digits and letters too.
NOT_IDENTIFIER = re.compile(r"([qh]\d|\d[qh]|[\d.]+(k|m|st|nd|rd|th)|top-?\d+)([-/].*)?", re.IGNORECASE)
NUMBER = re.compile(r"\d{1,15}(\.\d{1,6})?|\d{1,3}(,\d{3}){1,4}(\.\d{1,6})?")
# Thousands in much of Europe, and a fraction elsewhere.
AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}\.\d{3}")
NUMERIC = ("number", "ordinal", "month", "weekday", "scale", "offset")
LABELS = ("dimension:invoice", "dimension:order", "label")
Tag = tuple[int, list[tuple[str, object]]]
"""How many words are taken, and the kind and value of each term that they make."""


class Tagger:
    def __init__(self, question: str, catalog: Catalog) -> None:
        if len(question) > MAX_CHARACTERS:
            raise Refusal(f"The question is longer than {MAX_CHARACTERS} characters.")
        self._question = question
        self._catalog = catalog
        self._spans = _without_inner_hyphens(split_words(question))
        self._typed = [word.text for word in self._spans]
        self._words = [self._respelt(word) for word in self._typed]
        self._terms: list[Term] = []
        self.respellings: list[str] = []

    def terms(self) -> Terms:
        """Ends with a term of kind `end`, whose lead is the last filler."""
        at = 0
        lead: list[str] = []
        while at < len(self._words):
            length, meanings = self._tag(at, lead)
            if meanings[0][0] == "filler":
                lead += self._words[at : at + length]
            else:
                for kind, value in meanings:
                    self._terms.append(Term(kind, value, self._text(at, length), tuple(lead), at))
                    lead = []
            at += length
        return Terms([*self._terms, Term("end", lead=tuple(lead), position=at)], self._question)

    def _respelt(self, word: str) -> str:
        return word if vocabulary().knows(word) or not word.isalpha() else vocabulary().respell(word) or word

    def _tag(self, at: int, lead: list[str]) -> Tag:
        length, meaning = vocabulary().longest_phrase(self._words[at:])
        is_as_typed = self._words[at : at + length] == self._typed[at : at + length]
        if identifier := self._identifier(at):
            return identifier
        name = self._name(at, lead, must_be_exact=length > 0 and not vocabulary().knows(self._typed[at]))
        if name and (name[0] >= length or not is_as_typed):
            return name
        return self._phrase(at, length, meaning) if meaning else self._literal(at)

    def _phrase(self, at: int, length: int, phrase_meaning: str) -> Tag:
        words = self._words[at : at + length]
        meanings = [meaning.partition(":")[::2] for meaning in phrase_meaning.split()]
        kind, value = meanings[0]
        if kind == "refuse":
            raise Refusal(f'"{self._text(at, length)}" cannot be answered. {REASONS[value]}')
        pairs = zip(self._typed[at:], words, strict=False)
        self.respellings += [f'"{typed}" as "{word}"' for typed, word in pairs if typed != word]
        return length, [(kind, Decimal(value) if kind in NUMERIC else value) for kind, value in meanings]

    def _literal(self, at: int) -> Tag:
        word = self._typed[at]
        if NUMBER.fullmatch(word) and not AMBIGUOUS_NUMBER.fullmatch(word):
            return 1, [("number", Decimal(word.replace(",", "")))]
        if re.fullmatch(r"'\d\d", word):
            return 1, [("year", 2000 + int(word[1:]))]
        if re.fullmatch(r"\d{1,4}[/.-]\d\d?[/.-]\d{2,4}", word):
            return 1, [("date", word)]
        if word[0].isdigit():
            raise Refusal(f"The number {word} is not clear. Write it as 1234.56 or 1,234.56.")
        code = word.upper()
        if code in self._catalog.currencies or (code == self._text(at, 1) and code in currency_digits()):
            return 1, [("currency", code)]
        raise self._unknown(at)

    def _identifier(self, at: int) -> Tag | None:
        match = IDENTIFIER.match(self._question, self._spans[at].start)
        if not match or not re.search(r"\d|\w\.\w{3}", typed := match[0]) or NOT_IDENTIFIER.fullmatch(typed):
            return None
        label = vocabulary().meaning(*self._words[max(at - 1, 0) : at]) or ""
        is_labelled = label in LABELS or (at > 0 and self._words[at - 1] in ("#", "number", "no", "id", "ref"))
        if not (is_labelled and len(typed) > 2) and not re.search(r"[^\W\d]", typed):
            return None
        length = sum(word.start < match.end() for word in self._spans[at:])
        lookups = {"invoice_id": self._catalog.invoice_ids, "order_id": self._catalog.order_ids}
        if {"po", "order"} & set(self._words[max(at - 2, 0) : at + 1]) and self._catalog.order_ids(typed):
            del lookups["invoice_id"]
        if not typed.isdigit():
            lookups |= {"item": self._catalog.item_codes, "document_id": self._catalog.document_ids}
        elif at and self._words[at - 1].endswith("s"):
            return None  # "invoices 2026"
        for kind, find in lookups.items():
            if ids := find(typed):
                return length, [(kind, tuple(ids))]
        if re.match(r"(inv|po)\W?\d|[a-z]+-\d{3}", typed, re.IGNORECASE) and not self._is_month(at):
            raise Refusal(f"No invoice, order or item here has the number {typed}.")
        return None

    def _is_month(self, at: int) -> bool:
        return (vocabulary().meaning(self._words[at]) or "").startswith("month")

    def _name(self, at: int, lead: list[str], must_be_exact: bool) -> Tag | None:
        words = self._typed[at:]
        is_capitalised = at > 0 and self._text(at, 1).istitle() and not self._question.istitle()
        supplier = find_mention(words, self._catalog.suppliers, is_capitalised)
        if supplier and not self._is_supplier(supplier, at, is_capitalised):
            supplier = None
        # Most questions name no item, and a company may have very many.
        is_item_likely = not all(map(is_ordinary, words[:3])) and not (supplier and supplier.length > 1)
        item = find_mention(words, self._catalog.items) if is_item_likely or lead[-1:] == ["on"] else None
        mention = self._choose(supplier, item, at, lead) if supplier and item else supplier or item
        if not mention or (must_be_exact and not mention.is_exact and mention.length == 1):
            return None
        if mention is item:
            if len(mention.names) > MAX_ITEMS:
                raise Refusal(f'"{self._text(at, mention.length)}" is in too many descriptions. Add a word.')
            return mention.length, [("item", mention.names)]
        length = with_legal_form(words, mention.length)
        if len(mention.names) > 1:
            reason = f'"{self._text(at, length)}" fits {len(mention.names)} suppliers. Say which.'
            raise Refusal(reason, self._reworded(at, length, mention.names))
        return length, [("supplier", mention.names)]

    def _is_supplier(self, mention: Mention, at: int, is_capitalised: bool) -> bool:
        """One word from inside a name, such as "chemicals", may be a kind of goods."""
        following = vocabulary().meaning(*self._words[at + 1 : at + 2])
        return mention.is_from_start or mention.length > 1 or is_capitalised or following == "dimension:supplier"

    def _choose(self, supplier: Mention, item: Mention, at: int, lead: list[str]) -> Mention:
        if (supplier.length, supplier.is_exact) != (item.length, item.is_exact):
            return max(supplier, item, key=lambda mention: (mention.length, mention.is_exact))
        if lead[-1:] in (["with"], ["from"], ["to"]) or (self._terms and self._terms[-1].fits("money:owed")):
            return supplier
        if lead[-1:] == ["on"]:
            return item
        reason = f'"{self._text(at, item.length)}" fits both a supplier and an item. Say which.'
        raise Refusal(reason, self._reworded(at, item.length, (*supplier.names[:2], *item.names)))

    def _unknown(self, at: int) -> Refusal:
        length = 1
        while at + length < len(self._words) and not is_ordinary(self._words[at + length]):
            length += 1
        if identifier := IDENTIFIER.match(self._question, self._spans[at].start):
            length = max(length, sum(word.start < identifier.end() for word in self._spans[at:]))
        last = self._terms[-1] if self._terms else NOTHING
        if last.fits("supplier|item") and last.text == self._text(last.position, at - last.position):
            # It is the rest of a name that only begins like a known one.
            at, length = last.position, at - last.position + length
        text = self._text(at, length)
        similar = (*self._catalog.suppliers.similar(text), *self._catalog.items.similar(text))
        return Refusal(
            f'"{text}" is not a supplier, item, invoice or order here, nor a word that is understood.',
            self._reworded(at, length, similar),
        )

    def _reworded(self, at: int, length: int, names: tuple[str, ...]) -> tuple[str, ...]:
        before, after = self._question[: self._spans[at].start], self._question[self._spans[at + length - 1].end :]
        return tuple(before + name + after for name in names[:MAX_SUGGESTIONS])

    def _text(self, at: int, length: int) -> str:
        return self._question[self._spans[at].start : self._spans[at + length - 1].end]


def _without_inner_hyphens(words: list[Word]) -> list[Word]:
    """Pre-tax is pre tax, but the hyphen of Jan-Mar makes a range."""
    inner = {
        hyphen
        for before, hyphen, after in zip(words, words[1:], words[2:], strict=False)
        if hyphen.text == "-"
        and (before.text + after.text).isalpha()
        and after.start - before.end == 1
        and not (vocabulary().meaning(before.text) or "").startswith("month")
    }
    return [word for word in words if word not in inner]
