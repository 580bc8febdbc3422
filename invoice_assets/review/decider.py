"""The decisions that a person can make, and when each is refused. The page and `decide` both come through here."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from invoice_assets.model.changes import Corrections
from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.holds import STATUSES
from invoice_assets.model.input_tables import POSTED_INVOICES, SUPPLIERS
from invoice_assets.model.published_tables import PO_BALANCES
from invoice_assets.publishing.export.recalls import recall, undo_recall
from invoice_assets.records.actions import (
    Action,
    ChooseOrders,
    ChooseSupplier,
    Exempt,
    Forget,
    Hold,
    MarkDistinct,
    Pair,
    Recall,
    Reject,
    Release,
    Undo,
    Withdraw,
)
from invoice_assets.records.arrivals import latest_arrival
from invoice_assets.records.batches import list_batches
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import (
    Decision,
    Seen,
    actions_of,
    append_decision,
    decisions_on,
    in_force,
    teaching,
)
from invoice_assets.records.decisions import line_edits_of, stored_corrections
from invoice_assets.review.case import Case
from invoice_assets.review.coding import Coding
from invoice_assets.review.correcting import changes_what_is_compared, correction
from invoice_assets.review.pairing import pairing
from invoice_assets.review.snapshot import Snapshot
from invoice_assets.review.twins import Twins, register_binding
from invoice_assets.review.typed_values import FIELD_LABELS


class RepeatedError(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(f"That is already decided for {name}, so nothing was recorded.")


class UnconfirmedError(UserError):
    def __init__(self, warning: str, answer: str, confirmation: str) -> None:
        super().__init__(f"Not recorded yet. {warning}")
        self.answer, self.confirmation = answer, confirmation


@dataclass(frozen=True)
class Decider:
    company: Company
    made_by: str
    reason: str
    seen: Seen | None = None
    """What was known when the decision was made. None where nobody else can be deciding."""
    confirmation: str | None = None
    """What a page sent back of an `UnconfirmedError`. None for a command, where no slip of a key makes a change."""

    def correct(self, case: Case, texts: Mapping[str, str]) -> Decision:
        """Also keys in a document that could not be read. A line's field is named as in `lines.2.quantity`."""
        _check_is_open(case)
        if not (action := correction(case, texts)):
            raise RepeatedError(case.name)
        return self._decide(case, action, may_lift=changes_what_is_compared(case, action.corrections))

    def choose_supplier(self, case: Case, supplier_id: str, *, teach: bool = True) -> Decision:
        _check_is_open(case)
        listed = next(iter(case.snapshot.rows(SUPPLIERS, supplier_id=supplier_id)), None)
        if listed is None:
            raise UserError(f"The supplier list has no {supplier_id!r}. Add it there and run the checks again.")
        alias = case.teachable_alias if teach else None
        choice = ChooseSupplier(
            supplier_id=supplier_id, supplier_name=listed["name"], supplier_tax_id=listed["tax_id"], alias=alias
        )
        for last in actions_of(case.standing, ChooseSupplier)[-1:]:
            if all(value == getattr(last, name) for name, value in choice if value and name in last.model_fields_set):
                raise RepeatedError(case.name)
        if is_another := supplier_id != case.row["supplier_id"]:
            choice.replaced_id = case.row["supplier_id"]
        return self._decide(case, choice, may_lift=is_another)

    def choose_orders(self, case: Case, po_ids: Sequence[str]) -> Decision:
        _check_is_open(case)
        if not po_ids:
            raise UserError("Choose an order.")
        for po_id in po_ids:
            if not case.snapshot.rows(PO_BALANCES, po_id=po_id):
                raise UserError(
                    f"The order export has no {po_id!r}. Export the orders afresh and run the checks again."
                )
        if not (corrections := Corrections(po_ids=tuple(po_ids)).without(stored_corrections(case.standing))).given:
            raise RepeatedError(case.name)
        replaced = Corrections(po_ids=tuple(po_id for po_id in case.invoice.po_ids if po_id not in po_ids))
        return self._decide(case, ChooseOrders(corrections=corrections, replaced=replaced), may_lift=True)

    def release(self, case: Case, values_digest: str, hold_digests: Sequence[str]) -> Decision:
        """The digests are those that the person was shown."""
        if case.release_obstacle:
            raise UserError(case.release_obstacle)
        if values_digest != case.row["values_digest"] or sorted(hold_digests) != case.hold_digests:
            raise UserError(f"{case.name} has changed since it was shown. Look at it again before releasing it.")
        holds = list(dict.fromkeys(hold["hold"] for hold in case.holds))
        release = Release(values_digest=values_digest, hold_digests=case.hold_digests, holds=holds)
        if doubted := {hold["field"] for hold in case.holds if hold["hold"] == "needs_review"} & FIELD_LABELS.keys():
            release.confirmed = Corrections(**{name: getattr(case.invoice, name) for name in doubted})
        return self._decide(case, release)

    def hold(self, case: Case) -> Decision:
        _check_is_open(case)
        if case.own_hold:
            raise RepeatedError(case.name)
        return self._decide(case, Hold())

    def pair(self, case: Case, line: str, order_line: str, factor: str = "") -> Decision:
        _check_is_open(case)
        pair = pairing(case, line, order_line, factor)
        if [pair] == [other for other in actions_of(teaching(case.history), Pair) if other.line == pair.line][-1:]:
            raise RepeatedError(case.name)
        return self._decide(case, pair)

    def exempt(self, case: Case) -> Decision:
        _check_is_open(case)
        case.check_has_supplier()
        if actions_of(teaching(case.history), Exempt):
            raise RepeatedError(case.name)
        return self._decide(case, Exempt())

    def forget(self, document_id: str, number: int | None) -> Decision:
        """Without a number, the document's last decision that teaches anything."""
        taught = [each for each in teaching(decisions_on(self.company, document_id)) if each.action.teaches]
        forgotten = next((decision for decision in reversed(taught) if number in (None, decision.number)), None)
        if forgotten is None:
            raise UserError(f"{document_id} has no decision {f'{number} ' if number else ''}that teaches anything.")
        return self._append(forgotten.binding, Forget(number=forgotten.number))

    def reject(self, case: Case) -> Decision:
        _check_is_open(case)
        rejection = Reject(arrival=latest_arrival(self.company))
        if (twins := Twins(case)).are_all_refused:
            self._confirm(rejection, f"Its twin {twins.cases[0].name} is already rejected.", "Neither is to be paid")
        return self._decide(case, rejection)

    def mark_distinct(self, case: Case, other_keys: Sequence[str]) -> Decision:
        _check_is_open(case)
        holds = [hold for hold in case.duplicate_holds if hold["other_key"] in other_keys]
        if not holds:
            raise UserError(f"{case.name} is not held as a duplicate of that.")
        for hold in holds:
            other = case.counterpart(hold)
            if other and other.is_same_file(case):
                raise UserError(f"{case.name} and {other.name} are the same file, byte for byte. Reject one of them.")
        twins = Twins(case)
        if not (holds := [hold for hold in holds if not twins.is_marked_distinct(hold)]):
            raise RepeatedError(case.name)
        others = [hold["other_document_id"] for hold in holds]
        return self._decide(case, MarkDistinct(other_keys=[hold["other_key"] for hold in holds], of=others))

    def choose_codes(self, case: Case, texts: Mapping[str, str], *, teach: bool = True) -> Decision:
        _check_is_open(case)
        if not (action := Coding(case).choice(texts, teach=teach)):
            raise RepeatedError(case.name)
        return self._decide(case, action)

    def recall(self, case: Case) -> Decision:
        if isinstance(case.last_decision and case.last_decision.action, Recall) and case.status != "exported":
            raise RepeatedError(case.name)
        seen, batch = self._seen_with(case.binding), case.row["batch"]
        return recall(self.company, case.binding, batch, made_by=self.made_by, reason=self.reason, seen=seen)

    def withdraw(self, case: Case) -> Decision:
        _check_is_open(case)
        if not case.is_table_row:
            raise UserError(f"{case.name} is a document, and only rows of a table are withdrawn. Reject it instead.")
        return self._decide(case, Withdraw())

    def withdraw_posted(self, snapshot: Snapshot, row_id: str) -> Decision:
        if not snapshot.rows(POSTED_INVOICES, row_id=row_id):
            raise UserError(f"The bill register has no row {row_id!r}.")
        if actions_of(in_force(decisions_on(self.company, row_id)), Withdraw):
            raise RepeatedError(row_id)
        return self._append(register_binding(row_id), Withdraw())

    def undo(self, document_id: str, number: int | None) -> Decision:
        """Without a number, the document's last decision that is still in force."""
        standing = in_force(log := decisions_on(self.company, document_id))
        undone = next((decision for decision in reversed(standing) if number in (None, decision.number)), None)
        if undone is None:
            raise UserError(f"{document_id} has no {'decision' if number is None else f'decision {number}'} in force.")
        _check_no_edit_rests_on(undone, standing)
        if isinstance(undone.action, Recall):
            _check_is_as_recalled(undone, log)
            seen = self._seen_with(undone.binding)
            return undo_recall(self.company, undone, made_by=self.made_by, reason=self.reason, seen=seen)
        return self._append(undone.binding, Undo(number=undone.number))

    def _decide(self, case: Case, action: Action, *, may_lift: bool = False) -> Decision:
        twins = Twins(case)
        if may_lift and (holds := twins.holds_at_stake):
            action.holds_at_stake = holds
            listed = " ".join(f"{STATUSES[hold.hold].label}: {hold.detail}." for hold in holds[:3])
            warning = f"This change may lift a hold that stops a bill being paid twice. {listed}"
            self._confirm(action, warning, "I have checked this change against the document")
        return self._append(case.binding, action, twins.keys)

    def _confirm(self, action: Action, warning: str, answer: str) -> None:
        """A confirmation is of these very details, and not of whatever is typed next."""
        confirmation = hashlib.sha256(action.model_dump_json(exclude_unset=True).encode()).hexdigest()
        if self.confirmation not in (None, confirmation):
            raise UnconfirmedError(warning, answer, confirmation)

    def _append(self, binding: Binding, action: Action, twin_keys: Iterable[str] = ()) -> Decision:
        seen = self._seen_with(binding, twin_keys)
        return append_decision(self.company, binding, action, made_by=self.made_by, reason=self.reason, seen=seen)

    def _seen_with(self, binding: Binding, twin_keys: Iterable[str] = ()) -> Seen | None:
        return self.seen and self.seen.including([binding.key, *twin_keys])


