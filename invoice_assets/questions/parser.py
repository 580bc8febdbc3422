"""A question as a typed query. Every term must be used, or the question is refused."""

from dataclasses import replace
from datetime import date
from typing import Any, get_args

from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.figures import read_figures
from invoice_assets.questions.filters import field_of, read_filters
from invoice_assets.questions.periods import read_periods
from invoice_assets.questions.phrasing import read_beside_filters, read_phrasing
from invoice_assets.questions.query import Choice, Dimension, Figure, Filter, Period, Query, Ranking, Subject, Threshold
from invoice_assets.questions.sources import DOCUMENT_STATES, ORDER_MEASURES
from invoice_assets.questions.terms import Term, Terms, unplaced
from invoice_assets.questions.thresholds import ROWS, read_numbers, read_thresholds

ASCENDING = ("low", "cheap", "least", "old")
# "The largest invoices", with no number.
DEFAULT_PLACES = 10
HARMLESS = "what|which|end|and:comma|bought|together|distinct|per|containing"


def parse(terms: Terms, catalog: Catalog, today: date) -> Query:
    read_numbers(terms)
    read_periods(terms, today, catalog.days["invoice_date"])
    if not catalog.has_orders:
        terms.rewrite("by:per dimension:order", lambda per, noun: [per, replace(noun, value="invoice")])
    read_thresholds(terms)
    read_filters(terms, catalog, today)
    read_beside_filters(terms)
    return _Composer(terms).query()


