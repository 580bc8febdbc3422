"""A question as a typed query. Every term must be used, or the question is refused."""

import re
from dataclasses import replace

from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.english.draft import Draft
from invoice_assets.questions.english.filters import asks_which_suppliers, field_of, read_filters
from invoice_assets.questions.english.lookups import look_up
from invoice_assets.questions.english.periods import UNIT, read_periods
from invoice_assets.questions.english.phrasing import read_beside_filters
from invoice_assets.questions.english.ranking import as_aggregate, ranked
from invoice_assets.questions.english.shapes import unranked
from invoice_assets.questions.english.tagging import REASONS
from invoice_assets.questions.english.terms import Term, Terms, unplaced
from invoice_assets.questions.english.thresholds import read_numbers, read_thresholds
from invoice_assets.questions.query import Choice, Dimension, Figure, Filter, Period, Query, Ranking, Threshold

# Each has had its effect on the terms around it.
SPENT = "what|which|end|and:comma|bought|together|per|now"
VARIANCES = "state:po_overbilled|state:price_mismatch|state:amount_mismatch|state:total_mismatch"
COMPARABLE: dict[str | None, Dimension] = {
    "supplier": "supplier",
    "item": "item",
    "currency": "currency",
    "order": "order",
    "invoice_date": "period",
    "due_date": "period",
    "state": "state",
}


def parse(terms: Terms, catalog: Catalog) -> Query:
    _refuse_what_is_not_recorded(terms)
    if query := look_up(terms, catalog):
        return query
    _refuse_what_takes_two_steps(terms)
    read_numbers(terms)
    read_periods(terms, catalog.today, catalog.days["due_date" if terms.has("due") else "invoice_date"])
    read_thresholds(terms)
    read_filters(terms, catalog)
    read_beside_filters(terms)
    query = _compose(Draft(terms))
    terms.take(SPENT)
    terms.remove(*(word for word in terms.all("distinct") if not word.follows("a")))  # "a different" compares
    terms.take("split" if query.groups else "end" if query.figures else "when|label")
    if left := list(terms):
        raise unplaced(*left)
    return query


def _refuse_what_is_not_recorded(terms: Terms) -> None:
    """What an item or a charge cost is known. What has gone to a supplier, or is due from one, is not."""
    is_cost = terms.has("item|price|measure:tax|measure:shipping|measure:unit_price") and not terms.has("when")
    is_amount = terms.has("money|aggregate") and not terms.has("dimension:invoice|invoice_id|state:held")
    for word in terms:
        if (word.fits("money:paid") and not is_cost) or (word.fits("state:already_paid") and is_amount):
            names = [name for term in terms.all("supplier") for name in term.value]
            others = (question.format(name) for name in names for question in ("Spend with {}", "What do we owe {}?"))
            raise Refusal(f'"{word.text}" cannot be answered. {REASONS["payments"]}', tuple(others))
        if word.fits(VARIANCES) and is_amount and not terms.has("order_id"):
            raise Refusal("Differences are not added up. Ask which invoices have them, or for their total.")
        if word.text.lower() in ("owe", "owes") and not word.lead and terms.before(word).fits("supplier"):
            raise Refusal(REASONS["receivables"])


def _refuse_what_takes_two_steps(terms: Terms) -> None:
    """A filter chooses single invoices. It cannot say what all of a supplier's have, or choose a supplier's others."""
    text = terms.text.lower()
    is_universal = asks_which_suppliers(terms) and re.search(
        r"\b(only|just|single|every|(have|has|had|are) all)\b", text
    )
    is_sole_cause = terms.has("state:held") and re.search(r"\b(only|just) (because|for|due to|held)", text)
    if is_universal or is_sole_cause or re.match(r"(are|is|were|have|has|do|did) (all|every)", text):
        raise Refusal('"All", "every" and "only" are not worked out. Ask for the exceptions, such as what is held.')
    if "cumulative" in text and terms.has("trend|by") and terms.has(f"trend|{UNIT}"):
        raise Refusal("Running totals are not worked out. Ask for each period's total.")
    for noun in terms.all("dimension:supplier"):
        is_object = terms.before(noun).fits("money|aggregate|dimension:invoice") and not terms.after(noun).fits(
            "end|compare"
        )
        if is_object and terms.after(noun).follows("with", "whose", "have"):
            raise Refusal(f"Ask first which {noun.text} those are, and then about them by name.")
    for when in terms.all("when"):
        if terms.after(when).lead[:1] in (("they",), ("it",), ("we",)) and not terms.before(when).fits(
            "nothing|and|which"
        ):
            raise unplaced(when)


def _compose(draft: Draft) -> Query:
    _read_comparison(draft)
    head = draft.head()
    if len(extremes := draft.terms.all("extreme")) == 1:
        query = ranked(draft, head, extremes[0])
    else:
        draft.terms.rewrite("extreme", as_aggregate)
        query = unranked(draft, head)
    return _with_share(draft, _sorted(draft.terms, query))


def _read_comparison(draft: Draft) -> None:
    """A row for each side of "Alder vs Corvane", or of "did we spend more with Alder or Corvane"."""
    terms = draft.terms
    words = terms.all("versus|comparative") + [each for each in terms.all("by:each") if terms.after(each).fits("end")]
    if not words:
        return
    lists = [field_of(term) for term in draft.filters if _length(term.value) > 1]
    if len(lists) == 1 and lists[0] in COMPARABLE:
        draft.groups.append(COMPARABLE[lists[0]])
        terms.take(f"dimension:{lists[0]}|{UNIT}")
        if terms.has("which"):
            terms.rewrite("comparative", lambda word: Term("extreme", word.value))
    elif lists or terms.has("comparative"):
        raise unplaced(*words)
    elif len(terms.all("measure")) > 1:
        terms.rewrite("versus", lambda _: Term("and"))
    elif not draft.groups:
        raise unplaced(*words)
    terms.remove(*words)


def _length(chosen: Filter) -> int:
    if chosen.is_negated or isinstance(chosen, Threshold):
        return 0
    return len(chosen.values if isinstance(chosen, Choice) else chosen.spans)


def _sorted(terms: Terms, query: Query) -> Query:
    words = terms.take("sort")
    if not words or query.ranking:
        return query
    if query.figures and not query.groups:
        raise unplaced(*words)
    return replace(query, ranking=Ranking(is_descending=all(word.value == "high" for word in words)))


def _with_share(draft: Draft, query: Query) -> Query:
    """The part is the filter before "share", as in "Alder's share", or else the last; the rest set the whole."""
    words = draft.terms.take("share")
    if not words:
        return query
    if not _is_additive(query.figures) or query.overall or query.having:
        raise unplaced(*words)
    parts = [term for term in draft.filters if not isinstance(term.value, Period)] or draft.filters
    parts = [term for term in parts if field_of(term) != "currency"] or parts
    if query.groups and not any(field_of(term) in ("state", None) for term in parts):
        return replace(query, has_shares=True)
    owners = [term for term in parts if term.position < words[0].position]
    if not 1 <= len(parts) <= 2 or len(owners) > 1 or query.ranking:
        raise Refusal(f'It is not clear what the "{words[0].text}" is of.')
    part = (owners or parts)[-1].value
    if field_of((owners or parts)[-1]) == "currency" and query.figures[0].aggregate == "sum":
        raise Refusal(REASONS["conversion"])
    return replace(query, filters=tuple(other for other in query.filters if other != part), share_of=part)


def _is_additive(figures: tuple[Figure, ...]) -> bool:
    return len(figures) == 1 and (figures[0].aggregate == "sum" or figures[0].of in ("invoice", "document", "line"))
