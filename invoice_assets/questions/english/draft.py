"""A query in the making: its filters and subject are settled, and the other terms are still to be used."""

import re

from invoice_assets.publishing.figures import NOT_OWED_HOLDS
from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.english.filters import field_of
from invoice_assets.questions.english.periods import UNIT
from invoice_assets.questions.english.phrasing import read_phrasing
from invoice_assets.questions.english.terms import Term, Terms, unplaced
from invoice_assets.questions.english.thresholds import ROWS
from invoice_assets.questions.query import OWED, Dimension, Measure, Query, Subject, Threshold
from invoice_assets.questions.subjects import DOCUMENT_STATES, ORDER_MEASURES, SUBJECTS, TIMES

AMOUNTS: dict[Subject, Measure] = {"lines": "net", "orders": "ordered"}
FIGURES = "money|aggregate|measure|extreme:high|extreme:low|extreme:new|extreme:old"
# What these words say of an order.
OF_ORDERS = {"money:owed": "remaining", "money:billed": "billed", "money:spend": "billed"}


class Draft:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.filters = terms.take("filter")
        self.fields = {field_of(term) for term in self.filters}
        read_phrasing(terms, items=[term for term in self.filters if field_of(term) == "item"])
        self.subject = self._subject()
        self.groups: list[Dimension] = [term.value for term in terms.take("group")]
        is_due = terms.has("due|measure:days_overdue") or "due_date" in self.fields
        is_due = is_due or any(getattr(term.value, "measure", "") == "days_overdue" for term in self.filters)
        self.is_owing = (is_due or terms.has("money:owed")) and self.subject in ("invoices", "lines")
        self.amount: Measure = "owed" if self.is_owing else AMOUNTS.get(self.subject, "gross")
        self.amount = "remaining" if "open" in self.chosen("state") else self.amount
        self._is_by_due_date = terms.has("due") and "due_date" not in self.fields
        self._use_words_of_subject()

    def start(self) -> Query:
        filters = [term.value for term in self.filters]
        # Whoever asks for these by name wants them, owed or not.
        if self.is_owing and {*self.chosen("state")}.isdisjoint(("exported", *NOT_OWED_HOLDS)):
            filters.append(OWED)
        unique = tuple(dict.fromkeys(filters))
        return Query(self.subject, filters=unique, calendar="due_date" if self._is_by_due_date else "invoice_date")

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

    def _use_words_of_subject(self) -> None:
        terms = self.terms
        has_times = terms.has(UNIT) or not {*self.groups}.isdisjoint(TIMES)
        if has_times and (
            terms.has("arrival:exact") or "arrived_on" in self.fields or "exported" in self.chosen("state")
        ):
            raise Refusal("Days, weeks and months go by invoice date or by due date, not by arrival or export.")
        if self.subject != "orders":
            terms.take({"suppliers": "listing", "register": "register"}.get(self.subject, "arrival"))
        elif terms.find("measure:quantity") and terms.take("arrival"):
            terms.put(terms.all("measure:quantity")[0], Term("measure", "received_quantity"))
        elif not terms.has("measure"):
            for word in terms.all("|".join(OF_ORDERS)):
                terms.put(word, Term("measure", OF_ORDERS[f"money:{word.value}"]))
        for field, words in {"item": "containing", "due_date": "due", "invoice_date": "measure:invoice_date"}.items():
            if field in self.fields and not terms.has("sort"):
                terms.take(words)

    def _is_one_unnamed(self, noun: Term) -> bool:
        """As in "the total due for this supplier"."""
        is_particular = noun.follows("the", "that", "a") or self.terms.before(noun).fits("relative:this")
        return is_particular and not noun.is_plural and not self.terms.has("which|extreme|sort|having")

    def _nouns(self) -> list[Term]:
        return [noun for noun in self.terms.all("dimension") if not noun.fits(ROWS)]

    def _is_incidental(self, noun: Term) -> bool:
        """As the last word is in "how much do we owe our suppliers"."""
        terms = self.terms
        if noun.value in self.groups:
            return True
        if terms.has("split|having") or terms.before(noun).fits("which|extreme|sort|number"):
            return False
        if terms.has("extreme") and not noun.lead:
            return False
        is_of_subject = (noun.value, self.subject) in (("item", "lines"), ("order", "orders"), ("item", "orders"))
        is_whole_kind = is_of_subject or (noun.value == "supplier" and noun.is_plural)
        is_doer = noun.follows("do", "did") and terms.has("money|measure") and not terms.has("which|extreme")
        return is_whole_kind and (is_doer or bool(terms.earlier(noun, "money|measure|aggregate|count|dimension")))

    def _subject(self) -> Subject:
        terms = self.terms
        nouns = {term.value for term in terms.all("dimension|group|count")}
        measures = {term.value for term in terms.all("measure")}
        measures |= {term.value.measure for term in self.filters if isinstance(term.value, Threshold)}
        needs_order = any("needs_order" in getattr(term.value, "values", ()) for term in self.filters)
        if terms.has("register"):
            return "register"
        if (terms.has("listing") or needs_order) and not (terms.has(FIGURES) or "invoice" in nouns):
            return "suppliers"
        if measures & {*ORDER_MEASURES} or self._is_about_orders(nouns, measures):
            return "orders"
        if {*self.chosen("state")} & {*DOCUMENT_STATES} or "document" in nouns or self._is_about_queue(nouns):
            return "documents"
        if nouns & {"item", "line"} or measures & {"quantity", "unit_price"}:
            return "lines"
        if "item" not in self.fields or terms.has("containing|count:invoice"):
            return "invoices"
        if terms.has("dimension:invoice") and terms.has("money|aggregate") and not terms.has("count"):
            raise Refusal('Ask for the spend on the item, or for the total of invoices "containing" it.')
        return "invoices" if terms.has("dimension:invoice") else "lines"

    def _is_about_queue(self, nouns: set[str]) -> bool:
        """The queue and the report count every document that is held, and not only the invoices."""
        is_held = "held" in self.chosen("state") or "hold" in nouns or self.terms.has("why")
        is_plain = (
            self.fields <= {"state", "supplier"}
            and "supplier" not in nouns
            and not self.terms.has("money|aggregate|measure")
        )
        is_ranked = self.terms.has("extreme") and not self.terms.has("count")
        return is_held and is_plain and not is_ranked and not re.search("invoice|bill", self.terms.text, re.IGNORECASE)

    def _is_about_orders(self, nouns: set[str], measures: set[str]) -> bool:
        terms = self.terms
        has_goods = "item" in self.fields or "item" in nouns or "quantity" in measures
        if "invoice" in nouns:
            return False
        if terms.has("bought:ordered") or (terms.has("arrival:exact") and has_goods):
            return True
        if "order" in nouns:
            is_spend = terms.has("group:order") and terms.has("money:spend|money:billed")
            return not is_spend and {*self.chosen("state")} <= {*SUBJECTS["orders"].states}
        return "order" in self.fields and not measures and not terms.has("money:spend")
