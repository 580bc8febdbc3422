"""One invoice, with all that a person needs to decide on it."""

from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.model.changes import edited_lines
from invoice_assets.model.corrections import apply_corrections
from invoice_assets.model.errors import UserError
from invoice_assets.model.holds import CLEARED_CODES, HOLD_CODES, STATUSES
from invoice_assets.model.input_tables import GOODS_RECEIPTS, POSTED_INVOICES, SUPPLIERS
from invoice_assets.model.invoice import Invoice, SetAside
from invoice_assets.model.invoice_rows import invoice_from_row, page_views_from_row
from invoice_assets.model.pages import Page, PageView
from invoice_assets.model.published_tables import HOLDS, INVOICE_DETAILS, INVOICE_LINES, PO_BALANCES, RECONCILIATION
from invoice_assets.model.schema import TEXT, Table, TableRow
from invoice_assets.publishing.aggregates import among
from invoice_assets.records.actions import Hold, Reject, Release, Withdraw
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import Decision, decisions_on, in_force
from invoice_assets.records.decisions import corrections_of, line_edits_of, stored_corrections
from invoice_assets.records.originals import original_path
from invoice_assets.review.readings import read_pages
from invoice_assets.review.snapshot import CHECKING, Snapshot
from invoice_assets.storage.files import digest_of
from invoice_assets.values.text import squeezed

DUPLICATE_HOLDS = ("already_posted", "duplicate_invoice", "possible_duplicate")


class UnknownDocumentError(UserError):
    pass


