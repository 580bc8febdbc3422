"""Whether a question wants a list or figures, and the query for each."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from invoice_assets.model.holds import HOLD_CODES
from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.english.draft import Draft
from invoice_assets.questions.english.figures import read_figures
from invoice_assets.questions.english.terms import Term, unplaced
from invoice_assets.questions.english.thresholds import ROWS
from invoice_assets.questions.query import HELD, Bound, Detail, Measure, Query, Ranking, Threshold
from invoice_assets.questions.statement import NOT_MONEY

SUMMARIES = "count|having|share|aggregate:average|aggregate:median|aggregate:min|aggregate:max"
BALANCES = "measure:remaining|measure:received_not_invoiced|measure:billed"
ANY = Bound(">", Decimal(0))


def unranked(draft: Draft, head: Term | None) -> Query:
    terms = draft.terms
    if terms.has("due") and not (terms.has("when|money|aggregate") or draft.groups or "supplier" in draft.fields):
        raise Refusal('Say when, as in "due soon", "due next week" or "overdue".')
    if head and _is_column(draft, head):
        terms.take(f"dimension:{head.value}")
        return listing(draft, details=["order"] if head.value == "order" else [])
    if head:
        terms.take(f"dimension:{head.value}")
        draft.groups.insert(0, head.value)
    if _is_list(draft):
        return listing(draft)
    is_rate = _is_rate(draft)
    query = _with_having(draft, draft.start())
    if draft.terms.has(BALANCES) and not query.having and (draft.groups or draft.terms.has("count")):
        query = _with_balance(draft, query)
    if is_rate and len(draft.groups) > 1:
        raise Refusal("Totals can be averaged over only one thing, such as months. Name a supplier, or ask for totals.")
    if is_rate:
        draft.terms.take("aggregate:average")
        query = replace(query, overall="average")
    elif draft.subject == "invoices" and "invoice" in draft.groups:
        draft.groups.remove("invoice")
    defaults = ["sum"] if query.having else _unnamed_aggregates(draft, head)
    is_implied = bool(draft.groups) or draft.fields >= {"supplier", "invoice_date"}
    figures = read_figures(draft, defaults, is_implied)
    return replace(query, figures=figures, groups=tuple(draft.groups))


def listing(draft: Draft, *first: Measure, details: Sequence[Detail] = ()) -> Query:
    terms = draft.terms
    query = _with_balance(draft, draft.start()) if terms.has(BALANCES) else draft.start()
    measures = [*first, *(term.value for term in terms.take("measure"))]
    measures += ["quantity"] if draft.subject == "lines" and measures == ["unit_price"] else []
    if terms.has("when") and terms.has("due"):
        measures.append("due_date")
    states = {*draft.chosen("state")}
    if terms.has("why|remedy") and not states:
        query = replace(query, filters=(*query.filters, HELD))
    is_explained = terms.has("why|remedy") or states & {"held", "duplicate", "copy", *HOLD_CODES}
    wanted: dict[Detail, object] = {
        "due_date": draft.is_owing,
        "reason": is_explained and draft.subject != "orders",
        "remedy": terms.take("remedy"),
    }
    details = [*details, *(detail for detail, is_wanted in wanted.items() if is_wanted)]
    if any(word.follows("by") for word in terms.all("money|aggregate")):
        query = replace(query, ranking=Ranking())
    terms.take(f"{ROWS}|money|due|aggregate:sum|and|by:each|why")
    draft.groups = [group for group in draft.groups if group != "invoice"]
    if draft.subject != "suppliers" and not {*measures} - {*NOT_MONEY, "unit_price"}:
        measures.append(draft.amount)
    return replace(query, listed=tuple(dict.fromkeys(measures)), details=tuple(details))


def _is_column(draft: Draft, head: Term) -> bool:
    """A list has these anyway, as in "the status of Alder's invoices" and "who is held and why"."""
    terms = draft.terms
    if terms.has(f"{SUMMARIES}|split") or draft.groups or draft.subject == "orders":
        return False
    if head.value == "supplier":
        return terms.has("why|remedy") or draft.subject == "suppliers"
    is_of_rows = terms.has(ROWS) and not terms.has("money|aggregate")
    return is_of_rows and (head.value == "status" or (head.value == "order" and not terms.before(head).fits("which")))


def _with_balance(draft: Draft, query: Query) -> Query:
    """Whoever asks which orders have something left does not want those that have nothing."""
    words = draft.terms.take(BALANCES) if draft.terms.has("count") else draft.terms.all(BALANCES)
    return replace(query, filters=(*query.filters, Threshold(words[0].value, ANY)))


def _is_list(draft: Draft) -> bool:
    terms = draft.terms
    if terms.has(SUMMARIES):
        return False
    if draft.groups:
        return draft.groups == ["invoice"] and draft.subject == "invoices"
    # Prices differ from one invoice to the next, so each is given.
    if draft.subject == "suppliers" or terms.has("why|remedy|measure:days_overdue|measure:unit_price"):
        return True
    if draft.subject == "orders":
        is_open_question = terms.has("what|which") and not terms.has("money|aggregate") and "order" not in draft.fields
        return is_open_question and all(
            word.fits(BALANCES) and not word.follows("the", "our") for word in terms.all("measure")
        )
    rows = terms.all(ROWS)
    is_asked_for = any(noun.is_plural and terms.before(noun).fits("which") for noun in rows)
    is_totalled = any(not (word.is_plural or word.follows("with", "their")) for word in terms.all("aggregate:sum"))
    if (is_asked_for and (terms.has("and") or not is_totalled)) or (rows and terms.has("sort|by:each")):
        return True
    figures = terms.all("money|measure|aggregate")
    if rows or "due_date" in draft.fields:  # as in "outstanding invoices" and "what needs paying next week"
        figures = [word for word in figures if not word.fits("money:owed") or word.text.lower() == "owe"]
    if terms.has("when") and terms.has("due"):
        return True
    if rows or terms.has("when"):
        return all(word.fits("money:billed|measure:due_date|measure:invoice_date") for word in figures)
    is_everything = terms.has("which") or draft.subject == "register" or re.search("(any|every)thing", terms.text)
    return not figures and bool(is_everything or draft.fields - {"supplier", "item", "currency", "invoice_date"})


def _is_rate(draft: Draft) -> bool:
    """Average monthly spend is of the months' totals; the average invoice by month is of each month's invoices."""
    terms = draft.terms
    if not terms.has("aggregate:average") or not draft.groups:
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
    if (
        draft.subject in ("documents", "suppliers")
        or {"hold", "status"} & {*draft.groups}
        or (terms.has("share") and "state" in draft.fields)
    ):
        return ["count"]
    if "state" in draft.fields or draft.is_owing:
        return ["count"] if head and not draft.is_owing else ["count", "sum"]
    if terms.has(ROWS):
        return ["count"] if head or terms.has("per|share") else ["sum", "count"]
    return ["count"] if head and not terms.has("sort|split|share") else ["sum"]
