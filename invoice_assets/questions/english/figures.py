"""Rules for the numbers that a question asks for."""

from typing import Any

from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.english.draft import Draft
from invoice_assets.questions.english.terms import Term, Terms, unplaced
from invoice_assets.questions.english.thresholds import ROWS
from invoice_assets.questions.query import Figure
from invoice_assets.questions.subjects import SUBJECTS

FIGURE_WORDS = f"count|aggregate|measure|money|due|{ROWS}"


def read_figures(draft: Draft, defaults: list[str], is_implied: bool) -> tuple[Figure, ...]:
    """Takes the words for them. `defaults` are the aggregates where the question names no figure at all."""
    terms, subject = draft.terms, draft.subject
    clauses = _clauses(terms)
    if not clauses:
        if not is_implied and not terms.has("share") and subject in ("invoices", "documents"):
            raise Refusal("The question does not say what to work out, such as a total, an average or a count.")
        terms.take(ROWS)
        return tuple(_figure(aggregate, None, draft, []) for aggregate in defaults)
    figures: list[Figure] = []
    aggregate = None
    shared = _measure(clauses[-1])
    for clause in clauses:
        is_amount_alone = not _aggregate(clause) and not _measure(clause)
        aggregate = _aggregate(clause) or (None if is_amount_alone or aggregate == "count" else aggregate)
        has_own = any(word.fits("money|dimension") for word in clause)
        measure = _measure(clause) or (None if has_own else shared)
        figures += _figures(aggregate, measure, draft, clause, defaults[0])
    terms.take(f"{FIGURE_WORDS}|and")
    return tuple(dict.fromkeys(figures))


def _clauses(terms: Terms) -> list[list[Term]]:
    """There are two in "the average tax and shipping". Commas divide only a list that ends in "and"."""
    links = terms.all("and")
    is_list = any(link.value == "" for link in links)
    if alternatives := [link for link in links if link.value == "or" or link.text.lower() == "plus"]:
        raise unplaced(*alternatives)
    clauses: list[list[Term]] = [[]]
    for term in terms:
        if term.kind == "and" and is_list:
            clauses.append([])
        elif term.fits(FIGURE_WORDS):
            clauses[-1].append(term)
    return [clause for clause in clauses if _names_a_figure(clause, is_alone=len(clauses) == 1)]


def _names_a_figure(clause: list[Term], is_alone: bool) -> bool:
    """The verb does in "what were we billed", but not in "invoices billed by month"."""
    others = [word for word in clause if not word.fits("money:billed")]
    return any(not word.fits(ROWS) for word in others) or (is_alone and bool(clause) and not others)


def _aggregate(clause: list[Term]) -> str | None:
    """The word "total" gives way to another, as in "the average total"."""
    words = [word for word in clause if word.fits("aggregate|count")]
    named = {"count" if word.kind == "count" else word.value for word in words}
    if len(named - {"sum"}) > 1:
        raise unplaced(*words)
    return min(named - {"sum"} or named, default=None)


def _measure(clause: list[Term]) -> str | None:
    words = [word for word in clause if word.kind == "measure"]
    named = {word.value for word in words}
    if named == {"net", "gross_less_tax"}:
        return "net"
    if len(named) > 1:
        raise unplaced(*words)
    return min(named, default=None)


def _figures(
    aggregate: str | None, measure: str | None, draft: Draft, clause: list[Term], default: str
) -> list[Figure]:
    if aggregate == "count":
        if others := [
            word for word in clause if word.fits("measure|money") and not word.fits("money:billed|money:owed")
        ]:
            raise unplaced(*others)
    elif measure in ("unit_price", "days_overdue") and aggregate in (None, "sum"):
        aggregate = default if default in ("min", "max") else "average"
    elif measure == "gross_less_tax" and draft.subject == "invoices":
        # People mean either, and they differ by any shipping that is outside the subtotal.
        return [_figure(aggregate or "sum", each, draft, clause) for each in ("gross_less_tax", "net")]
    return [_figure(aggregate or "sum", measure, draft, clause)]


def _figure(aggregate: Any, measure: Any, draft: Draft, clause: list[Term]) -> Figure:
    subject = draft.subject
    if aggregate == "count":
        counted = {word.value for word in clause if word.kind == "count"} - {""}
        if len(counted) > 1:
            raise unplaced(*clause)
        if subject == "lines" and clause and not counted:
            raise Refusal("Say whether to count units, invoices or lines.")
        noun: Any = min(counted, default={"lines": "invoice", "orders": "order"}.get(subject, SUBJECTS[subject].noun))
        return Figure("count", "document" if subject == "documents" and noun == "invoice" else noun)
    if subject == "orders" and aggregate != "sum" and measure != "unit_price":
        raise Refusal("The amounts of orders can be added up and ranked, but not averaged.")
    if subject == "lines" and measure == "gross_less_tax":
        measure = "net"
    return Figure(aggregate, measure or draft.amount)
