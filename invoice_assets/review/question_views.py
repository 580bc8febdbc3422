"""The question box."""

import io
from typing import Any

from flask import Blueprint, Response, jsonify, render_template, request, send_file

from invoice_assets.model.errors import UserError
from invoice_assets.model.published_tables import QUERYABLE_TABLES
from invoice_assets.publishing.sheets import Bars, Worksheet, csv_bytes
from invoice_assets.questions.answer import Answer
from invoice_assets.questions.display import cut_notice, is_record, json_line
from invoice_assets.review.desk import desk

ROWS_SHOWN = 500
BARS_SHOWN = 24
EXAMPLES = (
    "What is held and why?",
    "What is due soon?",
    "How much do we owe each supplier?",
    "Top 5 suppliers by spend",
    "Total spend by month",
)

views = Blueprint("questions", __name__, url_prefix="/ask")


@views.context_processor
def _template_names() -> dict[str, Any]:
    return {"cut_notice": cut_notice, "is_record": is_record, "table_names": [table.name for table in QUERYABLE_TABLES]}


@views.get("")
def show() -> str:
    return render_template("ask.html", examples=EXAMPLES, is_free=desk().company.settings().questions.model is None)


@views.post("")
def ask() -> Response:
    """A POST, so that reloading a page does not spend the model's tokens again."""
    questions, form = desk().questions, request.form
    answer = questions.query(form["sql"]) if "sql" in form else questions.ask(form["question"])
    sql = form.get("sql", answer.sql)
    return jsonify(html=render_template("answer.html", answer=answer, sql=sql, sheet=_sheet(answer, ROWS_SHOWN)))


@views.post("/answer.csv")
def download() -> Response:
    answer = desk().questions.query(request.form["sql"])
    if answer.refused:
        raise UserError(answer.refused)
    name = f"answer-first-{len(answer.rows)}-rows.csv" if answer.is_cut else "answer.csv"
    return send_file(io.BytesIO(csv_bytes(_sheet(answer))), as_attachment=True, download_name=name)


def _sheet(answer: Answer, most_rows: int | None = None) -> Worksheet:
    rows = [[_cell(row[name]) for name in answer.columns] for row in answer.rows[:most_rows]]
    charts = []
    if (chart := answer.chart) and len(rows) > 1:
        columns = answer.columns.index(chart.label), answer.columns.index(chart.value)
        charts.append(Bars(f"{chart.value} by {chart.label}", *columns, 0, min(len(rows), BARS_SHOWN)))
    return Worksheet("Answer", answer.columns, rows, charts=charts)


def _cell(value: Any) -> Any:
    return json_line(value) if isinstance(value, list | dict) else value
