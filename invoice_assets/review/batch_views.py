"""Export batches on the page."""

import io
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

from flask import Blueprint, Response, abort, jsonify, render_template, request, send_file, url_for

from invoice_assets.model.errors import UserError
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.publishing.accruals import accruals_sheet, last_month_end
from invoice_assets.publishing.export.batches import StaleReportError, cleared_digest, export_cleared, void_batch
from invoice_assets.publishing.export.formats import LeftBehind, batch_files, file_stem, layout_of, taken
from invoice_assets.publishing.export.layout import FORMAT_LABELS, Format, Layout, is_mostly_usd
from invoice_assets.publishing.export.plain_files import plain_names
from invoice_assets.publishing.sheets import csv_bytes
from invoice_assets.records.batches import list_batches, live_batch
from invoice_assets.review.coding import bills_of
from invoice_assets.review.desk import control_totals, desk, requested_page, snapshot
from invoice_assets.review.queue import PAGE_SIZE, Queue, QueueFilter

# Trying a bill against a format is most of the work of exporting it.
MOST_TRIED = 2000

views = Blueprint("batches", __name__, url_prefix="/batches")


@views.get("")
def show() -> str:
    batches, cleared = list_batches(desk().company), Queue(snapshot(), QueueFilter(tab="cleared")).rows
    format = _requested_format(layout_of(batches[-1]).format if batches else "csv")
    layout = Layout.of(desk().company, format, seems_us=is_mostly_usd(snapshot().documents))
    ready, left = cleared, list[LeftBehind]()
    is_tried_in_part = format != "csv" and len(cleared) > MOST_TRIED
    if format != "csv":
        tried = bills_of(snapshot(), cleared["key"][:MOST_TRIED].to_pylist())
        passed = RECONCILIATION.from_rows(taken(tried, layout, left.append))
        ready = cleared if is_tried_in_part else passed
    page, page_count = requested_page(len(batches))
    return render_template(
        "batches.html",
        listed=batches[::-1][(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        page=page,
        page_count=page_count,
        layout=layout,
        formats=FORMAT_LABELS,
        ready_count=len(ready),
        ready_totals=control_totals(ready),
        left=left,
        only_tried=MOST_TRIED if is_tried_in_part else None,
        shown=cleared_digest(ready),
        control_totals=desk().control_totals,
        layout_of=layout_of,
        file_names=lambda batch: plain_names(file_stem(batch)),
        exported=request.args.get("exported"),
        month_end=last_month_end(date.today()),
    )


@views.post("")
def export() -> Response:
    desk().reruns.wait()
    format = _requested_format("csv")
    try:
        written = export_cleared(desk().company, desk().made_by, shown=request.form["shown"], format=format)
    except StaleReportError as error:
        desk().reruns.request()
        raise UserError(
            f"Nothing was exported, because the report is out of date: {', '.join(error.changed)} changed. "
            "The checks are running again. Export when they have finished."
        ) from error
    if written:
        desk().reruns.request()
    return jsonify(location=url_for(".show", format=format, exported=written[-1][0].number if written else "nothing"))


@views.post("/<int:number>/void")
def void(number: int) -> Response:
    void_batch(desk().company, number, made_by=desk().made_by, reason=request.form["reason"])
    desk().reruns.request()
    return jsonify(location=url_for(".show"))


@views.get("/<int:number>/<name>")
def download(number: int, name: str) -> Response:
    batch = live_batch(desk().company, number)
    content = batch_files(desk().company, batch, Layout()).get(name) or abort(404)
    return _attachment(content(), name)


@views.get("/<int:number>/for-import")
def download_for_import(number: int) -> Response:
    """The files of the batch's own format; several come as one ZIP."""
    batch = live_batch(desk().company, number)
    files, stem = batch_files(desk().company, batch, layout := layout_of(batch)), file_stem(batch)
    if len(names := [name for name in files if name not in plain_names(stem)] or abort(404)) == 1:
        return _attachment(files[names[0]](), names[0])
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, files[name]())
    return _attachment(content.getvalue(), f"{stem}-{layout.format}.zip")


@views.get("/accruals")
def accruals() -> Response:
    if not (day := request.args.get("as_of", type=date.fromisoformat)):
        raise UserError("Choose the day, such as 2026-12-31.")
    return _attachment(csv_bytes(accruals_sheet(snapshot().table, day)), f"accruals-{day}.csv")


def _requested_format(default: Format) -> Format:
    asked = request.values.get("format", default)
    return next((format for format in FORMAT_LABELS if format == asked), None) or abort(404)


def _attachment(content: bytes, name: str) -> Response:
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)
