"""Making decisions on the page, and the list of them."""

from collections.abc import Callable

from flask import Blueprint, Response, abort, jsonify, render_template, request, url_for

from invoice_assets.model.errors import UserError
from invoice_assets.records.decision_log import Decision, decisions_on, in_force, read_decisions
from invoice_assets.review.case import Case
from invoice_assets.review.coding import CODE_FIELD, Coding
from invoice_assets.review.decider import Decider
from invoice_assets.review.desk import (
    case_of,
    decider,
    desk,
    invoice_url,
    last_seen,
    queue_query,
    requested_case,
    requested_page,
    requested_queue,
)
from invoice_assets.review.presentation import Presentation
from invoice_assets.review.queue import PAGE_SIZE
from invoice_assets.review.supplier_views import supplier_query
from invoice_assets.review.typed_values import FIELD_LABELS, LINE_FIELD

views = Blueprint("decisions", __name__, url_prefix="/decisions")


@views.get("")
def show() -> str:
    last_seen()
    decisions = read_decisions(desk().company)
    page, page_count = requested_page(len(decisions))
    listed = decisions[::-1][(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    return render_template(
        "decisions.html",
        listed=[(decision, case_of(decision)) for decision in listed],
        standing={decision.number for decision in in_force(decisions)},
        page=page,
        page_count=page_count,
    )


@views.post("/make/<action>")
def make(action: str) -> Response:
    case = requested_case()
    if request.form["binding"] != case.binding.key:
        raise UserError(f"{case.name} has changed since it was shown. Reload the page.")
    decision = (ACTIONS.get(action) or abort(404))(decider(case), case)
    desk().reruns.request()
    if action in ("release", "hold", "reject", "withdraw"):
        return jsonify(location=_next_url(case, decision))
    return jsonify(location=invoice_url(case.row, decided=decision.number))


@views.post("/<any(undo, forget):action>")
def take_back(action: str) -> Response:
    document_id, number = request.args["document_id"], request.args.get("number", type=int)
    undone = next((each for each in decisions_on(desk().company, document_id) if each.number == number), None)
    case = case_of(undone or abort(404))
    decision = (Decider.undo if action == "undo" else Decider.forget)(decider(case), document_id, number)
    desk().reruns.request()
    if supplier_query():
        return jsonify(location=url_for("supplier.show", **queue_query(**supplier_query(), decided=decision.number)))
    return jsonify(location=invoice_url(case.row, decided=decision.number) if case else url_for(".show"))


def _correct(by: Decider, case: Case) -> Decision:
    """The page sends only the fields and cells that were changed or confirmed."""
    texts = {name: text for name, text in request.form.items() if name in FIELD_LABELS or LINE_FIELD.fullmatch(name)}
    if texts.keys() - FIELD_LABELS:
        _check_lines_were_shown(case)
    return by.correct(case, texts)


def _pair(by: Decider, case: Case) -> Decision:
    _check_lines_were_shown(case)
    return by.pair(case, request.form["line"], request.form.get("order_line", ""), request.form["factor"])


def _check_lines_were_shown(case: Case, shown_by: type[Presentation | Coding] = Presentation) -> None:
    if request.form["lines_digest"] != shown_by(case).lines_digest:
        raise UserError(f"The lines of {case.name} have changed since they were shown. Reload the page.")


def _choose_codes(by: Decider, case: Case) -> Decision:
    _check_lines_were_shown(case, Coding)
    texts = {name: text for name, text in request.form.items() if CODE_FIELD.fullmatch(name) and text.strip()}
    return by.choose_codes(case, texts, teach="teach" in request.form)


def _recall(by: Decider, case: Case) -> Decision:
    """Its batch may have been voided since, and the ERP may have taken it from a later one."""
    if request.form["batch"] not in ("", str(case.row["batch"])):
        raise UserError(f"{case.name} has left the batch that was shown. Reload the page.")
    return by.recall(case)


def _reject_other(by: Decider, case: Case) -> Decision:
    others = (case.counterpart(hold) for hold in case.duplicate_holds)
    other = next((other for other in others if other and other.binding.key == request.form["other"]), None)
    if other is None:
        raise UserError("That document is no longer held as a copy of this one. Reload the page.")
    return by.reject(other)


ACTIONS: dict[str, Callable[[Decider, Case], Decision]] = {
    "correct": _correct,
    "supplier": lambda by, case: by.choose_supplier(
        case, request.form.get("supplier_id", ""), teach="teach" in request.form
    ),
    "order": lambda by, case: by.choose_orders(case, request.form.getlist("po_id")),
    "pair": _pair,
    "exempt": Decider.exempt,
    "hold": Decider.hold,
    "release": lambda by, case: by.release(case, request.form["values_digest"], request.form.getlist("hold_digest")),
    "reject": Decider.reject,
    "reject_other": _reject_other,
    "not_duplicate": lambda by, case: by.mark_distinct(case, request.form.getlist("other_key")),
    "code": _choose_codes,
    "recall": _recall,
    "withdraw": Decider.withdraw,
    "withdraw_posted": lambda by, case: by.withdraw_posted(case.snapshot, request.form["row_id"]),
}


def _next_url(case: Case, decision: Decision) -> str:
    following = requested_queue().neighbours(case.row["document_id"], case.row["part"]).next
    if following:
        return invoice_url(following, decided=decision.number)
    return url_for("queue.show", **queue_query(decided=decision.number))
