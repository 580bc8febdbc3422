"""What all the views of one review server share."""

import secrets
from collections.abc import Callable
from typing import Any

from flask import current_app, g, request, url_for

from invoice_assets.model.company import Company
from invoice_assets.questions.service import QuestionService
from invoice_assets.review.case import Case
from invoice_assets.review.decider import Decider
from invoice_assets.review.queue import Filter, Queue
from invoice_assets.review.reruns import Reruns
from invoice_assets.review.snapshot import Row, Snapshot, Snapshots


class Desk:
    def __init__(self, company: Company, made_by: str, rerun: Callable[[], object], questions: QuestionService) -> None:
        self.company = company
        self.made_by = made_by
        self.questions = questions
        self.token = secrets.token_urlsafe()
        self.snapshots = Snapshots(company)
        self.reruns = Reruns(lambda: (rerun(), self.snapshots.current(wait=True)))


def desk() -> Desk:
    return current_app.extensions["desk"]


def snapshot() -> Snapshot:
    """The same one throughout a request."""
    if "snapshot" not in g:
        g.snapshot = desk().snapshots.current()
    return g.snapshot


def requested_case() -> Case:
    return Case.find(snapshot(), request.args["document_id"], request.args.get("part", 1, type=int))


def requested_queue() -> Queue:
    return Queue(snapshot(), Filter.from_query(request.args))


def requested_page(page_count: int) -> int:
    return min(max(request.args.get("page", 1, type=int), 1), page_count)


def decider() -> Decider:
    return Decider(desk().company, desk().made_by, request.form.get("reason", ""))


def invoice_url(row: Row, view: str = "invoice.show", **more: Any) -> str:
    """It carries the queue's filter along, so that the next invoice is the next in the list that was being worked."""
    return url_for(view, document_id=row["document_id"], part=row["part"], **queue_query(**more))


def queue_query(**more: Any) -> dict[str, Any]:
    return Filter.from_query(request.args).query(**more)
