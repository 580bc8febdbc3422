"""One invoice: its page, its pictures and its original."""

import io
import re
from functools import lru_cache
from pathlib import PurePosixPath

from flask import Blueprint, Response, abort, jsonify, render_template, request, send_file
from werkzeug.utils import secure_filename

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.pages import PageView
from invoice_assets.reading.failures import UnreadableError
from invoice_assets.reading.file_types import file_type
from invoice_assets.reading.render import page_picture
from invoice_assets.records.originals import read_original
from invoice_assets.review.choices import order_choices, order_line_choices, supplier_choices
from invoice_assets.review.desk import desk, requested_case, requested_queue
from invoice_assets.review.origins import Origin
from invoice_assets.review.picking import picked_values, word_boxes
from invoice_assets.review.presentation import Presentation

PICTURE_WIDTH_PX = 1400
Picture = tuple[bytes, int, dict[str, str]]
HARMLESS_SUFFIXES = (
    *(".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".heic", ".xml"),
    *(".eml", ".msg", ".zip", ".p7m", ".docx", ".isdoc", ".isdocx", ".xsig"),
)

views = Blueprint("invoice", __name__, url_prefix="/invoice")


@views.get("")
def show() -> str:
    case, queue = requested_case(), requested_queue()
    neighbours = queue.neighbours(case.row["document_id"], case.row["part"])
    return render_template(
        "invoice.html", case=case, shown=Presentation(case), queue=queue, neighbours=neighbours, origin_of=Origin
    )


@views.get("/suppliers")
def suppliers() -> str:
    case = requested_case()
    choices = supplier_choices(case, request.args.get("like", "").strip())
    return render_template("supplier_choices.html", choices=choices, alias=case.teachable_alias)


@views.get("/orders")
def orders() -> str:
    choices = order_choices(requested_case(), request.args.get("like", "").strip())
    return render_template("order_choices.html", choices=choices)


@views.get("/order-lines")
def order_lines() -> str:
    line, search = request.args.get("line", 1, type=int), request.args.get("like", "").strip()
    return render_template("order_line_choices.html", choices=order_line_choices(requested_case(), line, search))


@views.get("/pages/<int:number>/words")
def words(number: int) -> Response:
    """Their boxes or, given some of them and a field, their values."""
    case = requested_case()
    if not (page := case.read_pages.get(number)):
        raise UserError("The words of this page are not at hand. Type the value, or try again after the checks.")
    if not (field := request.args.get("field")):
        return jsonify(boxes=word_boxes(page))
    picked = set(map(int, re.findall(r"[0-9]{1,9}", request.args["words"])))
    currency = request.args.get("currency", "").strip().upper() or case.row["currency"]
    return jsonify(values=list(picked_values(page, picked, field, currency).items()))


@views.get("/pages/<int:number>")
def picture(number: int) -> Response:
    case, company = requested_case(), desk().company
    view = next((view for view in case.page_views if view.number == number), None) or abort(404)
    return Response(*_stored_picture(company, case.row["sha256"], view))


@views.get("/embedded/<int:number>")
def embedded_picture(number: int) -> Response:
    pages = dict(enumerate(Origin(requested_case()).embedded_pages, 1))
    return Response(*_picture(*pages.get(number) or abort(404)))


@lru_cache(maxsize=8)
def _stored_picture(company: Company, sha256: str, view: PageView) -> Picture:
    """Each decision loads the page again, just when the checks need the cores."""
    return _picture(read_original(company, sha256), view)


def _picture(data: bytes, view: PageView) -> Picture:
    try:
        content, media_type = page_picture(data, view, desk().company.settings().limits, PICTURE_WIDTH_PX)
    except UnreadableError as error:
        raise UserError(str(error)) from error
    return content, 200, {"Content-Type": media_type}


@views.get("/original")
def original() -> Response:
    """Always a download, never shown here: a stranger wrote it."""
    case = requested_case()
    if not case.has_original:
        abort(404)
    content = read_original(desk().company, case.row["sha256"])
    name = secure_filename(PurePosixPath(case.row["document_id"]).name) or "document"
    if not name.lower().endswith(HARMLESS_SUFFIXES):
        name += ".pdf" if file_type(content) == "pdf" else ".bin"
    return send_file(io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=name)
