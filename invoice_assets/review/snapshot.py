"""A published generation in memory, and what has been decided since."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.model.company import Company
from invoice_assets.model.input_tables import GOODS_RECEIPTS, POSTED_INVOICES, SUPPLIERS
from invoice_assets.model.learning_tables import LESSONS
from invoice_assets.model.published_tables import HOLDS, INVOICE_DETAILS, INVOICE_LINES, PO_BALANCES, RECONCILIATION
from invoice_assets.model.schema import Table, TableRow, joined, with_columns
from invoice_assets.publishing.aggregates import among
from invoice_assets.publishing.due_dates import with_published_due_dates
from invoice_assets.publishing.generations import Generation, current_generation
from invoice_assets.publishing.summary import summarize
from invoice_assets.records.actions import Forget, Reject, Release, Undo, Withdraw
from invoice_assets.records.batches import exported_after
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import Decision, in_force, last_number, read_decisions
from invoice_assets.review.search import searched_words

# Not a published status: the invoice has a decision whose outcome the rules have yet to give.
CHECKING = "checking"
TABLES = (LESSONS, HOLDS, INVOICE_DETAILS, INVOICE_LINES, PO_BALANCES, SUPPLIERS, GOODS_RECEIPTS, POSTED_INVOICES)


class Snapshot:
    def __init__(self, company: Company, generation: Generation) -> None:
        self.company = company
        self.generation = generation
        self._tables: dict[str, pa.Table] = {}

    def table(self, table: Table) -> pa.Table:
        if table.name not in self._tables:
            self._tables[table.name] = self.generation.read(table)
        return self._tables[table.name]

    def columns(self, table: Table, names: list[str]) -> pa.Table:
        return self.table(table).select(names)

    def rows(self, table: Table, **wanted: Any) -> list[TableRow]:
        rows = self.table(table)
        for name, value in wanted.items():
            rows = rows.filter(pc.equal(rows[name], pa.scalar(value, rows[name].type)))
        return rows.to_pylist()

    def load(self) -> None:
        """Reads everything now, so that no page waits for a table or loses it when old generations are removed."""
        for table in TABLES:
            self.table(table)
        _ = self.documents, self.open_holds, self.lacks_orders

    @cached_property
    def documents(self) -> pa.Table:
        """`reconciliation`, with derived due dates, and the keys and the text that the queue looks rows up by."""
        rows = with_published_due_dates(self.table(RECONCILIATION), self.generation)
        rows = rows.append_column("binding", joined(rows, Binding._fields)).append_column("words", searched_words(rows))
        return rows.append_column("key", joined(rows, ("document_id", "part")))

    @cached_property
    def open_holds(self) -> pa.Table:
        """One row per invoice and kind of hold."""
        holds = self.table(HOLDS)
        holds = holds.filter(holds["is_open"])
        keyed = pa.table({"key": joined(holds, ("document_id", "part")), "hold": holds["hold"]})
        return keyed.group_by(["key", "hold"], use_threads=False).aggregate([])

    @cached_property
    def lacks_orders(self) -> bool:
        return summarize(self.generation).lacks_orders

    @property
    def last_decision(self) -> int:
        return last_number(self.generation.inputs["decisions"])

    def unseen_statuses(self) -> dict[str, str]:
        """By binding key, the status of each invoice that was decided or exported after this was published."""
        unseen, decided = read_decisions(self.company, after=self.last_decision), defaultdict(list)
        for decision in unseen:
            decided[decision.binding.key].append(decision)
        last_batch = pc.max(self.table(RECONCILIATION)["batch"]).as_py() or 0
        exported = {binding.key: "exported" for binding in exported_after(self.company, last_batch)}
        expected = {key: _expected_status(decisions) for key, decisions in decided.items()}
        return dict.fromkeys(self._held_against(unseen), CHECKING) | expected | exported | self._still_exported(decided)

    def latest_documents(self) -> pa.Table:
        """`documents`, with those statuses."""
        rows = self.documents
        if not (unseen := self.unseen_statuses()):
            return rows
        statuses = pa.array(list(unseen.values())).take(pc.index_in(rows["binding"], pa.array(list(unseen))))
        return with_columns(rows, status=pc.coalesce(statuses, rows["status"]))

    def _still_exported(self, decided: Mapping[str, list[Decision]]) -> dict[str, str]:
        """What an exported invoice taught can be forgotten, and that undone, without opening it."""
        keys = [key for key, its in decided.items() if all(isinstance(each.action, Forget | Undo) for each in its)]
        exported = among(among(self.documents, "binding", keys), "status", ["exported"])["binding"] if keys else ()
        return {key.as_py(): "exported" for key in exported}

    def _held_against(self, decisions: list[Decision]) -> list[str]:
        """An original whose copy was just rejected must not look as if it were the copy still to reject."""
        changed = [each.binding.document_id for each in decisions if not isinstance(each.action, Release)]
        if not changed:
            return []
        holds = among(self.table(HOLDS), "other_document_id", changed)
        keys = joined(holds.filter(holds["is_open"]), ("document_id", "part"))
        return among(self.documents, "key", keys)["binding"].to_pylist()


class Snapshots:
    """Follows the company's current generation. While one thread loads a new one, the others get the last."""

    def __init__(self, company: Company) -> None:
        self._company = company
        self._loading = threading.Lock()
        self._snapshot = self._loaded(current_generation(company))

    def current(self, *, wait: bool = False) -> Snapshot:
        if self._loading.acquire(blocking=wait):
            try:
                generation = current_generation(self._company)
                if generation != self._snapshot.generation:
                    self._snapshot = self._loaded(generation)
            finally:
                self._loading.release()
        return self._snapshot

    def _loaded(self, generation: Generation) -> Snapshot:
        snapshot = Snapshot(self._company, generation)
        snapshot.load()
        return snapshot


def _expected_status(decisions: list[Decision]) -> str:
    if any(isinstance(decision.action, Reject | Withdraw) for decision in in_force(decisions)):
        return "rejected"
    return "released" if isinstance(decisions[-1].action, Release) else CHECKING
