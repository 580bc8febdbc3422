"""What all the views of one review server share."""

from collections.abc import Callable
from functools import cache
from math import ceil
from typing import Any

import pyarrow as pa
from flask import current_app, g, request, url_for

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.model.schema import TableRow
from invoice_assets.publishing.aggregates import totals
from invoice_assets.questions.service import QuestionService
from invoice_assets.records.batches import batch_invoices
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import Decision, Seen
from invoice_assets.records.decisions import last_decision_number
from invoice_assets.review.case import Case
from invoice_assets.review.decider import Decider
from invoice_assets.review.queue import PAGE_SIZE, Queue, QueueFilter
from invoice_assets.review.reruns import Reruns
from invoice_assets.review.snapshot import Snapshot, Snapshots
from invoice_assets.review.twins import Twins


class Desk:
    def __init__(self, company: Company, made_by: str, rerun: Callable[[], object], questions: QuestionService) -> None:
        self.company = company
        self.made_by = made_by
        self.questions = questions
        self.snapshots = Snapshots(company)
        self.control_totals = cache(lambda frozen: control_totals(batch_invoices(company, frozen.number)))
        self.reruns = Reruns(lambda: (rerun(), self.snapshots.current(wait=True)))


def control_totals(invoices: pa.Table) -> list[TableRow]:
    """For each currency, what the ERP should show once it has taken them. Format 1 has no payable amount."""
    gross, payable = (totals(invoices, [], name).sort_by("currency") for name in ("gross_minor", "payable_minor"))
    return gross.append_column("payable_minor", payable["minor"]).to_pylist()


def desk() -> Desk:
    return current_app.extensions["desk"]


def snapshot() -> Snapshot:
    """The same one throughout a request."""
    if "snapshot" not in g:
        last_seen()
        g.snapshot = desk().snapshots.current()
    return g.snapshot


def last_seen() -> int:
    """The log's last number, read before all that a page shows, so that the page takes in every decision up to it."""
    if "last_seen" not in g:
        g.last_seen = last_decision_number(desk().company)
    return g.last_seen


def requested_case() -> Case:
    return Case.find(snapshot(), request.args["document_id"], request.args.get("part", 1, type=int))


def case_of(decision: Decision) -> Case | None:
    """None where the report no longer has the invoice, as after a withdrawal."""
    cases = g.setdefault("cases", {})
    if (binding := decision.binding) not in cases:
        rows = snapshot().rows(RECONCILIATION, document_id=binding.document_id)
        cases[binding] = next((Case(snapshot(), row) for row in rows if Binding.of(row) == binding), None)
    return cases[binding]


def invoice_name(decision: Decision) -> str:
    return case.name if (case := case_of(decision)) else decision.binding.document_id


def requested_queue() -> Queue:
    return Queue(snapshot(), QueueFilter.from_query(request.args))


def requested_page(row_count: int) -> tuple[int, int]:
    """Its number, and how many pages there are."""
    page_count = max(ceil(row_count / PAGE_SIZE), 1)
    return min(max(request.args.get("page", 1, type=int), 1), page_count), page_count


def decider(case: Case | None) -> Decider:
    """Refuses a form whose invoice or twin has had a decision since, whether it was a twin then or is one now."""
    form, company = request.form, desk().company
    last_number = form.get("seen", type=int)
    if last_number is None or not 0 <= last_number <= last_seen():
        raise UserError("This page does not fit the decisions on record. Reload it.")
    seen = Seen(last_number, frozenset(form.getlist("twin")))
    seen = seen.including([case.binding.key, *Twins(case).keys] if case else [])
    seen.check(company)  # first, as it explains more than any other refusal; the write checks again
    return Decider(company, desk().made_by, form.get("reason", ""), seen, form.get("confirmation", ""))


def invoice_url(row: TableRow, view: str = "invoice.show", **more: Any) -> str:
    """It carries the queue's filter along, so that the next invoice is the next in the list that was being worked."""
    return url_for(view, document_id=row["document_id"], part=row["part"], **queue_query(**more))


def queue_query(**more: Any) -> dict[str, Any]:
    return QueueFilter.from_query(request.args).query(**more)
