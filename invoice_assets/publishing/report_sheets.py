"""The report's tables. The page and the workbook show the same ones."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import groupby
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.model.holds import CLEARED_CODES, HOLD_CODES, STATUSES
from invoice_assets.model.money import to_major
from invoice_assets.model.published_tables import (
    DECISION_LOG,
    HOLDS,
    INVOICE_KEY,
    INVOICES,
    PO_BALANCES,
    RECONCILIATION,
    TABLE_PROBLEMS,
)
from invoice_assets.model.schema import TableRow
from invoice_assets.model.wording import plain_number
from invoice_assets.publishing import figures, report_rows
from invoice_assets.publishing.accruals import accrual_note
from invoice_assets.publishing.aggregates import among, counts, months_of, totals
from invoice_assets.publishing.due_dates import with_published_due_dates
from invoice_assets.publishing.generations import Generation
from invoice_assets.publishing.report_changes import changes_sheet
from invoice_assets.publishing.report_rows import (
    DOCUMENT_HEADINGS,
    document_cells,
    listed,
    money,
    short,
    status_label,
    without_accounts,
)
from invoice_assets.publishing.report_touches import touch_sheets
from invoice_assets.publishing.sheets import Bars, Worksheet
from invoice_assets.publishing.summary import Summary

# Most invoices are cleared, and the report is written again after every decision.
CLEARED_LISTED = 200
SUPPLIERS_CHARTED = 10
MONTHS_CHARTED = 18
# Each band's label, and the most days that it takes.
AGE_BANDS = (("Up to 7 days", 7), ("8 to 30 days", 30), ("31 to 60 days", 60), ("Over 60 days", None))
OVERDUE = "Overdue"
DUE_BANDS = (
    (OVERDUE, -1),
    (f"Due within {figures.DUE_SOON_DAYS} days", figures.DUE_SOON_DAYS),
    (f"Due in {figures.DUE_SOON_DAYS + 1} to 30 days", 30),
    ("Due later", None),
)
UNDATED = "No date"
DATES_AND_AMOUNTS = ("invoice_date", "due_date", "gross_minor", "payable_minor")
NAMED = (*INVOICE_KEY, "supplier_name", "currency", "status", *DATES_AND_AMOUNTS)
BY_DUE_DATE = [(name, "ascending") for name in ("due_date", "arrival", *INVOICE_KEY)]

Bands = Sequence[tuple[str, int | None]]


def report_sheets(generation: Generation, previous: Generation | None, summary: Summary) -> dict[str, Worksheet]:
    """New sheets come last, so that the others keep their places in the workbook."""
    published_at = datetime.fromisoformat(generation.published_at).astimezone()
    today, spellings = published_at.date(), figures.supplier_spellings(generation)
    others = ("invoice_id", "duplicate_of", "is_touched", "has_lapsed_release", "arrival", "arrived_on")
    documents = figures.with_one_spelling(generation.read(RECONCILIATION, [*NAMED, *others]), spellings)
    invoices = figures.with_one_spelling(generation.read(INVOICES, NAMED), spellings)
    documents, invoices = (with_published_due_dates(rows, generation) for rows in (documents, invoices))
    held = among(documents, "status", HOLD_CODES)
    holds = generation.read(HOLDS, [*INVOICE_KEY, "hold", "is_open", "detail", "other_document_id"])
    open_holds = holds.filter(holds["is_open"])
    owed = figures.owed(invoices, open_holds)
    held_until = pc.days_between(today, among(owed, "status", HOLD_CODES)["due_date"])
    return {
        "currencies": _currencies(summary),
        "causes": _causes(open_holds),
        "ages": _bands("Holds by age", "Since arrival", pc.days_between(held["arrived_on"], today), AGE_BANDS),
        "due": _bands("Holds by due date", "Due", held_until, DUE_BANDS),
        "held": _held(held, open_holds),
        "duplicates": _duplicates(figures.duplicates(documents, holds)),
        "suppliers": _spend_by_supplier(invoices),
        "months": _spend_by_month(invoices),
        "accruals": _received_not_invoiced(generation.read(PO_BALANCES), accrual_note(generation.read, today)),
        "changes": changes_sheet(documents, generation, previous),
        "tables": _table_ages(generation, published_at),
        "problems": _problems(generation.read(TABLE_PROBLEMS)),
        "owed": _owed(owed, today),
        "cleared": _cleared(among(documents, "status", CLEARED_CODES), today),
        **touch_sheets(documents, holds, figures.with_one_spelling(generation.read(DECISION_LOG), spellings)),
    }


def _currencies(summary: Summary) -> Worksheet:
    note = "Each real invoice counts once. Copies, non-invoices and unreadable files are left out."
    headings = ("Currency", "Cleared", "Cleared amount", "Held", "Held amount")
    return Worksheet("Cleared and held", headings, summary.currencies, note)


def _causes(open_holds: pa.Table) -> Worksheet:
    found = counts(open_holds.group_by([*INVOICE_KEY, "hold"]).aggregate([])["hold"])
    codes = sorted((code for code in HOLD_CODES if code in found), key=lambda code: -found[code])
    rows = [(STATUSES[code].label, found[code], STATUSES[code].owner.capitalize()) for code in codes]
    charts = [Bars("Documents held", 0, 1, 0, len(rows))] if rows else []
    return Worksheet("Holds by cause", ("Cause", "Documents", "Owner"), rows, "A document can have several.", charts)


def _band_numbers(days: pa.ChunkedArray, bands: Bands) -> pa.ChunkedArray:
    """Where there is no date, it is one past the last band's."""
    numbers = pa.repeat(0, len(days))
    for _, most in bands[:-1]:
        numbers = pc.add(numbers, pc.greater(days, most).cast(pa.int64()))
    return numbers.fill_null(len(bands))


