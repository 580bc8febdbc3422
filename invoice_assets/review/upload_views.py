"""Files that are dropped on the page."""

import hashlib
from collections import defaultdict
from typing import Any, NamedTuple

from flask import Blueprint, Response, current_app, jsonify, render_template, request

from invoice_assets.intake.uploads import save_into_inbox
from invoice_assets.model.errors import UserError
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.publishing.aggregates import among
from invoice_assets.records.originals import store_original
from invoice_assets.review.desk import desk, snapshot

views = Blueprint("uploads", __name__)


class Upload(NamedTuple):
    name: str
    outcome: str
    sha256: str | None = None
    """None where it was refused."""


def uploads() -> list[Upload]:
    """Newest first, until dismissed. The server keeps the list, so that it follows a person from page to page."""
    return current_app.extensions.setdefault("uploads", [])


def uploads_with_rows() -> list[tuple[Upload, list[dict[str, Any]]]]:
    """Refusals first. Each has its rows of the report, once the checks have run."""
    shown, rows = sorted(uploads(), key=lambda each: each.sha256 is not None), defaultdict(list)
    if digests := [each.sha256 for each in shown if each.sha256]:
        for row in among(snapshot().table(RECONCILIATION), "sha256", digests).to_pylist():
            rows[row["sha256"]].append(row)
    return [(each, rows[each.sha256]) for each in shown]


@views.get("/uploads")
def limit() -> Response:
    """The page asks first, so that it does not send what would be refused."""
    return jsonify(largest_bytes=desk().company.settings().limits.file_bytes)


@views.post("/uploads")
def add() -> Response:
    """The body is the file."""
    name = request.args["name"]
    try:
        upload = _saved(name)
        desk().reruns.request()
    except UserError as refusal:
        upload = Upload(name, f"Not saved. {refusal}")
    uploads().insert(0, upload)
    return jsonify(html=render_template("uploads.html"))


@views.delete("/uploads")
def dismiss() -> Response:
    uploads().clear()
    return jsonify(html=render_template("uploads.html"))


def _saved(name: str) -> Upload:
    company = desk().company
    settings = company.settings()
    if error := settings.limits.size_error(request.content_length or request.args.get("size", 0, type=int)):
        raise UserError(f"{error}.")
    request.max_content_length = settings.limits.file_bytes
    if not (content := request.get_data()):
        raise UserError("It is empty, or is a folder or a file that the browser cannot open.")
    sha256 = hashlib.sha256(content).hexdigest()
    # A second copy would only put both on hold.
    if snapshot().rows(RECONCILIATION, sha256=sha256) or any(each.sha256 == sha256 for each in uploads()):
        store_original(company, content)  # which mends a damaged one
        return Upload(name, "Already here, so not saved again.", sha256)
    saved_name = save_into_inbox(company, settings, name, content)
    return Upload(name, "Saved." if saved_name == name else f"Saved as {saved_name}.", sha256)
