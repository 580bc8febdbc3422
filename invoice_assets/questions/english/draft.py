"""A query in the making: its filters and subject are settled, and the other terms are still to be used."""

from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.english.filters import field_of
from invoice_assets.questions.english.periods import UNIT
from invoice_assets.questions.english.phrasing import read_phrasing
from invoice_assets.questions.english.terms import Term, Terms, unplaced
from invoice_assets.questions.english.thresholds import ROWS
from invoice_assets.questions.query import Dimension, Query, Subject, Threshold
from invoice_assets.questions.sources import DOCUMENT_STATES, ORDER_MEASURES


class Draft:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.filters = terms.take("filter")
        self.fields = {field_of(term) for term in self.filters}
        read_phrasing(terms, has_items="item" in self.fields)
        self.subject = self._subject()
        self.groups: list[Dimension] = [term.value for term in terms.take("group")]

    def start(self) -> Query:
        return Query(self.subject, filters=tuple(dict.fromkeys(term.value for term in self.filters)))

    def chosen(self, field: str) -> list[str]:
        kept = [term.value for term in self.filters if field_of(term) == field and not term.value.is_negated]
        return [value for choice in kept for value in choice.values]

    def head(self) -> Term | None:
        """What each row of the answer is, if the question asks for suppliers, months or the like."""
        self.terms.remove(*filter(self._is_incidental, self._nouns()))
        nouns = self._nouns()
        if len({noun.value for noun in nouns}) > 1:
            raise unplaced(*nouns)
        if nouns and nouns[0].fits(UNIT) and not self.terms.has("which|extreme|sort|split|having"):
            raise Refusal(f'Say which {nouns[0].value}, or ask "by {nouns[0].value}".')
        if len(nouns) == 1 and nouns[0].fits("dimension:supplier") and self._is_one_unnamed(nouns[0]):
            raise Refusal('Name the supplier, or ask "by supplier".')
        return nouns[-1] if nouns else None

    def _is_one_unnamed(self, noun: Term) -> bool:
        """As in "the total due for this supplier"."""
        is_particular = noun.follows("the", "that", "a") or self.terms.before(noun).fits("relative:this")
        return is_particular and not noun.is_plural and not self.terms.has("which|extreme|sort|having")

    def _nouns(self) -> list[Term]:
        return [noun for noun in self.terms.all("dimension") if not noun.fits(ROWS)]

    def _is_incidental(self, noun: Term) -> bool:
        """As the last word is in "how much do we owe our suppliers"."""
        terms = self.terms
        if noun.value in self.groups or (noun.value == "status" and "invoice" in self.fields):
            return True
        if terms.has("split|having") or terms.before(noun).fits("which|extreme|sort|number"):
            return False
        if terms.has("extreme") and not noun.lead:
            return False
        is_whole_kind = noun.value in ("item", "order") or (noun.value == "supplier" and noun.is_plural)
        is_doer = noun.follows("do", "did", "have") and terms.has("money|measure") and not terms.has("which|extreme")
        return is_whole_kind and (is_doer or bool(terms.earlier(noun, "money|measure|aggregate|count|dimension")))

    def _subject(self) -> Subject:
        terms = self.terms
        nouns = {term.value for term in terms.all("dimension|group|count")}
        measures = {term.value for term in terms.all("measure")}
        measures |= {term.value.measure for term in self.filters if isinstance(term.value, Threshold)}
        if measures & {*ORDER_MEASURES} or self._is_about_orders(nouns, measures):
            return "orders"
        if {*self.chosen("state")} & {*DOCUMENT_STATES} or "document" in nouns:
            return "documents"
        if nouns & {"item", "line"} or measures & {"quantity", "unit_price"}:
            return "lines"
        if "item" not in self.fields or terms.has("containing|count:invoice"):
            return "invoices"
        if terms.has("dimension:invoice") and terms.has("money|aggregate") and not terms.has("count"):
            raise Refusal('Ask for the spend on the item, or for the total of invoices "containing" it.')
        return "invoices" if terms.has("dimension:invoice") else "lines"

    def _is_about_orders(self, nouns: set[str], measures: set[str]) -> bool:
        if "invoice" in nouns:
            return False
        if "order" in nouns:
            return not (self.terms.has("group:order") and self.terms.has("money:spend|money:billed"))
        return "order" in self.fields and not measures and not self.terms.has("money:spend|money:billed|money:paid")
