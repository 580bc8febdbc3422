"""All that is known of an invoice's supplier, whether or not it is listed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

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
from invoice_assets.values.names import name_key
from invoice_assets.values.tax_ids import tax_key

HISTORY = ("document_id", "part", "invoice_id", "invoice_date", "po_id", "currency", "gross_minor", "status")


@dataclass(frozen=True)
class Lesson:
    decision: Decision
    sentences: list[str]
    forgotten_by: Decision | None


class Supplier:
    def __init__(self, case: Case) -> None:
        self._snapshot, self._case = case.snapshot, case
        self.id, self.name = case.row["supplier_id"], case.row["supplier_name"]
        self.listing: TableRow = next(iter(case.snapshot.rows(SUPPLIERS, supplier_id=self.id)), {})

    @cached_property
    def documents(self) -> pa.Table:
        rows = self._snapshot.latest_documents()
        if self.id:
            return among(rows, "supplier_id", [self.id])
        return among(rows.filter(pc.is_null(rows["supplier_id"])), "key", self._printed_alike())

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

    def _printed_alike(self) -> pa.ChunkedArray:
        """The keys of the invoices with its tax ID and, where either has none, with its name."""
        printed = self._snapshot.table(INVOICE_DETAILS)
        own_tax, own_name = tax_key(self._case.invoice.supplier_tax_id), name_key(self.name or "")
        has_tax = _where(printed, "supplier_tax_id", lambda each: bool(own_tax and tax_key(each)))
        is_same = _where(printed, "supplier_tax_id", lambda each: tax_key(each) == own_tax)
        is_named = _where(printed, "supplier_name", lambda each: name_key(each) == own_name)
        return joined(printed, ("document_id", "part")).filter(pc.if_else(has_tax, is_same, is_named))

    @cached_property
    def _posted(self) -> list[TableRow]:
        """The register gives a supplier by ID or by name."""
        register = self._snapshot.table(POSTED_INVOICES)
        names = {name_key(name or "") for name in (self.name, *(self.listing.get("aliases") or ()))} - {""}
        own = register.filter(_where(register, "supplier_id", lambda each: each == self.id or name_key(each) in names))
        return [
            row | {"gross_minor": None if (gross := row["gross_amount"]) is None else to_minor(gross, row["currency"])}
            for row in own.to_pylist()
            if not row["is_void"]
        ]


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


def _where(rows: pa.Table, column: str, test: Callable[[str], bool]) -> pa.ChunkedArray:
    """Tests each distinct value once."""
    passed = filter(test, rows[column].unique().drop_null().to_pylist())
    return pc.is_in(rows[column], pa.array(passed, pa.string()))