def _bands(title: str, heading: str, days: pa.ChunkedArray, bands: Bands) -> Worksheet:
    found: dict[Any, int] = counts(_band_numbers(days, bands))
    rows = [(label, found.get(number, 0)) for number, (label, _) in enumerate(bands)]
    rows += [(UNDATED, days.null_count)] if days.null_count else []
    return Worksheet(title, (heading, "Documents"), rows, charts=[Bars("Documents held", 0, 1, 0, len(rows))])


def _owed(owed: pa.Table, today: date) -> Worksheet:
    owed = owed.append_column("band", _band_numbers(pc.days_between(today, owed["due_date"]), DUE_BANDS))
    cleared = totals(among(owed, "status", CLEARED_CODES), ["band"], "owed_minor").to_pylist()
    cleared_minor = {(row["currency"], row["band"]): row["minor"] for row in cleared}
    labels, rows = [*(label for label, _ in DUE_BANDS), UNDATED], []
    for row in (
        totals(owed, ["band"], "owed_minor").sort_by([("band", "ascending"), ("currency", "ascending")]).to_pylist()
    ):
        part = to_major(int(cleared_minor.get((row["currency"], row["band"])) or 0), row["currency"])
        whole = to_major(int(row["minor"] or 0), row["currency"])
        rows.append((row["currency"] or "Unknown", labels[row["band"]], row["count"], whole, part, whole - part))
    note = (
        "What is payable on cleared and held invoices, less credit notes. Exported invoices are left out, "
        "and so are those held as already paid or as billed to someone else. "
        "A due date that is not stated is derived from payment terms."
    )
    return Worksheet("Owed, by due date", ("Currency", "Due", "Invoices", "Owed", "Cleared", "Held"), rows, note)


def _cleared(cleared: pa.Table, today: date) -> Worksheet:
    def cells(row: TableRow) -> tuple[Any, ...]:
        days_late = (today - (row["due_date"] or today)).days
        return (*document_cells(row), row["due_date"], days_late if days_late > 0 else None)

    headings = (*DOCUMENT_HEADINGS, "Due", "Days overdue")
    note = "Ready to export, soonest due first."
    return listed("Cleared", headings, cleared.sort_by(BY_DUE_DATE), cells, note, CLEARED_LISTED)


def _held(held: pa.Table, open_holds: pa.Table) -> Worksheet:
    held = held.sort_by(BY_DUE_DATE)
    reasons = defaultdict(list)
    for hold in among(open_holds, "document_id", held["document_id"][: report_rows.LONGEST_LIST]).to_pylist():
        is_about_bank = hold["hold"] == "bank_account_changed"
        masked = without_accounts(hold["detail"] or "", hold["other_document_id"])
        detail = STATUSES[hold["hold"]].meaning if is_about_bank else masked
        reasons[hold["document_id"], hold["part"]].append((HOLD_CODES.index(hold["hold"]), detail))

    def cells(row: TableRow) -> tuple[Any, ...]:
        found = sorted(reasons[row["document_id"], row["part"]])
        why = " ".join(dict.fromkeys(f"{detail.rstrip('.')}." for _, detail in found))
        return (*document_cells(row), row["due_date"], status_label(row), why)

    return listed("Held", (*DOCUMENT_HEADINGS, "Due", "Status", "Why"), held, cells, "Soonest due first.")


