"""The decisions that a person can make, and when each is refused. The page and `decide` both come through here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from invoice_assets.model.company import Company
from invoice_assets.model.corrections import apply_corrections
from invoice_assets.model.errors import UserError
from invoice_assets.model.holds import HOLD_CODES, STATUSES
from invoice_assets.model.input_tables import POSTED_INVOICES, SUPPLIERS
from invoice_assets.model.money import minor_digits
from invoice_assets.model.published_tables import PO_BALANCES
from invoice_assets.records.arrivals import latest_arrival
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import Action, Decision, append_decision, decisions_on, in_force
from invoice_assets.review.case import Case
from invoice_assets.review.choices import teachable_alias
from invoice_assets.review.snapshot import CHECKING, Snapshot
from invoice_assets.review.typed_values import stored_fields, stored_lines


@dataclass(frozen=True)
class Decider:
    company: Company
    made_by: str
    reason: str

    def correct(
        self, case: Case, fields: Mapping[str, str], lines: Sequence[Mapping[str, str]] | None = None
    ) -> Decision:
        """Also keys in a document that could not be read. `lines` replaces all the lines."""
        corrections = stored_fields(fields) | ({} if lines is None else {"lines": stored_lines(lines)})
        if not corrections:
            raise UserError("Nothing was changed.")
        _check_corrections(case, corrections)
        return self._decide(case, "correct", {"corrections": corrections})

    def choose_supplier(self, case: Case, supplier_id: str, *, teach: bool = True) -> Decision:
        if not case.snapshot.rows(SUPPLIERS, supplier_id=supplier_id):
            raise UserError(f"The supplier list has no {supplier_id!r}. Add it there and run the checks again.")
        alias = teachable_alias(case) if teach else None
        return self._decide(case, "supplier", {"supplier_id": supplier_id, "alias": alias})

    def choose_orders(self, case: Case, po_ids: Sequence[str]) -> Decision:
        if not po_ids:
            raise UserError("Choose an order.")
        for po_id in po_ids:
            if not case.snapshot.rows(PO_BALANCES, po_id=po_id):
                raise UserError(
                    f"The order export has no {po_id!r}. Export the orders afresh and run the checks again."
                )
        return self._decide(case, "order", {"corrections": {"po_ids": list(po_ids)}})

    def release(self, case: Case, values_digest: str, hold_digests: Sequence[str]) -> Decision:
        """The digests are those that the person was shown."""
        _check_releasable(case)
        if values_digest != case.row["values_digest"] or sorted(hold_digests) != case.hold_digests:
            raise UserError(f"{case.name} has changed since it was shown. Look at it again before releasing it.")
        holds = list(dict.fromkeys(hold["hold"] for hold in case.holds))
        shown = {"values_digest": values_digest, "hold_digests": sorted(hold_digests), "holds": holds}
        return self._decide(case, "release", shown)

    def reject(self, case: Case) -> Decision:
        return self._decide(case, "reject", {"arrival": latest_arrival(self.company)})

    def mark_distinct(self, case: Case, other_keys: Sequence[str]) -> Decision:
        holds = [hold for hold in case.duplicate_holds if hold["other_key"] in other_keys]
        if not holds:
            raise UserError(f"{case.name} is not held as a duplicate of that.")
        for hold in holds:
            other = case.counterpart(hold)
            if other and other.binding[1:] == case.binding[1:]:
                raise UserError(f"{case.name} and {other.name} are the same file, byte for byte. Reject one of them.")
        others = [hold["other_document_id"] for hold in holds]
        return self._decide(case, "not_duplicate", {"other_keys": [hold["other_key"] for hold in holds], "of": others})

    def withdraw(self, case: Case) -> Decision:
        if not case.is_table_row:
            raise UserError(f"{case.name} is a document, and only rows of a table are withdrawn. Reject it instead.")
        return self._decide(case, "withdraw", {})

    def withdraw_posted(self, snapshot: Snapshot, row_id: str) -> Decision:
        if not snapshot.rows(POSTED_INVOICES, row_id=row_id):
            raise UserError(f"The bill register has no row {row_id!r}.")
        return self._append(Binding(row_id, None, None, None), "withdraw", {})

    def undo(self, document_id: str, number: int | None) -> Decision:
        """Without a number, the document's last decision that is still in force."""
        standing = in_force(decisions_on(self.company, document_id))
        undone = next((decision for decision in reversed(standing) if number in (None, decision.number)), None)
        if undone is None:
            raise UserError(f"{document_id} has no {'decision' if number is None else f'decision {number}'} in force.")
        return self._append(undone.binding, "undo", {"number": undone.number})

    def _decide(self, case: Case, action: Action, details: Mapping[str, Any]) -> Decision:
        if any(decision.action in ("reject", "withdraw") for decision in in_force(case.history)):
            raise UserError(f"{case.name} is already rejected or withdrawn. Undo that first.")
        return self._append(case.binding, action, details)

    def _append(self, binding: Binding, action: Action, details: Mapping[str, Any]) -> Decision:
        return append_decision(self.company, binding, action, details, made_by=self.made_by, reason=self.reason)


def _check_releasable(case: Case) -> None:
    if case.status == CHECKING:
        raise UserError(f"{case.name} is affected by a later decision. Release it once the checks have run again.")
    if case.status not in HOLD_CODES:
        raise UserError(f"{case.name} is not held: its status is {case.status}.")
    for hold in (STATUSES[row["hold"]] for row in case.holds):
        if not hold.is_releasable:
            raise UserError(f"A release does not lift {hold.code}. {hold.remedy}")


def _check_corrections(case: Case, corrections: Mapping[str, Any]) -> None:
    stated_type = corrections.get("document_type", case.invoice.document_type)
    if stated_type == "invoice" and (corrections.get("gross") or "").startswith("-"):
        raise UserError("An invoice's total is not negative. If this is a credit note, change its type too.")
    corrected = apply_corrections(case.invoice, corrections)
    if corrected.document_type == "other":
        return
    currency = corrected.currency or case.row["currency"]
    needed = {"number": corrected.invoice_id, "total": corrected.gross}
    if case.invoice.error:
        needed |= {"currency": currency, "supplier": corrected.supplier_name or case.row["supplier_id"]}
    if missing := [name for name, value in needed.items() if value is None]:
        raise UserError(f"Still needed: {', '.join(missing)}.")
    gross, digits = corrected.gross, minor_digits(currency)
    if "gross" in corrections and gross is not None and gross != round(gross, digits):
        raise UserError(f"Total: {gross} has more than {digits} decimals. Write thousands without a point: 1234.50.")
