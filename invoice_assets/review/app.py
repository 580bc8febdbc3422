"""The review page's web application, and what guards it."""

from datetime import date, datetime
from typing import Any

from flask import Flask, Response, jsonify, render_template, request, url_for
from jinja2 import PackageLoader
from werkzeug.exceptions import HTTPException

from invoice_assets.model.document_tables import MAILBOX
from invoice_assets.model.errors import UserError
from invoice_assets.model.holds import CLEARED_CODES, HOLD_CODES, STATUSES
from invoice_assets.publishing.summary import mailbox_problem
from invoice_assets.publishing.templating import template_environment
from invoice_assets.records.decision_log import DecidedSinceError, Decision, read_decisions
from invoice_assets.review import (
    batch_views,
    decision_views,
    invoice_views,
    question_views,
    queue_views,
    supplier_views,
    upload_views,
)
from invoice_assets.review.case import UnknownDocumentError
from invoice_assets.review.coding import Coding
from invoice_assets.review.decider import UnconfirmedError
from invoice_assets.review.desk import Desk, case_of, desk, invoice_name, invoice_url, last_seen, queue_query, snapshot
from invoice_assets.review.snapshot import CHECKING

# Another name that resolves to this machine belongs to someone else's site.
OWN_HOSTS = ["127.0.0.1", "localhost"]
VIEWS = (queue_views, invoice_views, decision_views, batch_views, question_views, supplier_views, upload_views)
LARGEST_FORM = 16_000_000
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class ReviewApp(Flask):
    def create_jinja_environment(self) -> Any:
        environment = template_environment(PackageLoader("invoice_assets.review"))
        environment.globals |= {"url_for": url_for, "invoice_url": invoice_url, "last_seen": last_seen}
        environment.globals |= {"hold_codes": HOLD_CODES, "queue_query": queue_query, "invoice_name": invoice_name}
        environment.globals |= {"uploads_with_rows": upload_views.uploads_with_rows}
        environment.globals |= {"case_of": case_of, "supplier_query": supplier_views.supplier_query}
        environment.globals |= {"coding_of": Coding}
        environment.filters |= {"status_label": _status_label, "tone": _tone}
        return environment


def create_app(own_desk: Desk) -> Flask:
    app = ReviewApp(__name__)
    app.extensions["desk"] = own_desk
    app.config.update(TRUSTED_HOSTS=OWN_HOSTS, MAX_CONTENT_LENGTH=LARGEST_FORM, MAX_FORM_MEMORY_SIZE=LARGEST_FORM)
    for module in VIEWS:
        app.register_blueprint(module.views)
    app.after_request(_add_headers)
    app.context_processor(_page_context)
    app.register_error_handler(UserError, _user_error)
    app.register_error_handler(DecidedSinceError, _decided_since)
    app.register_error_handler(UnconfirmedError, _unconfirmed)
    app.register_error_handler(HTTPException, _http_error)
    return app


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _page_context() -> dict[str, Any]:
    return {"desk": desk(), "today": date.today(), "report": _report, "just_decided": _just_decided}


def _report() -> dict[str, Any]:
    generation = snapshot().generation
    return {
        "number": generation.number,
        "published_at": datetime.fromisoformat(generation.published_at),
        "mailbox_problem": mailbox_problem(snapshot().table(MAILBOX)),
    }


def _just_decided() -> Decision | None:
    number = request.args.get("decided", "")
    is_given = number.isdecimal() and len(number) < 18
    return next(iter(read_decisions(desk().company, after=int(number) - 1)), None) if is_given else None


def _user_error(error: UserError) -> tuple[Response | str, int]:
    is_for_script = request.method != "GET" or request.endpoint in ("queue.state", "uploads.limit", "invoice.words")
    body = jsonify(error=str(error)) if is_for_script else render_template("error.html", message=str(error))
    return body, 404 if isinstance(error, UnknownDocumentError) else 409


def _decided_since(error: DecidedSinceError) -> tuple[Response, int]:
    return jsonify(error=f"{error} {error.decision.action.in_words}.", is_stale=True), 409


def _unconfirmed(error: UnconfirmedError) -> tuple[Response, int]:
    return jsonify(error=str(error), answer=error.answer, confirmation=error.confirmation), 409


def _http_error(error: HTTPException) -> tuple[Response | str, int]:
    # No page goes to a request that failed the host check or matched no view.
    return jsonify(error=error.description), error.code or 500


def _status_label(code: str) -> str:
    return "Checking again" if code == CHECKING else STATUSES[code].label


def _tone(code: str) -> str:
    if code in CLEARED_CODES:
        return "good"
    if code in (CHECKING, "exported", "rejected"):
        return code
    return "warn" if STATUSES[code].is_releasable and code != "bank_account_changed" else "bad"
