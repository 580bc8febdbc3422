"""Making decisions on the page, and the list of them."""

from collections.abc import Callable
from math import ceil

from flask import Blueprint, Response, abort, jsonify, render_template, request, url_for

from invoice_assets.model.errors import UserError
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import Decision, in_force, read_decisions
from invoice_assets.review.case import Case
from invoice_assets.review.desk import (
    decider,
    desk,
    invoice_url,
    queue_query,
    requested_case,
    requested_page,
    requested_queue,
    snapshot,
)
from invoice_assets.review.queue import PAGE_SIZE
from invoice_assets.review.typed_values import FIELD_LABELS, LINE_LABELS

views = Blueprint("decisions", __name__, url_prefix="/decisions")


@views.get("")
def show() -> str:
    decisions = read_decisions(desk().company)
    page_count = max(ceil(len(decisions) / PAGE_SIZE), 1)
    page = requested_page(page_count)
    listed = decisions[::-1][(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    return render_template(
        "decisions.html",
        listed=[(decision, _case_of(decision)) for decision in listed],
        standing={decision.number for decision in in_force(decisions)},
        page=page,
        page_count=page_count,
    )


@views.post("/make/<action>")
def make(action: str) -> Response:
    case = requested_case()
    if request.form["binding"] != case.binding.key:
        raise UserError(f"{case.name} has changed since it was shown. Reload the page.")
    decision = (ACTIONS.get(action) or abort(404))(case)
    desk().reruns.request()
    if action in ("release", "reject", "withdraw"):
        return jsonify(location=_next_url(case, decision))
    return jsonify(location=invoice_url(case.row, decided=decision.number))


@views.post("/undo")
def undo() -> Response:
    decision = decider().undo(request.args["document_id"], request.args.get("number", type=int))
    desk().reruns.request()
    case = _case_of(decision)
    return jsonify(location=invoice_url(case.row, decided=decision.number) if case else url_for(".show"))


def _correct(case: Case) -> Decision:
    """The page sends only the fields that were changed or confirmed, and the lines only if one was changed."""
    form = request.form
    fields = {name: form[name] for name in FIELD_LABELS if name in form}
    columns = [form.getlist(f"line.{name}") for name in LINE_LABELS]
    if len(set(map(len, columns))) > 1:
        abort(400)
    lines = [dict(zip(LINE_LABELS, cells, strict=True)) for cells in zip(*columns, strict=True)]
    return decider().correct(case, fields, lines if "has_changed_lines" in form else None)


def _reject_other(case: Case) -> Decision:
    others = (case.counterpart(hold) for hold in case.duplicate_holds)
    other = next((other for other in others if other and other.binding.key == request.form["other"]), None)
    if other is None:
        raise UserError("That document is no longer held as a copy of this one. Reload the page.")
    return decider().reject(other)


ACTIONS: dict[str, Callable[[Case], Decision]] = {
    "correct": _correct,
    "supplier": lambda case: decider().choose_supplier(
        case, request.form.get("supplier_id", ""), teach="teach" in request.form
    ),
    "order": lambda case: decider().choose_orders(case, request.form.getlist("po_id")),
    "release": lambda case: decider().release(case, request.form["values_digest"], request.form.getlist("hold_digest")),
    "reject": lambda case: decider().reject(case),
    "reject_other": _reject_other,
    "not_duplicate": lambda case: decider().mark_distinct(case, request.form.getlist("other_key")),
    "withdraw": lambda case: decider().withdraw(case),
    "withdraw_posted": lambda case: decider().withdraw_posted(case.snapshot, request.form["row_id"]),
}


def _next_url(case: Case, decision: Decision) -> str:
    following = requested_queue().neighbours(case.row["document_id"], case.row["part"]).next
    if following:
        return invoice_url(following, decided=decision.number)
    return url_for("queue.show", **queue_query(decided=decision.number))


def _case_of(decision: Decision) -> Case | None:
    """None where the report no longer has the invoice, as after a withdrawal."""
    rows = snapshot().rows(RECONCILIATION, document_id=decision.binding.document_id)
    return next((Case(snapshot(), row) for row in rows if Binding.of(row) == decision.binding), None)
