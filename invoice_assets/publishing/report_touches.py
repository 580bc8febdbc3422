"""How much clears with no person's decision, and where the decisions go."""

from collections import Counter

import pyarrow as pa

from invoice_assets.model.changes import Corrections
from invoice_assets.model.holds import HOLD_CODES, STATUSES
from invoice_assets.model.schema import TableRow
from invoice_assets.publishing.aggregates import among, counts, months_of
from invoice_assets.publishing.figures import untouched
from invoice_assets.publishing.report_rows import short
from invoice_assets.publishing.sheets import Worksheet

MOST_LISTED = 10
FIELD_LABELS = Corrections.labels() | {"supplier_id": "Supplier"}


def touch_sheets(documents: pa.Table, holds: pa.Table, decisions: pa.Table) -> dict[str, Worksheet]:
    columns = ["number", "action", "document_id", "part", "supplier_name", "line", "field"]
    touches = decisions.filter(decisions["is_in_force"]).select(columns)
    in_order = among(holds, "document_id", touches["document_id"]).to_pylist()
    in_order.sort(key=lambda hold: -HOLD_CODES.index(hold["hold"]))
    first_holds = {(hold["document_id"], hold["part"]): STATUSES[hold["hold"]].label for hold in in_order}

    def cause(row: TableRow) -> str:
        if row["field"]:
            return f"Corrected: {'Lines' if row['line'] else FIELD_LABELS[row['field']]}"
        return first_holds.get((row["document_id"], row["part"]), f"Decided: {row['action'].replace('_', ' ')}")

    rows = touches.to_pylist()
    by_supplier = {(row["number"], row["supplier_name"] or "Unknown") for row in rows}
    return {
        "untouched": _untouched_by_month(documents),
        "touched_suppliers": _most("Supplier", by_supplier, "A touch is a decision that has not been undone."),
        "touched_causes": _most(
            "Cause", {(row["number"], cause(row)) for row in rows}, "The field that was corrected, or else the hold."
        ),
    }


def _untouched_by_month(documents: pa.Table) -> Worksheet:
    whole, passed = (counts(months_of(rows["invoice_date"])) for rows in (documents, untouched(documents)))
    rows = [
        (month or "No date", whole[month], passed.get(month, 0), 100 * passed.get(month, 0) // whole[month])
        for month in sorted(whole, key=lambda month: month or "", reverse=True)
    ]
    note = "Documents that are cleared or exported with no decision by a person, by invoice date."
    return Worksheet("Cleared without a touch", ("Month", "Documents", "Untouched", "Share, %"), rows, note)


def _most(heading: str, touches: set[tuple[int, str]], note: str) -> Worksheet:
    found = Counter(short(label) for _, label in touches)
    rows = sorted(found.items(), key=lambda row: (-row[1], row[0]))[:MOST_LISTED]
    return Worksheet(f"Most touches, by {heading.lower()}", (heading, "Touches"), rows, note)