@dataclass(frozen=True)
class Case:
    snapshot: Snapshot
    row: TableRow
    """Its row of `reconciliation`."""

    @classmethod
    def find(cls, snapshot: Snapshot, document_id: str, part: int | None = None) -> "Case":
        """A file of several invoices needs `part`: the first must not be decided on by default."""
        parts = snapshot.rows(RECONCILIATION, document_id=document_id)
        if not parts:
            raise UnknownDocumentError(
                f"The report has no document {document_id!r}. A document's ID is its path inside inbox/."
            )
        chosen = [row for row in parts if part in (None, row["part"])]
        if len(chosen) != 1:
            listed = ", ".join(f"{row['part']} ({row['invoice_id'] or 'no number'})" for row in parts)
            raise UnknownDocumentError(f"Choose a part of {document_id} with --part: {listed}.")
        return cls(snapshot, chosen[0])

    @property
    def binding(self) -> Binding:
        return Binding.of(self.row)

    @cached_property
    def name(self) -> str:
        has_parts = len(self.snapshot.rows(RECONCILIATION, document_id=self.row["document_id"])) > 1
        return self.row["document_id"] + (f", part {self.row['part']}" if has_parts else "")

    @cached_property
    def status(self) -> str:
        return self.snapshot.unseen_statuses().get(self.binding.key) or self.row["status"]

    @property
    def is_open(self) -> bool:
        """Whether it can still be changed."""
        return self.status in (*HOLD_CODES, *CLEARED_CODES, CHECKING)

    @property
    def has_supplier(self) -> bool:
        return bool(self.row["supplier_id"] or self.row["supplier_name"])

    def check_has_supplier(self) -> None:
        if not self.has_supplier:
            raise UserError(f"{self.name} has no supplier yet. Choose or key in its supplier first.")

    @property
    def release_obstacle(self) -> str | None:
        """Why it cannot be released; None if it can."""
        if self.status == CHECKING:
            return f"{self.name} is affected by a later decision. Release it once the checks have run again."
        if self.status not in HOLD_CODES:
            return f"{self.name} is not held: its status is {self.status}."
        for hold in (STATUSES[row["hold"]] for row in self.holds):
            if not hold.is_releasable:
                return f"A release does not lift {hold.code}. {hold.remedy}"
        if not self.row["currency"]:
            return f"{self.name} has no currency, so nothing says how much is to be paid. Correct the currency first."
        return None

    @cached_property
    def invoice(self) -> Invoice:
        """With the corrections that the report has not seen yet."""
        return apply_corrections(self.published_invoice, corrections_of(self.standing))

    @cached_property
    def published_invoice(self) -> Invoice:
        """What its holds are about."""
        return invoice_from_row(self._details)

    @cached_property
    def line_ids(self) -> list[int]:
        """Evidence stays with a line's ID when lines before it are removed."""
        has_edits = stored_corrections(self.standing).lines is not None
        return self._line_ids(self.standing if has_edits else self.published_decisions)

    @cached_property
    def published_line_ids(self) -> dict[int, int]:
        """By the position that its holds and pairings give."""
        return dict(enumerate(self._line_ids(self.published_decisions), 1))

    def _line_ids(self, decisions: list[Decision]) -> list[int]:
        stored = stored_corrections(decisions).lines
        return list(edited_lines(self.published_invoice.lines if stored is None else stored, line_edits_of(decisions)))

    @cached_property
    def holds(self) -> list[TableRow]:
        return sorted(self._rows(HOLDS), key=lambda hold: (HOLD_CODES.index(hold["hold"]), hold["line"] or 0))

    @property
    def hold_digests(self) -> list[str]:
        return sorted(hold["hold_digest"] for hold in self.holds)

    @property
    def fingerprint(self) -> str:
        """Changes with anything that a release covers."""
        return digest_of(self.binding, self.row["values_digest"], self.hold_digests)[:16]

    @property
    def duplicate_holds(self) -> list[TableRow]:
        return [hold for hold in self.holds if hold["hold"] in DUPLICATE_HOLDS and hold["other_document_id"]]

    def is_same_file(self, other: "Case") -> bool:
        return self.binding[1:] == other.binding[1:]

    @cached_property
    def history(self) -> list[Decision]:
        decisions = decisions_on(self.snapshot.company, self.row["document_id"])
        return [decision for decision in decisions if decision.binding == self.binding]

    @property
    def standing(self) -> list[Decision]:
        return in_force(self.history)

    @property
    def published_decisions(self) -> list[Decision]:
        return in_force([decision for decision in self.history if decision.number <= self.snapshot.last_decision])

    @property
    def is_refused(self) -> bool:
        return any(isinstance(decision.action, Reject | Withdraw) for decision in self.standing)

    @property
    def own_hold(self) -> Decision | None:
        """The decision by which a person holds it, unless a release has followed: a lapsed one may apply again."""
        last = [each for each in self.standing if isinstance(each.action, Hold | Release)][-1:]
        return next((each for each in last if isinstance(each.action, Hold)), None)

    @property
    def last_decision(self) -> Decision | None:
        return next(reversed(self.standing), None)

    @property
    def teachable_alias(self) -> str | None:
        """The printed name, unless learning it could send other invoices to the wrong supplier.

        That is so where the name may be misread, or is already that of a listed supplier.
        """
        name, suppliers = self.invoice.supplier_name, self.snapshot.table(SUPPLIERS)
        if not name or any(doubt.field == "supplier_name" for doubt in self.invoice.doubts):
            return None
        listed = [*suppliers["name"].to_pylist(), *pc.list_flatten(suppliers["aliases"]).to_pylist()]
        return None if squeezed(name) in map(squeezed, filter(None, listed)) else name

    @cached_property
    def page_views(self) -> list[PageView]:
        return page_views_from_row(self._details)

    @property
    def pages(self) -> list[PageView]:
        """Its own, without those that were set aside."""
        aside = [view for item in self.invoice.set_aside for view in self.pages_of(item)]
        return [view for view in self.page_views if view not in aside]

    @cached_property
    def read_pages(self) -> dict[int, Page]:
        """The lines and words of all the pages that are shown."""
        pages = read_pages(self.snapshot.company, self.row["sha256"]) if self.page_views else {}
        return {view.number: pages[view.number] for view in self.page_views if view.number in pages}

    def pages_of(self, item: SetAside) -> list[PageView]:
        return [view for view in self.page_views if item.first_page <= view.number <= item.last_page]

    @property
    def has_original(self) -> bool:
        """False for an invoice that was given as data, and for a file whose bytes could not be had."""
        return bool(self.row["sha256"]) and original_path(self.snapshot.company, self.row["sha256"]).exists()

    @property
    def is_table_row(self) -> bool:
        return bool(self.row["sha256"]) and not self.has_original and self._details.get("page_views") is None

    @cached_property
    def pairings(self) -> dict[int, TableRow]:
        """Its rows of `invoice_lines`, by line ID."""
        return {self.published_line_ids.get(line["line"], 0): line for line in self._rows(INVOICE_LINES)}

    @cached_property
    def order_lines(self) -> list[TableRow]:
        return self._of_its_orders(PO_BALANCES, "po_line")

    @property
    def pairable_lines(self) -> list[TableRow]:
        return [line for line in self.order_lines if line["ordered_quantity"] is not None]

    @cached_property
    def receipts(self) -> list[TableRow]:
        return self._of_its_orders(GOODS_RECEIPTS, "line")

    @cached_property
    def others_on_its_orders(self) -> list[TableRow]:
        """Rows of `reconciliation`, in the order in which they use the balance."""
        rows = self.snapshot.table(RECONCILIATION)
        by_line = among(self.snapshot.table(INVOICE_LINES), "po_id", self._po_ids)["document_id"]
        rows = rows.filter(
            pc.or_(pc.is_in(rows["po_id"], pa.array(self._po_ids, TEXT)), pc.is_in(rows["document_id"], by_line))
        )
        rows = rows.sort_by([(name, "ascending") for name in ("arrival", "invoice_date", "document_id")])
        return [row for row in rows.to_pylist() if row != self.row]

    def counterpart(self, hold: TableRow) -> "Case | None":
        """The other document of a duplicate hold; None if the other is a row of the bill register."""
        rows = self.snapshot.rows(RECONCILIATION, document_id=hold["other_document_id"], part=hold["other_part"])
        return Case(self.snapshot, rows[0]) if rows else None

    def register_row(self, hold: TableRow) -> TableRow | None:
        return next(iter(self.snapshot.rows(POSTED_INVOICES, row_id=hold["other_document_id"])), None)

    @cached_property
    def _details(self) -> TableRow:
        return next(iter(self._rows(INVOICE_DETAILS)), {})

    def _rows(self, table: Table) -> list[TableRow]:
        return self.snapshot.rows(table, document_id=self.row["document_id"], part=self.row["part"])

    @property
    def _po_ids(self) -> list[str]:
        named = self.row["po_id"] or ""
        return sorted({named, *map(str.strip, named.split(",")), *(hold["po_id"] or "" for hold in self.holds)} - {""})

    def _of_its_orders(self, table: Table, line: str) -> list[TableRow]:
        rows = among(self.snapshot.table(table), "po_id", self._po_ids).to_pylist()
        return sorted(rows, key=lambda row: (row["po_id"], len(row[line] or ""), row[line] or ""))
