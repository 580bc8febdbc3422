"""The log of decisions as a table, with each value before and after."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa

from invoice_assets.model.changes import Corrections, LineChanges, edited_lines
from invoice_assets.model.published_tables import DECISION_LOG
from invoice_assets.model.schema import TableRow
from invoice_assets.model.wording import plain_number
from invoice_assets.publishing.aggregates import among
from invoice_assets.records.actions import ChooseSupplier, Correct
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import Decision, actions_of, in_force
from invoice_assets.records.decisions import line_edits_of, stored_corrections
from invoice_assets.storage.tables import StoredTable

PAGES = ("sha256", "first_page", "last_page")
MONEY_DECIMALS = 2


def decision_rows(decisions: Sequence[Decision], tables: Mapping[str, StoredTable]) -> pa.Table:
    """Only for decisions that the other tables have seen."""
    if not decisions:
        return DECISION_LOG.from_rows([])
    documents = tables["reconciliation"].arrow([*Binding._fields, "part", "supplier_name", "invoice_id"])
    decided = among(documents, "document_id", [each.binding.document_id for each in decisions])
    invoices = {Binding.of(row): row for row in decided.to_pylist()}
    readings = _readings([each for each in decisions if isinstance(each.action, Correct)], tables)
    standing = {each.number for each in in_force(decisions)}
    history: dict[Binding, list[Decision]] = defaultdict(list)
    rows = []
    for decision in decisions:
        binding = decision.binding
        shared = invoices.get(binding, binding._asdict()) | vars(decision)
        shared |= {"action": decision.action.name, "description": decision.action.in_words}
        shared |= {"is_in_force": decision.number in standing}
        changes = list(_changes(decision, in_force(history[binding]), readings.get(binding.sha256 or "", [])))
        rows += [shared | change for change in changes or [{}]]
        history[binding].append(decision)
    return DECISION_LOG.from_rows(rows)


def _readings(corrections: Sequence[Decision], tables: Mapping[str, StoredTable]) -> dict[str, list[TableRow]]:
    """What was read from the corrected files, or was given as data, by sha256."""
    readings = defaultdict(list)
    fields = {name for each in actions_of(corrections, Correct) for name in each.corrections.given} - {"lines"}
    if fields:
        digests = [each.binding.sha256 or "" for each in corrections]
        for row in among(tables["extracted_invoices"].arrow([*PAGES, *fields]), "sha256", digests).to_pylist():
            readings[row["sha256"]].append(row)
        for row in among(tables["structured_invoices"].arrow(), "sha256", digests).to_pylist():
            readings[row["sha256"]].append(row | {"gross": row["gross_amount"], "po_ids": row["po_id"]})
    return readings


def _changes(decision: Decision, earlier: Sequence[Decision], readings: Sequence[TableRow]) -> Iterator[TableRow]:
    action = decision.action
    if isinstance(action, ChooseSupplier):
        chosen = [None, *(choice.supplier_id for choice in actions_of(earlier, ChooseSupplier))]
        yield _change("supplier_id", chosen[-1], action.supplier_id)
    if not isinstance(action, Correct):
        return
    first_page = decision.binding.first_page
    read = next((row for row in readings if row.get("first_page", first_page) == first_page), {})
    before = read | stored_corrections(earlier).given
    given = action.corrections.given
    yield from (_change(name, before.get(name), given[name]) for name in Corrections.labels() if name in given)
    lines = edited_lines(action.corrections.lines or (), line_edits_of(earlier))
    for edit in action.line_edits:
        values = dict.fromkeys(LineChanges.labels()) if edit.change == "remove" else edit.values.given
        for name, new in values.items():
            if (old := getattr(lines.get(edit.id), name, None)) is not None or new is not None:
                yield _change(name, old, new) | {"line": edit.position}


def _change(field: str, old: Any, new: Any) -> TableRow:
    def text(value: Any) -> str | None:
        if isinstance(value, Decimal):
            return str(plain_number(value, 0 if field == "quantity" else MONEY_DECIMALS))
        if isinstance(value, list | tuple):
            return ", ".join(value) or None
        return None if value is None else str(value)

    return {"field": field, "old_value": text(old), "new_value": text(new)}
