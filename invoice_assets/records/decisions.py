"""The decisions in force, as the rules see them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from invoice_assets.model.changes import Corrections, LineEdit, edited_lines
from invoice_assets.model.company import Company
from invoice_assets.model.record_tables import DECISIONS, DISPUTED, LEARNT_ALIASES
from invoice_assets.records.actions import (
    ChooseSupplier,
    Correct,
    Exempt,
    Hold,
    MarkDistinct,
    Pair,
    Reject,
    Release,
    Withdraw,
)
from invoice_assets.records.batches import exported_after
from invoice_assets.records.binding import Binding
from invoice_assets.records.database import transaction
from invoice_assets.records.decision_log import (
    SCHEMA,
    Decision,
    actions_of,
    in_force,
    last_number,
    log_digest,
    read_decisions,
    teaching,
)


def decisions_table(company: Company) -> pa.Table:
    by_invoice: dict[Binding, list[Decision]] = defaultdict(list)
    for decision in in_force(log := read_decisions(company)):
        if not isinstance(decision.action, Withdraw):
            by_invoice[decision.binding].append(decision)
    kept = {decision.number for decision in teaching(log)}
    return DECISIONS.from_rows(binding._asdict() | _folded(its, kept) for binding, its in by_invoice.items())


def learnt_aliases(company: Company) -> pa.Table:
    """Where one name was given to two suppliers, the later choice stands."""
    choices = actions_of(teaching(read_decisions(company)), ChooseSupplier)
    chosen = {choice.alias: _chosen_supplier(choice) for choice in choices if choice.alias}
    return LEARNT_ALIASES.from_rows({"alias": alias} | supplier for alias, supplier in chosen.items())


def withdrawn_rows(company: Company) -> set[str]:
    """Each `row_id` of the bill register, and each `document_id` of an invoice given as data, that was withdrawn."""
    decisions = in_force(read_decisions(company))
    return {decision.binding.document_id for decision in decisions if isinstance(decision.action, Withdraw)}


def decided_documents(company: Company) -> set[str]:
    """Those that have a decision in force, or an export."""
    decided = (decision.binding for decision in in_force(read_decisions(company)))
    return {binding.document_id for binding in (*decided, *exported_after(company, 0))}


def rejected_files(company: Company) -> set[str]:
    rejections = (decision for decision in in_force(read_decisions(company)) if isinstance(decision.action, Reject))
    return {decision.binding.sha256 or "" for decision in rejections}


def decisions_digest(company: Company) -> str:
    with transaction(company, SCHEMA) as connection:
        return log_digest(connection)


def last_decision_number(company: Company) -> int:
    return last_number(decisions_digest(company))


def corrections_of(decisions: Sequence[Decision]) -> Corrections:
    """With the edits made to its lines."""
    stored = stored_corrections(decisions)
    if stored.lines is None:
        return stored
    return stored.model_copy(update={"lines": tuple(edited_lines(stored.lines, line_edits_of(decisions)).values())})


def stored_corrections(decisions: Iterable[Decision]) -> Corrections:
    """The last value of each field. Its `lines` are those to which the line edits apply."""
    return Corrections().followed_by(action.corrections for action in actions_of(decisions, Correct))


def line_edits_of(decisions: Iterable[Decision]) -> list[LineEdit]:
    return [edit for action in actions_of(decisions, Correct) for edit in action.line_edits]


def distinct_from(decisions: Iterable[Decision]) -> set[str]:
    return {key for action in actions_of(decisions, MarkDistinct) for key in action.other_keys}


def _chosen_supplier(choice: ChooseSupplier) -> dict[str, str | None]:
    return {
        "supplier_id": choice.supplier_id,
        "chosen_name": choice.supplier_name,
        "chosen_tax_id": choice.supplier_tax_id,
    }


def _folded(decisions: list[Decision], kept: set[int]) -> dict[str, Any]:
    """`kept` are the numbers of those that are not forgotten."""
    row: dict[str, Any] = {
        "is_rejected": False,
        "released_holds": [],
        "distinct_from": sorted(distinct_from(decisions)),
    }
    if (corrections := corrections_of(decisions)).given:
        row["corrections"] = corrections.model_dump_json(exclude_unset=True)
    is_disputed = False
    for decision in decisions:
        match decision.action:
            case ChooseSupplier() as choice:
                row |= _chosen_supplier(choice)
            case Reject(arrival=arrival):
                row |= {"is_rejected": True, "rejected_at_arrival": DISPUTED if is_disputed else arrival}
            case Hold():
                is_disputed = True
                row["hold_reason"] = (
                    f"Put on hold by {decision.made_by} in decision {decision.number}: {decision.reason}"
                )
            case Pair() as pair:
                told = {"number": decision.number, "is_forgotten": decision.number not in kept}
                row.setdefault("pairs", []).append(dict(pair) | told | {"factor": pair.factor and float(pair.factor)})
            case Exempt():
                row["exempts_supplier"] = row.get("exempts_supplier") or decision.number in kept
            case Release() as release:
                is_disputed = False
                row |= {"released_values": release.values_digest, "released_holds": release.hold_digests}
    return row