def _duplicates(caught: pa.Table) -> Worksheet:
    def cells(row: TableRow) -> tuple[Any, ...]:
        finding = "Copy" if row["duplicate_of"] else STATUSES[row["hold_min"]].label
        is_posted = row["hold_min"] == "already_posted"
        original = row["duplicate_of"] or ("The bill register" if is_posted else row["other_document_id_min"])
        outcome = "Rejected" if row["status"] == "rejected" else "Held"
        return (*document_cells(row), finding, original, outcome)

    latest_first = caught.sort_by([("arrival", "descending"), *((name, "ascending") for name in INVOICE_KEY)])
    return listed("Duplicates caught", (*DOCUMENT_HEADINGS, "Finding", "Repeats", "Now"), latest_first, cells)


def _spend_by_supplier(invoices: pa.Table) -> Worksheet:
    order = [("currency", "ascending"), ("minor", "descending"), ("supplier_name", "ascending")]
    return _spend("Supplier", totals(invoices, ["supplier_name"]).sort_by(order), "supplier_name", SUPPLIERS_CHARTED)


def _spend_by_month(invoices: pa.Table) -> Worksheet:
    spend = totals(invoices.append_column("month", months_of(invoices["invoice_date"])), ["month"])
    spend = spend.sort_by([("currency", "ascending"), ("month", "descending")])
    return _spend("Month", spend, "month", MONTHS_CHARTED)


def _spend(heading: str, spend: pa.Table, label: str, charted: int) -> Worksheet:
    """A chart for each currency, as amounts in two of them cannot share a scale."""
    rows: list[tuple[Any, ...]] = []
    charts = []
    for currency, members in groupby(spend.to_pylist(), lambda row: row["currency"]):
        shown = list(members)[: report_rows.LONGEST_LIST]
        name = currency or "Unknown"
        charts.append(
            Bars(f"Spend in {name}" if currency else "Currency unknown", 1, 3, len(rows), len(shown[:charted]))
        )
        rows += [(name, short(row[label] or "Unknown"), row["count"], money(row, "minor")) for row in shown]
    note = "Totals with tax, less credit notes. Held invoices count; copies and rejected ones do not."
    if len(rows) < len(spend):
        note += f" Only the first {report_rows.LONGEST_LIST:,} in each currency are listed."
    return Worksheet(f"Spend by {heading.lower()}", ("Currency", heading, "Invoices", "Amount"), rows, note, charts)


def _received_not_invoiced(balances: pa.Table, at_month_end: str) -> Worksheet:
    value = "received_not_invoiced_minor"
    owed = balances.filter(pc.field(value) > 0).sort_by([(value, "descending"), ("po_id", "ascending")])
    sums = totals(owed, [], value).sort_by("currency").to_pylist()
    accrual = ", ".join(f"{money(row, 'minor'):,} {row['currency']}" for row in sums)

    def cells(row: TableRow) -> tuple[Any, ...]:
        quantity = row["received_not_invoiced_quantity"]
        named = (row[name] for name in ("po_id", "po_line", "supplier_name", "description"))
        return (*named, quantity and plain_number(quantity), row["currency"], money(row, value))

    headings = ("Order", "Line", "Supplier", "Description", "Quantity", "Currency", "Value")
    note = f"Now, at order prices: {accrual}. {at_month_end}" if sums else at_month_end
    return listed("Received, not invoiced", headings, owed, cells, note)


def _table_ages(generation: Generation, published_at: datetime) -> Worksheet:
    saved = {file: datetime.fromisoformat(moment).astimezone() for file, moment in generation.table_dates.items()}
    rows = [(file, at, max((published_at.date() - at.date()).days, 0)) for file, at in sorted(saved.items())]
    note = "The checks know only what these files held when they were saved."
    return Worksheet("Age of the ERP's exports", ("File", "Saved", "Days old"), rows, note)


def _problems(problems: pa.Table) -> Worksheet:
    sheet = listed(
        "Bad rows in the tables",
        ("File", "Row", "Cause"),
        problems,
        lambda row: (row["file"], row["row"], without_accounts(row["cause"] or "")),
    )
    return replace(sheet, note=f"Invoices that depend on these rows are held. {sheet.note}".strip())