def _check_is_open(case: Case) -> None:
    if case.is_refused:
        raise UserError(f"{case.name} is already rejected or withdrawn. Undo that first.")
    # The log refuses an exported invoice too, but knows it only by the pages that it had then.
    live = (batch.number for batch in list_batches(case.snapshot.company) if not batch.voided_at)
    if case.status == "exported" and case.row["batch"] in live:
        raise UserError(f"{case.name} was exported in batch {case.row['batch']}. Recall it to change it.")


def _check_is_as_recalled(recalled: Decision, log: Sequence[Decision]) -> None:
    """It would go back as it was frozen, whatever has been held, rejected, corrected or undone since."""
    own = [each for each in log if each.binding == recalled.binding and not isinstance(each.action, Forget)]
    if in_force(own) != in_force([each for each in own if each.number <= recalled.number]):
        raise UserError(
            f"The decisions on {recalled.binding.document_id} have changed since its recall, so it cannot go back "
            "into its batch. Undo the later ones first, or let it go into the next batch once it is cleared."
        )


def _check_no_edit_rests_on(undone: Decision, standing: Sequence[Decision]) -> None:
    """Format 1 stored all the lines at once. Edits that were made on top of those would keep them in force."""
    if stored_corrections([undone]).lines is not None and not line_edits_of([undone]):
        later = [each for each in standing if each.binding == undone.binding and line_edits_of([each])]
        if later:
            raise UserError(f"Decision {later[-1].number} corrects the lines of this one. Undo that first.")
