"""From what a person typed to the correction that is stored: checked, and without what is already in force."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count

from invoice_assets.model.changes import Corrections, LineChanges, LineEdit, edited_lines
from invoice_assets.model.corrections import PAYABLE_FIELDS, apply_corrections, sum_of
from invoice_assets.model.errors import UserError
from invoice_assets.model.invoice import InvoiceLine
from invoice_assets.model.money import minor_digits
from invoice_assets.model.signs import negated_line
from invoice_assets.records.actions import Correct
from invoice_assets.records.decisions import line_edits_of, stored_corrections
from invoice_assets.review.case import Case
from invoice_assets.review.typed_values import FIELD_LABELS, LINE_LABELS, typed_changes

# No rule tells two bills apart by these.
UNCOMPARED_FIELDS = ("due_date", "payment_method")


def correction(case: Case, texts: Mapping[str, str]) -> Correct | None:
    """None where decisions in force say all of it already."""
    if not texts:
        raise UserError("Nothing was changed.")
    fields, lines = typed_changes(texts, case.invoice.currency or case.row["currency"])
    _check_fields(case, fields)
    news = fields.without(stored_corrections(case.standing))
    replaced = Corrections.of(case.invoice, news.given)
    if lines and (edits := _line_edits(case, base := _base_lines(case), lines)):
        return Correct(corrections=Corrections(**news.given, lines=base), line_edits=edits, replaced=replaced)
    return Correct(corrections=news, replaced=replaced) if news.given else None


def changes_what_is_compared(case: Case, corrections: Corrections) -> bool:
    corrected = apply_corrections(case.invoice, corrections)
    compared = (name for name in corrections.given if name not in UNCOMPARED_FIELDS)
    return any(name == "lines" or getattr(corrected, name) != getattr(case.invoice, name) for name in compared)


def _check_fields(case: Case, fields: Corrections) -> None:
    if (fields.document_type or case.invoice.document_type) == "invoice" and (fields.gross or 0) < 0:
        raise UserError("An invoice's total is not negative. If this is a credit note, change its type too.")
    corrected = apply_corrections(case.invoice, fields)
    if corrected.document_type == "other":
        return
    currency = corrected.currency or case.row["currency"]
    needed = {"number": corrected.invoice_id, "total": corrected.gross}
    if case.invoice.error:
        needed |= {"currency": currency, "supplier": corrected.supplier_name or case.row["supplier_id"]}
    if missing := [name for name, value in needed.items() if value is None]:
        raise UserError(f"Still needed: {', '.join(missing)}.")
    digits = minor_digits(currency)
    for name in (name for name in PAYABLE_FIELDS if name in fields.given):
        if (amount := getattr(corrected, name)) and amount != round(amount, digits):
            raise UserError(
                f"{FIELD_LABELS[name]}: {amount} has more than {digits} decimals. "
                "Write thousands without a point: 1234.50."
            )
        if (corrected.payable or 0) * (corrected.gross or 0) < 0:
            raise UserError(f"More than the total would be taken off, leaving {corrected.payable} payable.")


def _base_lines(case: Case) -> tuple[InvoiceLine, ...]:
    if (lines := stored_corrections(case.standing).lines) is not None:
        return lines
    if stored_corrections(case.published_decisions).lines is not None:
        raise UserError(f"{case.name} still shows lines that were undone. Correct them once the checks have run again.")
    return case.invoice.lines


def _line_edits(case: Case, base: Sequence[InvoiceLine], typed: Mapping[int, LineChanges]) -> list[LineEdit]:
    """`typed` is by position on the page. A line that is left with nothing to show is removed."""
    standing = line_edits_of(case.standing)
    lines = edited_lines(base, standing)
    ids, edits = list(lines), []
    new_ids = count(max([len(base), *(edit.id for edit in line_edits_of(case.history))]) + 1)
    # Lines that were stored before the type was corrected are shown with the other sign.
    is_mirrored = sum_of(lines.values()) * sum_of(case.invoice.lines) < 0
    for position, values in sorted(typed.items()):
        if not 1 <= position <= len(ids) + 1:
            raise UserError(f"There is no line {position}. A new line would be lines.{len(ids) + 1}.")
        if position > len(ids):
            ids.append(next(new_ids))
        if is_mirrored:
            mirrored = negated_line(values.applied_to(None))
            values = LineChanges(**{name: getattr(mirrored, name) for name in values.given})
        changed = values.applied_to(lines.get(line_id := ids[position - 1]))
        is_kept = any(getattr(changed, name) not in (None, "") for name in LINE_LABELS)
        said = LineChanges().followed_by(edit.values for edit in standing if edit.id == line_id)
        replaced = LineChanges.of(lines[line_id], LINE_LABELS) if line_id in lines else LineChanges()
        edit = partial(LineEdit, id=line_id, position=position, replaced=replaced)
        if line_id not in lines:
            if is_kept:
                edits.append(edit(change="add", values=values))
        elif not is_kept:
            edits.append(edit(change="remove", values=LineChanges()))
        elif (news := values.without(said)).given:
            edits.append(edit(change="edit", values=news))
    return edits
