"""What an answer leaves out that the asker may think is in it. Each kind is found by a query of its own."""

from collections.abc import Iterator
from typing import Any

from invoice_assets.model.wording import counted
from invoice_assets.questions.calendar_spans import DAY
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.query import HELD, OWED, Choice, Figure, Filter, Period, Query, Span, Subject, Threshold
from invoice_assets.questions.subjects import SUBJECTS

UNSTATED = {"net": "subtotal", "tax": "tax", "invoice_date": "date", "due_date": "due date"}


def gaps(query: Query, catalog: Catalog) -> Iterator[tuple[str, Query]]:
    """What each kind is called, and the query that counts it."""
    if query.subject not in ("invoices", "lines"):
        return
    filters = [each for each in query.filters if query.subject == "invoices" or _field(each) not in ("item", None)]
    if OWED in filters:
        others = [each for each in filters if each != OWED]
        yield "exported, which the ERP may have paid", _gap("invoices", others, "exported")
        yield "held as already paid or as someone else's", _gap("invoices", others, "not_owed")
    for period in (each for each in filters if isinstance(each, Period) and each.field in UNSTATED):
        others = [each for each in filters if _field(each) != period.field]
        if not period.is_negated:
            yield f"with no {UNSTATED[period.field]}", _gap("invoices", others, f"no_{period.field}")
        first, last = period.spans[0].first, period.spans[-1].last
        if period.field == "due_date" and first and not period.is_negated and (last or catalog.today) >= catalog.today:
            earlier = Period((Span(None, min(first, catalog.today) - DAY),), "due_date")
            yield "already overdue", _gap("invoices", [earlier, *others], "owed")
    if query.subject == "lines":
        yield "with no lines", _gap("invoices", filters, "no_lines")
    for measure in {figure.of for figure in query.figures if query.subject == "invoices"} & {"net", "tax"}:
        yield f"with no {UNSTATED[measure]} stated, from that figure", _gap("invoices", filters, f"no_{measure}")
    plain = [each for each in filters if _field(each) in ("supplier", "currency", "order", "invoice", "invoice_date")]
    others = [each for each in filters if each not in plain]
    if others == [HELD]:
        yield "held as a copy, unreadable or no invoice", _gap("documents", filters, "no_bill")
    if catalog.has_register and others in ([], [OWED]):
        yield "only in the ERP's register", _gap("register", plain, "no_document")


def gap_in_words(name: str, gap: Query, rows: list[dict[str, Any]]) -> str | None:
    count = sum(row[f"{SUBJECTS[gap.subject].noun}_count"] for row in rows)
    amounts = ", ".join(f"{row['total_gross']:,} {row['currency']}" for row in rows if row["currency"])
    return f"{counted(count, SUBJECTS[gap.subject].noun)} {name}{f' ({amounts})' if amounts else ''}" if count else None


def _gap(subject: Subject, filters: list[Filter], state: str) -> Query:
    figures = (Figure("count", SUBJECTS[subject].noun), Figure("sum", "gross"))
    return Query(subject, figures, filters=(*filters, Choice("state", (state,))))


def _field(chosen: Filter) -> str | None:
    return None if isinstance(chosen, Threshold) else chosen.field
