"""Decisions as a command line states them, and invoices as a terminal shows them."""

from dataclasses import dataclass

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.input_tables import POSTED_INVOICES
from invoice_assets.model.published_tables import HOLDS, RECONCILIATION
from invoice_assets.model.wording import printable, shown
from invoice_assets.publishing.export.codes import CODES
from invoice_assets.publishing.generations import current_generation
from invoice_assets.records.actions import Recall
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import Decision
from invoice_assets.review.case import Case
from invoice_assets.review.coding import Coding
from invoice_assets.review.decider import Decider
from invoice_assets.review.presentation import Presentation
from invoice_assets.review.snapshot import Snapshot

MOST_VALUES = {"supplier": 1, "release": 1, "undo": 1, "forget": 1}
MOST_VALUES |= dict.fromkeys(("reject", "hold", "exempt", "withdraw", "recall"), 0)


@dataclass(frozen=True)
class Request:
    company: Company
    document_id: str
    part: int | None
    values: tuple[str, ...]

    def case(self) -> Case:
        return Case.find(_snapshot(self.company), self.document_id, self.part)

    def decide(self, decider: Decider, action: str, *, teach: bool, factor: str) -> Decision:
        if not decider.reason.strip():
            raise UserError("Say why with --reason: it is kept with the decision.")
        if extra := self.values[MOST_VALUES.get(action, len(self.values)) :]:
            raise UserError(f"{action} does not take {' '.join(extra)!r}. Put a reason of several words in quotes.")
        if factor and action != "pair":
            raise UserError("--factor goes with pair.")
        match action:
            case "correct":
                return decider.correct(self.case(), self._assignments("gross=1278.00 or lines.2.quantity=5"))
            case "code":
                texts = self._assignments("account_code=429 or lines.2.tax_code=T1")
                return decider.choose_codes(self.case(), texts, teach=teach)
            case "recall":
                return decider.recall(self.case())
            case "supplier":
                return decider.choose_supplier(self.case(), "".join(self.values), teach=teach)
            case "order":
                return decider.choose_orders(self.case(), self.values)
            case "release":
                return self._release(decider)
            case "reject":
                return decider.reject(self.case())
            case "hold":
                return decider.hold(self.case())
            case "exempt":
                return decider.exempt(self.case())
            case "pair":
                if len(self.values) != 2:
                    raise UserError("Give the invoice's line and the order's, as in `pair 1 3`.")
                return decider.pair(self.case(), self.values[0], self.values[1], factor)
            case "forget":
                return decider.forget(self.document_id, self._number)
            case "not-duplicate":
                return self._mark_distinct(decider)
            case "withdraw":
                return self._withdraw(decider)
            case _:
                return self._undo(decider)

    def _assignments(self, examples: str) -> dict[str, str]:
        texts = {}
        for assignment in self.values:
            name, has_value, text = assignment.partition("=")
            if not has_value:
                raise UserError(f"Write {assignment!r} as FIELD=VALUE, such as {examples}.")
            texts[name] = text
        return texts

    def _release(self, decider: Decider) -> Decision:
        case = self.case()
        if self.values and self.values[0] != case.fingerprint:
            raise UserError(f"{case.name} has changed since that fingerprint was shown. Look at it again.")
        return decider.release(case, case.row["values_digest"], case.hold_digests)

    def _mark_distinct(self, decider: Decider) -> Decision:
        case = self.case()
        others = {hold["other_document_id"] for hold in case.duplicate_holds}
        if unknown := set(self.values) - others:
            raise UserError(f"{case.name} is not held as a duplicate of {', '.join(sorted(unknown))}.")
        if not others:
            raise UserError(f"{case.name} is not held as a duplicate of any document or row of the register.")
        chosen = [hold for hold in case.duplicate_holds if hold["other_document_id"] in (self.values or others)]
        return decider.mark_distinct(case, [hold["other_key"] for hold in chosen])

    def _withdraw(self, decider: Decider) -> Decision:
        snapshot = _snapshot(self.company)
        if snapshot.rows(POSTED_INVOICES, row_id=self.document_id):
            return decider.withdraw_posted(snapshot, self.document_id)
        return decider.withdraw(self.case())

    @property
    def _number(self) -> int | None:
        if self.values and not self.values[0].isdecimal():
            raise UserError(f"{self.values[0]!r} is not the number of a decision.")
        return int(self.values[0]) if self.values else None

    def _undo(self, decider: Decider) -> Decision:
        if self.values or len(_snapshot(self.company).rows(RECONCILIATION, document_id=self.document_id)) <= 1:
            return decider.undo(self.document_id, self._number)
        case = self.case()
        if case.last_decision is None:
            raise UserError(f"{case.name} has no decision in force.")
        return decider.undo(self.document_id, case.last_decision.number)


