"""The decisions in force, as the rules see them."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from invoice_assets.model.company import Company
from invoice_assets.model.record_tables import DECISIONS, LEARNT_ALIASES
from invoice_assets.records.binding import Binding
from invoice_assets.records.database import transaction
from invoice_assets.records.decision_log import SCHEMA, Decision, in_force, log_digest, read_decisions


def decisions_table(company: Company) -> pa.Table:
    by_invoice: dict[Binding, list[Decision]] = defaultdict(list)
    for decision in in_force(read_decisions(company)):
        if decision.action != "withdraw":
            by_invoice[decision.binding].append(decision)
    return DECISIONS.from_rows(binding._asdict() | _folded(decisions) for binding, decisions in by_invoice.items())


def learnt_aliases(company: Company) -> pa.Table:
    """Where one name was given to two suppliers, the later choice stands."""
    chosen = {
        decision.details["alias"]: decision.details["supplier_id"]
        for decision in in_force(read_decisions(company))
        if decision.details.get("alias")
    }
    return LEARNT_ALIASES.from_rows({"alias": alias, "supplier_id": supplier} for alias, supplier in chosen.items())


def withdrawn_rows(company: Company) -> set[str]:
    """Each `row_id` of the bill register, and each `document_id` of an invoice given as data, that was withdrawn."""
    decisions = in_force(read_decisions(company))
    return {decision.binding.document_id for decision in decisions if decision.action == "withdraw"}


def decisions_digest(company: Company) -> str:
    with transaction(company, SCHEMA) as connection:
        return log_digest(connection)


def corrections_of(decisions: Iterable[Decision]) -> dict[str, Any]:
    return {name: value for decision in decisions for name, value in decision.details.get("corrections", {}).items()}


def _folded(decisions: list[Decision]) -> dict[str, Any]:
    corrections = corrections_of(decisions)
    row: dict[str, Any] = {
        "corrections": json.dumps(corrections) if corrections else None,
        "is_rejected": False,
        "released_holds": [],
        "distinct_from": [],
    }
    for decision in decisions:
        details = decision.details
        match decision.action:
            case "supplier":
                row["supplier_id"] = details["supplier_id"]
            case "reject":
                row |= {"is_rejected": True, "rejected_at_arrival": details["arrival"]}
            case "release":
                row |= {"released_values": details["values_digest"], "released_holds": details["hold_digests"]}
            case "not_duplicate":
                row["distinct_from"] = sorted({*row["distinct_from"], *details["other_keys"]})
    return row
