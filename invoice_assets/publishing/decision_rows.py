"""The log of decisions as a table, with each value before and after."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa

from invoice_assets.model.changes import LineChanges
from invoice_assets.model.published_tables import DECISION_LOG
from invoice_assets.model.schema import TableRow
from invoice_assets.model.wording import plain_number
from invoice_assets.publishing.aggregates import among
from invoice_assets.records.actions import Action, ChooseSupplier, Correct
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import Decision, in_force
from invoice_assets.storage.tables import StoredTable

MONEY_DECIMALS = 2


def decision_rows(decisions: Sequence[Decision], reconciliation: StoredTable) -> pa.Table:
    if not decisions:
        return DECISION_LOG.from_rows([])
    documents = reconciliation.arrow([*Binding._fields, "part", "supplier_name", "invoice_id"])
    decided = among(documents, "document_id", [each.binding.document_id for each in decisions])
    invoices = {Binding.of(row): row for row in decided.to_pylist()}
    standing = {each.number for each in in_force(decisions)}
    rows = []
    for decision in decisions:
        shared = invoices.get(decision.binding, decision.binding._asdict()) | vars(decision)
        shared |= {"action": decision.action.name, "description": decision.action.in_words}
        shared |= {"is_in_force": decision.number in standing}
        rows += [shared | change for change in list(_changes(decision.action)) or [{}]]
    return DECISION_LOG.from_rows(rows)


def _changes(action: Action) -> Iterator[TableRow]:
    if isinstance(action, ChooseSupplier):
        yield _change("supplier_id", action.replaced_id, action.supplier_id)
    if isinstance(action, Correct):
        for name, new in action.corrections.given.items():
            if name != "lines":
                yield _change(name, getattr(action.replaced, name), new)
        for edit in action.line_edits:
            for name in LineChanges.labels() if edit.change == "remove" else edit.values.given:
                if (values := (getattr(edit.replaced, name), getattr(edit.values, name))) != (None, None):
                    yield _change(name, *values) | {"line": edit.position}


def _change(field: str, old: Any, new: Any) -> TableRow:
    def text(value: Any) -> str | None:
        if isinstance(value, Decimal):
            return str(plain_number(value, 0 if field == "quantity" else MONEY_DECIMALS))
        if isinstance(value, list | tuple):
            return ", ".join(value) or None
        return None if value is None else str(value)

    return {"field": field, "old_value": text(old), "new_value": text(new)}