def case_text(case: Case) -> str:
    presentation = Presentation(case)
    standing = case.standing
    lines = [f"{case.name}: {case.status}", f"  {'supplier':<17} {case.row['supplier_id'] or '(not in a list)'}"]
    lines += [f"  {field.name:<17} {field.text}" for field in presentation.fields if field.text]
    lines += [f"  {name:<17} {text}" for name, text in presentation.uncorrectable.items() if text]
    for number, line in enumerate(presentation.lines, 1):
        lines.append(f"  {f'lines.{number}':<17} {'  '.join(f'{name}={text}' for name, text in line.items() if text)}")
    lines += [f"Set aside, {title.lower()}: {item.reason}" for title, item in presentation.set_aside]
    lines += [*_coding_lines(Coding(case)), *_hold_lines(case)]
    for decision in case.history:
        undone = "" if decision in standing or decision.action.name == "undo" else " (undone)"
        who = f"{shown(decision.made_at)}, {decision.made_by}"
        lines.append(
            f"Decision {decision.number}{undone}, {who}: {decision.action.in_words}. Reason: {decision.reason}"
        )
    return "\n".join(map(printable, [*lines, f"Fingerprint: {case.fingerprint}"]))


def outcome_text(company: Company, decision: Decision, *, has_run: bool) -> str:
    lines = [f"Decision {decision.number} on {decision.binding.document_id}: {decision.action.in_words}."]
    if isinstance(decision.action, Recall):
        again = f"`export --again {decision.action.batch}` writes the rest of it"
        lines.append(f"The earlier files of that batch hold this bill, so import none. If need be, {again}.")
    snapshot = _snapshot(company)
    for row in snapshot.rows(RECONCILIATION, document_id=decision.binding.document_id) if has_run else ():
        if Binding.of(row) == decision.binding:
            case = Case(snapshot, row)
            lines += [f"Its status is now {case.status}.", *_hold_lines(case)]
    return "\n".join(map(printable, [*lines, *_lifted_lines(snapshot, decision, has_run=has_run)]))


def _lifted_lines(snapshot: Snapshot, decision: Decision, *, has_run: bool) -> list[str]:
    lines = []
    for hold in decision.action.holds_at_stake:
        kept = snapshot.rows(HOLDS, document_id=hold.document_id, part=hold.part, hold=hold.hold)
        if not (has_run and any(row["other_key"] == hold.other_key for row in kept)):
            lines.append(f"This {'lifted' if has_run else 'may lift'} {hold.hold}: {hold.detail}.")
    return lines and [*lines, f"If it is the same bill after all, take this back with `undo {decision.number}`."]


def _coding_lines(coding: Coding) -> list[str]:
    lines = [f"Due on {coding.bill['due_date']}, {coding.derivation}"] if coding.bill and coding.derivation else []
    for line in coding.lines:
        codes = "  ".join(f"{name}={line[name] or ''}" for name in CODES)
        lines.append(f"For the ERP, line {line['line']} ({line['description'] or line['kind']}): {codes}")
    return lines


def _hold_lines(case: Case) -> list[str]:
    return [
        f"{'Held' if hold['is_open'] else 'Settled'} for {hold['hold']}: {hold['detail']}"
        + (f" (row ID {hold['other_document_id']})" if hold["hold"] == "already_posted" else "")
        for hold in case.holds
    ]


def _snapshot(company: Company) -> Snapshot:
    return Snapshot(company, current_generation(company))
