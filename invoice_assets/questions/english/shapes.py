"""Whether a question wants a list or figures, and the query for each."""

from dataclasses import replace

from invoice_assets.questions.english.draft import Draft
from invoice_assets.questions.english.figures import AMOUNTS, read_figures
from invoice_assets.questions.english.terms import Term, unplaced
from invoice_assets.questions.english.thresholds import ROWS
from invoice_assets.questions.query import Measure, Query

SUMMARIES = "count|having|share|aggregate:average|aggregate:median|aggregate:min|aggregate:max"


def unranked(draft: Draft, head: Term | None) -> Query:
    if head:
        draft.terms.take(f"dimension:{head.value}")
        draft.groups.insert(0, head.value)
    if _is_list(draft):
        return listing(draft)
    is_rate = _is_rate(draft)
    query = _with_having(draft, draft.start())
    if is_rate:
        draft.terms.take("aggregate:average")
        query = replace(query, overall="average")
    elif draft.subject == "invoices" and "invoice" in draft.groups:
        draft.groups.remove("invoice")
    defaults = ["sum"] if query.having else _unnamed_aggregates(draft, head)
    is_implied = bool(draft.groups) or draft.fields >= {"supplier", "invoice_date"}
    figures = read_figures(draft.terms, draft.subject, defaults, is_implied)
    return replace(query, figures=figures, groups=tuple(draft.groups))


def listing(draft: Draft, *first: Measure) -> Query:
    terms = draft.terms
    measures = [*first, *(term.value for term in terms.take("measure"))]
    if terms.has("when") and terms.has("due"):
        measures.append("due_date")
    # "Which invoices did we pay" and "which are due" would otherwise list them all.
    if terms.has("money:paid|due") and not (
        measures or terms.has("aggregate") or draft.fields & {"invoice", "due_date"}
    ):
        raise unplaced(*terms.all("money:paid|due"))
    terms.take(f"{ROWS}|money|due|aggregate:sum|and|by:each")
    draft.groups = [group for group in draft.groups if group != "invoice"]
    return replace(draft.start(), listed=tuple(dict.fromkeys(measures or [AMOUNTS[draft.subject]])))


def _is_list(draft: Draft) -> bool:
    terms = draft.terms
    if terms.has(SUMMARIES) or draft.subject == "orders":
        return False
    if draft.groups:
        return draft.groups == ["invoice"] and draft.subject == "invoices"
    rows = terms.all(ROWS)
    is_asked_for = any(noun.is_plural and terms.before(noun).fits("which") for noun in rows)
    is_totalled = any(not (word.is_plural or word.follows("with", "their")) for word in terms.all("aggregate:sum"))
    if (is_asked_for and not is_totalled) or len(draft.chosen("invoice")) == 1 or (rows and terms.has("sort|by:each")):
        return True
    figures = terms.all("money|measure|aggregate")
    if not all(word.fits("money:billed|measure:due_date|measure:invoice_date") for word in figures):
        return False
    return bool(rows or terms.has("when") or (not figures and draft.fields & {"state", "due_date", "order", "invoice"}))


def _is_rate(draft: Draft) -> bool:
    """Average monthly spend is of the months' totals; the average invoice by month is of each month's invoices."""
    terms = draft.terms
    if not terms.has("aggregate:average") or len(draft.groups) != 1:
        return False
    if draft.groups == ["invoice"]:
        return draft.subject == "lines"
    if terms.has("count"):
        return True
    if not terms.has("per") or terms.has("dimension:invoice|measure:unit_price"):
        return False
    is_spend = terms.has("money:spend|money:paid|money:billed|aggregate:sum") and not terms.has("measure")
    return is_spend or terms.has("per:adjective")


def _with_having(draft: Draft, query: Query) -> Query:
    bounds = draft.terms.take("having")
    if not bounds:
        return query
    counts = [count for count in draft.terms.all("count") if count.position < bounds[0].position]
    if len(bounds) > 1 or not (draft.groups or counts):
        raise unplaced(*bounds)
    if draft.groups:
        return replace(query, having=bounds[0].value)
    # "How many suppliers billed over 5,000" counts the groups.
    draft.terms.remove(counts[0])
    draft.groups.append(counts[0].value)
    return replace(query, having=bounds[0].value, overall="count")


def _unnamed_aggregates(draft: Draft, head: Term | None) -> list[str]:
    """For a question that names no figure, such as "who are our suppliers" or "invoices by month"."""
    terms = draft.terms
    if draft.subject == "orders" or (head and head.value == "item"):
        return ["sum"]
    if draft.subject == "documents" or {"hold", "status"} & {*draft.groups} or "state" in draft.fields:
        return ["count"]
    if terms.has(ROWS):
        return ["count"] if head or terms.has("per|share") else ["sum", "count"]
    return ["count"] if head and not terms.has("sort|split|share") else ["sum"]