class _Composer:
    """Takes the terms out part by part, starting with the filters."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.filters = terms.take("filter")
        self.fields = {field_of(term) for term in self.filters}
        read_phrasing(terms, has_items="item" in self.fields)
        self.subject = self._subject()
        self.groups: list[Dimension] = [term.value for term in terms.take("group")]

    def query(self) -> Query:
        self._compare()
        head = self._head()
        query = Query(self.subject, filters=self._applicable_filters())
        extremes = self.terms.all("extreme")
        query = self._ranked(query, head, extremes[0]) if len(extremes) == 1 else self._unranked(query, head)
        query = self._with_share(self._sorted(query))
        self.terms.take(HARMLESS if query.figures else f"{HARMLESS}|when")
        if self.groups:
            self.terms.take("split")
        if left := list(self.terms):
            raise unplaced(*left)
        return query

    def _subject(self) -> Subject:
        terms = self.terms
        nouns = {term.value for term in terms.all("dimension|group|count")}
        measures = {term.value for term in terms.all("measure")}
        measures |= {term.value.measure for term in self.filters if isinstance(term.value, Threshold)}
        states = {state for term in self._chosen("state") for state in term.value.values}
        is_about_orders = "order" in nouns and not (terms.all("group:order") and terms.all("money:spend|money:billed"))
        is_order_value = "order" in self.fields and terms.all("bought:ordered|money:owed") and not measures
        if measures & {*ORDER_MEASURES} or ((is_about_orders or is_order_value) and "invoice" not in nouns):
            return "orders"
        if states & {*DOCUMENT_STATES} or "document" in nouns:
            return "documents"
        if nouns & {"item", "line"} or measures & {"quantity", "unit_price"}:
            return "lines"
        if "item" not in self.fields or terms.all("containing|count:invoice"):
            return "invoices"
        if terms.all("dimension:invoice") and terms.all("money|aggregate") and not terms.all("count"):
            raise Refusal('Ask for the spend on the item, or for the total of invoices "containing" it.')
        return "invoices" if terms.all("dimension:invoice") else "lines"

    def _chosen(self, field: str) -> list[Term]:
        return [term for term in self.filters if field_of(term) == field and not term.value.is_negated]

    def _applicable_filters(self) -> tuple[Filter, ...]:
        return tuple(dict.fromkeys(term.value for term in self.filters))

    def _compare(self) -> None:
        """ "Alder vs Corvane" and "who billed more, Alder or Corvane" have a row for each."""
        terms = self.terms
        words = terms.all("versus|comparative") + [
            term for term in terms.all("by:each") if terms.after(term).fits("end")
        ]
        if not words:
            return
        listed = [term for term in self.filters if _length(term.value) > 1]
        if len(listed) == 1:
            field = field_of(listed[0]) or ""
            if field not in (*get_args(Dimension), "invoice_date", "due_date"):
                raise unplaced(*words)
            self.groups.append("period" if field.endswith("date") else field)  # type: ignore[arg-type]
            terms.remove(
                *(noun for noun in terms.all("dimension") if noun.value in (field, "month", "quarter", "year"))
            )
            if terms.all("which") and terms.all("comparative"):
                terms.rewrite("comparative", lambda word: Term("extreme", "most" if word.value == "high" else "least"))
        elif len(terms.all("measure")) > 1:
            terms.rewrite("versus", lambda _: Term("and"))
        elif listed or terms.all("comparative") or not (self.groups or terms.all("dimension:supplier")):
            raise unplaced(*words)
        else:
            terms.rewrite("dimension:supplier", lambda noun: [replace(noun, kind="which"), noun])
        terms.remove(*words)

    def _head(self) -> Term | None:
        """What each row of the answer is, if the question asks for suppliers, months or the like."""
        nouns = [noun for noun in self.terms.all("dimension") if not noun.fits(ROWS)]
        for noun in nouns:
            is_asked_for = self.terms.before(noun).fits("which|extreme|sort|number|split") or not self.terms.earlier(
                noun, "money|measure|aggregate|count|dimension"
            )
            is_scope = noun.value in ("supplier", "item", "order") and not (is_asked_for or self.terms.all("split"))
            is_described = "invoice" in self.fields and noun.value == "status"
            if (
                noun.value in self.groups
                or is_described
                or (is_scope and not self.terms.all("having") and (noun.is_plural or noun.value != "supplier"))
            ):
                self.terms.remove(noun)
        nouns = [noun for noun in self.terms.all("dimension") if not noun.fits(ROWS)]
        if len({noun.value for noun in nouns}) > 1:
            raise unplaced(*nouns)
        if (
            nouns
            and nouns[0].value in ("day", "week", "month", "quarter", "year")
            and not self.terms.all("which|extreme|sort|split|having")
        ):
            raise Refusal(f'Say which {nouns[0].value}, or ask "by {nouns[0].value}".')
        return nouns[0] if nouns else None

    def _unranked(self, query: Query, head: Term | None) -> Query:
        terms = self.terms
        terms.rewrite(
            "extreme:high|extreme:low", lambda word: Term("aggregate", "max" if word.value == "high" else "min")
        )
        if head:
            terms.remove(*terms.all(f"dimension:{head.value}"))
            self.groups.insert(0, head.value)
        if self._is_list():
            return self._listed(query)
        is_rate = self._is_rate()
        if having := terms.take("having"):
            query = replace(query, having=having[0].value)
            counted = [term for term in terms.all("count") if term.position < having[0].position]
            if len(having) > 1 or (not self.groups and not counted):
                raise unplaced(*having)
            if not self.groups:
                terms.remove(counted[0])
                self.groups.append(counted[0].value)
                query = replace(query, overall="count")
        if is_rate:
            terms.take("aggregate:average")
            query = replace(query, overall="average")
        elif self.subject == "invoices" and "invoice" in self.groups:
            self.groups.remove("invoice")
        default = "sum" if having else self._unnamed_aggregates(head)
        figures = read_figures(terms, self.subject, default, has_groups=bool(self.groups))
        return replace(query, figures=figures, groups=tuple(self.groups))

    def _unnamed_aggregates(self, head: Term | None) -> str:
        """For a question that names no figure, such as "who are our suppliers" or "invoices by month"."""
        terms = self.terms
        if self.subject == "orders":
            return "sum"
        if self.subject == "documents" or {"hold", "status"} & {*self.groups} or "state" in self.fields:
            return "count"
        if terms.all(ROWS):
            return "count" if head or terms.all("per|share") else "sum count"
        return "count" if head and not terms.all("sort|split|share") else "sum"

    def _is_list(self) -> bool:
        terms = self.terms
        if terms.all("count|having|share|aggregate:average|aggregate:median|aggregate:min|aggregate:max"):
            return False
        is_totalled = any(not (word.is_plural or word.follows("with", "their")) for word in terms.all("aggregate:sum"))
        if self.groups:
            return self.groups == ["invoice"] and self.subject == "invoices"
        rows = terms.all(ROWS)
        is_asked_for = any(terms.before(noun).fits("which|sort") and noun.is_plural for noun in rows)
        has_figure = [
            term
            for term in terms.all("money|measure|aggregate")
            if not term.fits("money:billed|measure:due_date|measure:invoice_date")
        ]
        is_one_invoice = any(len(term.value.values) == 1 for term in self._chosen("invoice"))
        if (is_asked_for and not is_totalled) or is_one_invoice or (rows and terms.all("sort|by:each")):
            return True
        return (
            not has_figure
            and bool(rows or terms.all("when") or self.fields & {"state", "due_date", "order", "invoice"})
            and self.subject != "orders"
        )

    def _is_rate(self) -> bool:
        """ "Average monthly spend" is of the months' totals, and "average invoice by month" of each month's invoices."""
        terms = self.terms
        if not terms.all("aggregate:average") or len(self.groups) != 1:
            return False
        if self.groups == ["invoice"]:
            return self.subject == "lines"
        if terms.all("count"):
            return True
        is_of_totals = any(per.value == "adjective" for per in terms.all("per")) or (
            terms.all("money:spend|money:paid|money:billed|aggregate:sum") and not terms.all("measure")
        )
        return bool(terms.all("per") and is_of_totals and not terms.all("dimension:invoice|measure:unit_price"))

    def _listed(self, query: Query, *first: Any) -> Query:
        measures = [term.value for term in self.terms.take("measure")]
        if self.terms.all("when") and self.terms.all("due"):
            measures.append("due_date")
        if paid := self.terms.all("money:paid|due"):
            if not (
                measures
                or first
                or self.terms.all("aggregate")
                or "invoice" in self.fields
                or "due_date" in self.fields
            ):
                raise unplaced(*paid)
        self.terms.take(f"{ROWS}|money|due|aggregate:sum|and|by:each")
        self.groups = [group for group in self.groups if group != "invoice"]
        amount = "net" if self.subject == "lines" else "gross"
        return replace(query, listed=tuple(dict.fromkeys((*first, *(measures or [amount])))))

    def _ranked(self, query: Query, head: Term | None, extreme: Term) -> Query:
        terms = self.terms
        noun = self._ranked_rows(extreme, head)
        is_of_rows = noun is not None or extreme.value in ("new", "old")
        ranking, has_number = self._ranking(extreme, noun or head)
        is_summed = has_number and bool(terms.all("together"))
        if is_of_rows:
            if has_number and (outer := terms.earlier(extreme, "aggregate:sum|aggregate:average")):
                terms.remove(*outer)
                query = replace(query, overall=outer[0].value)
            terms.remove(extreme, *([head] if head and head.value in ("supplier", "month", "day") else []))
            dates = ["due_date" if terms.all("measure:due_date") or "due_date" in self.fields else "invoice_date"]
            query = self._listed(query, *(dates if extreme.value in ("new", "old") else []))
            return replace(
                query,
                ranking=replace(ranking, within=tuple(self.groups)),
                overall="sum" if is_summed else query.overall,
            )
        is_of_groups = self.groups and (
            has_number
            or terms.all("money:spend|aggregate:sum|aggregate:average|count|which")
            or extreme.value in ("most", "least")
            or any(per.value == "adjective" for per in terms.all("per"))
        )
        if not head and not is_of_groups:
            if (
                has_number
                or terms.all("count|aggregate:average|aggregate:median")
                or not terms.all(f"measure|money|{ROWS}")
            ):
                raise unplaced(extreme)
            terms.rewrite("extreme", lambda _: Term("aggregate", "max" if ranking.is_descending else "min"))
            return self._unranked(query, None)
        terms.remove(extreme)
        within = tuple(self.groups) if head else ()
        if head:
            terms.remove(*terms.all(f"dimension:{head.value}"))
            self.groups.append(head.value)
        is_price = terms.all("measure:unit_price")
        default = (
            ("max" if ranking.is_descending else "min")
            if is_price
            else "count"
            if head and head.value in ("hold", "status") and not terms.all("money")
            else "sum"
        )
        figures = read_figures(terms, self.subject, default, has_groups=True)
        return replace(
            query,
            figures=figures,
            groups=tuple(self.groups),
            ranking=replace(ranking, within=within),
            overall="sum" if is_summed else None,
        )

    def _ranked_rows(self, extreme: Term, head: Term | None) -> Term | None:
        """The word for invoices or lines, if it is they that are ranked rather than groups or a figure."""
        terms = self.terms
        rows = terms.all(ROWS)
        if not rows or terms.all("count"):
            return None
        noun, following = rows[0], terms.after(rows[0])
        is_amount = (
            following.fits("money|aggregate:sum")
            and not following.lead
            and not following.fits("money:billed|money:paid")
        )
        if terms.all("aggregate:average|aggregate:median") and not (
            terms.all("number") and terms.earlier(extreme, "aggregate") and not head
        ):
            return None
        if not head:
            is_asked_for = (
                (not self.groups and not terms.earlier(noun, "extreme|money|measure"))
                or terms.before(noun).fits("which|number|ordinal")
                or terms.all("number|ordinal|when")
            )
            return (
                noun
                if is_asked_for
                or (terms.after(extreme) is noun and not is_amount and not self.groups)
                or (noun.is_plural and terms.after(extreme) is noun)
                else None
            )
        if terms.after(extreme) is not noun and not (
            terms.after(extreme).fits("number|measure") and terms.after(terms.after(extreme)) is noun
        ):
            return None
        if is_amount and following.kind == "aggregate":
            return None
        if is_amount:
            raise Refusal(
                f'Ask for the {head.value} with the "{extreme.text} spend", or for the "{extreme.text} invoice".'
            )
        return noun

    def _ranking(self, extreme: Term, noun: Term | None) -> tuple[Ranking, bool]:
        """Also whether a number of places was given."""
        is_descending = extreme.value not in ASCENDING
        if (nth := self.terms.before(extreme)).kind == "ordinal":
            self.terms.remove(nth)
            return Ranking(is_descending, int(nth.value), int(nth.value)), False
        for number in self.terms.all("number"):
            is_beside = self.terms.after(number) in (extreme, noun) or self.terms.before(number) is extreme
            if is_beside and number.value == int(number.value) and number.value > 0:
                self.terms.remove(number)
                return Ranking(is_descending, last=int(number.value)), True
        return Ranking(is_descending, last=DEFAULT_PLACES if noun and noun.is_plural else 1), False

    def _sorted(self, query: Query) -> Query:
        words = self.terms.take("sort")
        if not words or query.ranking:
            return query
        if query.figures and not query.groups:
            raise unplaced(*words)
        return replace(query, ranking=Ranking(is_descending=all(word.value == "high" for word in words)))

    def _with_share(self, query: Query) -> Query:
        words = self.terms.take("share")
        if not words:
            return query
        parts = [term for term in self.filters if not isinstance(term.value, Period)] or self.filters
        parts = [term for term in parts if field_of(term) != "currency"] or parts
        is_additive = (
            len(query.figures) == 1
            and query.figures[0] != Figure("count", "supplier")
            and query.figures[0].aggregate in ("sum", "count")
        )
        if not is_additive or query.overall or query.having:
            raise unplaced(*words)
        if query.groups and not any(field_of(term) in ("state", None) for term in parts):
            return replace(query, has_shares=True)
        owner = [term for term in parts if term.position < words[0].position]
        if not parts or len(parts) > 2 or len(owner) > 1 or query.ranking:
            raise Refusal(f'It is not clear what the "{words[0].text}" is of.')
        part = (owner or parts)[-1].value
        return replace(query, filters=tuple(other for other in query.filters if other != part), share_of=part)


def _length(chosen: Filter) -> int:
    if chosen.is_negated or isinstance(chosen, Threshold):
        return 0
    return len(chosen.values if isinstance(chosen, Choice) else chosen.spans)
