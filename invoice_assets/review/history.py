"""Decisions in words."""

from typing import Any

from invoice_assets.model.holds import STATUSES
from invoice_assets.records.decision_log import Decision
from invoice_assets.review.typed_values import FIELD_LABELS


def describe(decision: Decision) -> str:
    details = decision.details
    match decision.action:
        case "correct":
            return f"Corrected {'; '.join(_change(*item) for item in details['corrections'].items())}"
        case "supplier":
            taught = f", also for later invoices from “{details['alias']}”" if details["alias"] else ""
            return f"Chose supplier {details['supplier_id']}{taught}"
        case "order":
            return f"Chose order {', '.join(details['corrections']['po_ids'])}"
        case "release":
            return f"Released ({'; '.join(STATUSES[code].label.lower() for code in details['holds'])})"
        case "reject":
            return "Rejected"
        case "not_duplicate":
            return f"Marked as not a duplicate of {', '.join(details['of'])}"
        case "withdraw":
            return "Withdrawn"
        case "undo":
            return f"Undid decision {details['number']}"


def _change(name: str, value: Any) -> str:
    if name == "lines":
        return "the lines"
    text = ", ".join(value) if isinstance(value, list) else value
    return f"{FIELD_LABELS[name].lower()} to {text or 'nothing'}"
