"""All that is known of an invoice's supplier, whether or not it is listed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.learning.directory import GIVEN, Directory
from invoice_assets.model.input_tables import POSTED_INVOICES, SUPPLIERS
from invoice_assets.model.learning_tables import LESSONS
from invoice_assets.model.money import to_minor
from invoice_assets.model.published_tables import INVOICE_DETAILS
from invoice_assets.model.schema import TableRow, joined
from invoice_assets.publishing.aggregates import among
from invoice_assets.records.actions import ChooseSupplier, Correct, Exempt, Forget, Pair, Release
from invoice_assets.records.decision_log import Decision, in_force, read_decisions
from invoice_assets.review.case import Case
from invoice_assets.review.queue import TABS
from invoice_assets.review.snapshot import Snapshot

HISTORY = ("document_id", "part", "invoice_id", "invoice_date", "po_id", "currency", "gross_minor", "status")


@dataclass(frozen=True)
class Lesson:
    decision: Decision
    sentences: list[str]
    forgotten_by: Decision | None


class Supplier:
    def __init__(self, case: Case) -> None:
        self._snapshot = case.snapshot
        self.id, self.name = case.row["supplier_id"], case.row["supplier_name"]
        self.listing: TableRow = next(iter(case.snapshot.rows(SUPPLIERS, supplier_id=self.id)), {})
        self._directory = Directory([self.listing] if self.listing else [])
        if not self.listing:
            self._directory.admit(None, self.name, case.invoice.supplier_tax_id)

    @cached_property
    def documents(self) -> pa.Table:
        rows = self._snapshot.latest_documents()
        if self.id:
            return among(rows, "supplier_id", [self.id])
        printed = _own(self._snapshot.table(INVOICE_DETAILS), GIVEN[1:], self._directory.find)
        return among(rows.filter(pc.is_null(rows["supplier_id"])), "key", joined(printed, ("document_id", "part")))

    @property
    def counts(self) -> dict[str, int]:
        found = {tab.capitalize(): len(among(self.documents, "status", TABS[tab])) for tab in TABS if tab != "all"}
        return found | {"In the register": len(self._posted)}

    @cached_property
    def history(self) -> pa.Table:
        """The latest first. A row of the register has no document and no status."""
        documents = self.documents.select(HISTORY)
        rows = pa.concat_tables([documents, pa.Table.from_pylist(self._posted, documents.schema)])
        return rows.sort_by([("invoice_date", "descending"), ("invoice_id", "descending")])

    @cached_property
    def lessons(self) -> list[Lesson]:
        """The latest first, forgotten ones too."""
        standing = in_force(read_decisions(self._snapshot.company))
        forgetting = {each.action.number: each for each in standing if isinstance(each.action, Forget)}
        keys = set(self.documents["binding"].to_pylist())

        def is_own(decision: Decision) -> bool:
            if isinstance(decision.action, ChooseSupplier):  # its invoice may have gone to another since
                return decision.action.supplier_id == self.id
            return decision.binding.key in keys

        taught = (each for each in reversed(standing) if each.action.teaches and is_own(each))
        lessons = (
            Lesson(
                each,
                what_it_taught(each, self._snapshot, is_forgotten=each.number in forgetting),
                forgetting.get(each.number),
            )
            for each in taught
        )
        return [lesson for lesson in lessons if lesson.sentences]

    @cached_property
    def _posted(self) -> list[TableRow]:
        own = _own(self._snapshot.table(POSTED_INVOICES), GIVEN, self._is_given)
        return [
            row | {"gross_minor": None if (gross := row["gross_amount"]) is None else to_minor(gross, row["currency"])}
            for row in own.to_pylist()
            if not row["is_void"]
        ]

    def _is_given(self, supplier_id: str | None, name: str | None, tax_id: str | None) -> bool:
        """Without a list, intake and the register may still share an ID."""
        is_same_id = not self.listing and self.id is not None and supplier_id == self.id
        return is_same_id or self._directory.given(supplier_id, name, tax_id) is not None


def what_it_taught(decision: Decision, snapshot: Snapshot, *, is_forgotten: bool) -> list[str]:
    """A sentence for each thing. A decision with none is not listed, unless there is its forgetting to undo."""
    match decision.action:
        case ChooseSupplier(alias=alias):
            return [f"Invoices from “{alias}” are this supplier's"]
        case Pair(lesson=lesson):
            return [lesson]
        case Exempt():
            return ["Its invoices need no order"]
        case Correct() | Release():
            own = snapshot.rows(LESSONS, document_id=decision.binding.document_id)
            taught = [each["lesson"] for row in own for each in row["taught"] if each["decision"] == decision.number]
            return taught or [str(decision.action)] * is_forgotten
    return [str(decision.action)]


def _own(rows: pa.Table, columns: Sequence[str], is_own: Callable[..., object]) -> pa.Table:
    """Asks once about each sender that the columns give."""
    senders = rows.select(columns).group_by(list(columns)).aggregate([])
    own = senders.filter(pa.array([bool(is_own(*row.values())) for row in senders.to_pylist()], pa.bool_()))
    return rows.filter(pc.is_in(joined(rows, columns), joined(own, columns).combine_chunks()))
