"""The queue, the report and the state of the checks."""

from flask import Blueprint, Response, jsonify, render_template, request, send_file

from invoice_assets.publishing.generations import REPORT, WORKBOOK
from invoice_assets.review.desk import desk, requested_page, requested_queue, snapshot
from invoice_assets.review.queue import ORDERS, PAGE_SIZE

LONGEST_POLL_SECONDS = 1

views = Blueprint("queue", __name__)


@views.get("/")
def show() -> str:
    queue = requested_queue()
    page, page_count = requested_page(queue.count)
    paging = {"page": page, "page_count": page_count, "size": PAGE_SIZE}
    return render_template("queue.html", queue=queue, rows=queue.page(page), orders=ORDERS, **paging)


@views.get("/state")
def state() -> Response:
    reruns = desk().reruns
    if request.headers.get("Prefer") == "wait":
        reruns.wait_for_one(LONGEST_POLL_SECONDS)
    error = reruns.error and f"The checks could not run: {reruns.error}"
    return jsonify(is_running=reruns.is_running, error=error, generation=snapshot().generation.number)


@views.post("/run")
def run() -> Response:
    desk().reruns.request()
    return jsonify({})


@views.get("/report.html")
def report() -> Response:
    return send_file(snapshot().generation.file(REPORT))


@views.get("/report.xlsx")
def workbook() -> Response:
    return send_file(snapshot().generation.file(WORKBOOK), as_attachment=True)


@views.get("/theme.css")
def theme() -> Response:
    return Response(render_template("theme.css"), mimetype="text/css")
