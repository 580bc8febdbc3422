"""The report: one HTML file that needs no network, and a workbook of the same tables."""

from datetime import datetime
from functools import cache

from jinja2 import Template

from invoice_assets.model.company import Company
from invoice_assets.publishing.generations import REPORT, WORKBOOK, Generation
from invoice_assets.publishing.report_sheets import OVERDUE, report_sheets
from invoice_assets.publishing.sheets import Worksheet, workbook_bytes
from invoice_assets.publishing.summary import Summary, summarize
from invoice_assets.publishing.templating import template_environment


def write_report(company: Company, generation: Generation, previous: Generation | None) -> None:
    summary = summarize(generation)
    sheets = report_sheets(generation, previous, summary)
    published_at = datetime.fromisoformat(generation.published_at).astimezone()
    name = next(iter(company.settings().company.names), company.root.name)
    overdue = [row for row in sheets["owed"].rows if row[1] == OVERDUE]
    page = _template().render(
        name=name, summary=summary, sheets=sheets, overdue=overdue, published_at=published_at, number=generation.number
    )
    overview = _overview(summary, published_at, ("Overdue", sum(row[2] for row in overdue)), ("Company", name))
    (generation.path / REPORT).write_text(page, encoding="utf-8")
    (generation.path / WORKBOOK).write_bytes(workbook_bytes([overview, *sheets.values()]))


@cache
def _template() -> Template:
    return template_environment().get_template("report.html")


def _overview(summary: Summary, published_at: datetime, *more: tuple[str, object]) -> Worksheet:
    rows = [
        ("Published", published_at),
        ("Documents", summary.document_count),
        ("Cleared", summary.cleared_count),
        ("Held", summary.held_count),
        ("Exported", summary.statuses.get("exported", 0)),
        ("Rejected", summary.statuses.get("rejected", 0)),
        ("Cleared without a touch, %", summary.untouched_pct),
        ("Bad rows in the tables", summary.problem_count),
        *more,
        *([("Mailbox", summary.mailbox_problem)] if summary.mailbox_problem else []),
    ]
    return Worksheet(
        "Overview", ("Figure", "Value"), rows, "Cleared means that the checks passed, not approval to pay."
    )
