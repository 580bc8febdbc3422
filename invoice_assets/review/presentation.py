"""How an invoice's fields, lines and duplicates are laid out on its page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from invoice_assets.model.corrections import PAYABLE_FIELDS
from invoice_assets.model.holds import DAYS_TOO_FAR_AHEAD, STATUSES
from invoice_assets.model.input_tables import SUPPLIERS
from invoice_assets.model.invoice import Evidence, RunnerUp, SetAside
from invoice_assets.model.money import format_money, minor_digits, to_minor
from invoice_assets.model.published_tables import PO_BALANCES
from invoice_assets.model.schema import TableRow
from invoice_assets.model.signs import AMOUNT_FIELDS
from invoice_assets.review.case import Case
from invoice_assets.review.marks import UNCORRECTABLE_FIELDS, Marks
from invoice_assets.review.twins import Twins
from invoice_assets.review.typed_values import CHOICES, DATE_FIELDS, FIELD_LABELS, LINE_LABELS, field_text
from invoice_assets.storage.files import digest_of

RARE_FIELDS = (
    *("cited_invoice_id", "payment_method", "shipping", "fees", "discount", "withholding", "rounding"),
    *("final_rounding", "deductions", "prepaid"),
)
KEYED_FIELDS = ("supplier_name", "invoice_id", "currency", "gross")
USUALLY_REJECTED = ("extraction_error", "not_an_invoice", "already_posted", "wrong_buyer", "already_paid")
MOST_COMPARISONS = 10
# The cell of a line that its hold is about.
CELL_OF_HOLD = {
    "total_mismatch": "amount",
    "price_mismatch": "unit_price",
    "po_overbilled": "quantity",
    "awaiting_receipt": "quantity",
}
COMPARED = {"supplier_name": "Supplier", "invoice_id": "Number", "invoice_date": "Date", "po_id": "Order"}


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    text: str
    placeholder: str
    is_flagged: bool
    is_tucked_away: bool
    evidence: Evidence | None
    runners_up: Sequence[RunnerUp]

    @property
    def is_amount(self) -> bool:
        return self.name in AMOUNT_FIELDS


@dataclass(frozen=True)
class Comparison:
    """This invoice beside one that it may repeat: another document, or a row of the bill register."""

    hold: TableRow
    other: Case | None
    rows: list[tuple[str, object, object]]
    is_same_file: bool
    is_other_the_copy: bool


class Presentation:
    choices = CHOICES
    line_labels = LINE_LABELS

    def __init__(self, case: Case) -> None:
        self._case = case
        self.marks = Marks(case)
        self._digits = minor_digits(case.invoice.currency or case.row["currency"])

    @property
    def holds_by_kind(self) -> dict[str, list[TableRow]]:
        return {code: list(holds) for code, holds in groupby(self._case.holds, lambda hold: hold["hold"])}

    @property
    def edited_first(self) -> list[str]:
        """The fields to correct, likeliest first. A line's cell is named as in `lines.2:quantity`."""
        names = [name for name in KEYED_FIELDS if self._is_needed(name)]
        for hold in self._case.holds:
            name = self.marks.name_of(hold) or ""
            if name.startswith("lines."):
                name += f":{CELL_OF_HOLD.get(hold['hold'], 'description')}"
            names.append("prepaid" if name == "payable" else name)
        return list(filter(None, names))

    def has_figures(self, hold: TableRow) -> bool:
        """Those of a mismatch are always of the total, which may not be what is wrong."""
        is_of_another = hold["hold"] == "total_mismatch" and self.marks.name_of(hold) != "gross"
        return bool(hold["expected"] and hold["found"]) and not is_of_another and hold not in self._case.duplicate_holds

    @cached_property
    def uncorrectable(self) -> dict[str, str]:
        texts = {name: field_text(self._case.invoice, name, self._digits) for name in UNCORRECTABLE_FIELDS}
        return texts | ({"amount_due": ""} if texts["amount_due"] == texts["payable"] else {})

    @cached_property
    def doubted(self) -> set[str]:
        """The fields that it is held for because the reader is unsure of them."""
        held = {hold["field"] for hold in self._case.holds if hold["hold"] == "needs_review"}
        return held & {doubt.field for doubt in self._case.invoice.doubts}

    def can_confirm(self, name: str) -> bool:
        """A total of zero and a date far ahead are held however sure they are, and take a release."""
        case = self._case
        value = getattr(case.invoice, name)
        if name in DAYS_TOO_FAR_AHEAD and value and (value - case.row["arrived_on"]).days >= DAYS_TOO_FAR_AHEAD[name]:
            return False
        return name in self.doubted and value not in (None, ()) and (name, value) != ("gross", 0)

    @property
    def set_aside(self) -> list[tuple[str, SetAside]]:
        return [(_set_aside_title(item), item) for item in self._case.invoice.set_aside]

    @cached_property
    def fields(self) -> list[Field]:
        return [self._field(name, label) for name, label in FIELD_LABELS.items()]

    @cached_property
    def lines(self) -> list[dict[str, str]]:
        names = (*LINE_LABELS, "unit")
        return [{name: field_text(line, name, self._digits) for name in names} for line in self._case.invoice.lines]

    @property
    def can_pair(self) -> bool:
        return bool(self._case.is_open and self.lines and self._case.pairable_lines)

    @property
    def line_to_pair(self) -> int:
        """The position of the first that is held."""
        positions = {f"lines.{line_id}": position for position, line_id in enumerate(self._case.line_ids, 1)}
        return next((positions[name] for name in self.marks.flagged if name in positions), 1)

    def can_exempt(self, hold: TableRow) -> bool:
        """An order that is given is checked whether or not the supplier needs one."""
        return hold["hold"] == "missing_po" and not (hold["found"] or hold["po_id"]) and self._case.has_supplier

    @property
    def lines_digest(self) -> str:
        """A correction names a line by its position, which holds only while the lines are those that were shown."""
        return digest_of(self.lines)

    @cached_property
    def line_columns(self) -> list[str]:
        rare = ("item_code", "net_amount", "po_id")
        lines = self._case.invoice.lines
        return [name for name in LINE_LABELS if name not in rare or any(getattr(line, name) for line in lines)]

    @property
    def flagged_order_lines(self) -> set[tuple[str, str]]:
        return {(hold["po_id"], hold["po_line"]) for hold in self._case.holds if hold["po_line"]}

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [self._comparison(hold) for hold in self._case.duplicate_holds[:MOST_COMPARISONS]]

    @cached_property
    def twin(self) -> Case | None:
        """The document whose pages are shown beside this one's."""
        return next((item.other for item in self.comparisons if item.other and item.other.pages), None)

    @cached_property
    def twin_keys(self) -> list[str]:
        return Twins(self._case).keys

    @property
    def rejection_reason(self) -> str:
        """Offered only where the hold itself is the usual reason."""
        case = self._case
        if case.row["duplicate_of"]:
            return f"Copy of {case.row['duplicate_of']}"
        return STATUSES[case.status].label if case.status in USUALLY_REJECTED else ""

    @property
    def has_suppliers(self) -> bool:
        return len(self._case.snapshot.table(SUPPLIERS)) > 0

    @property
    def has_orders(self) -> bool:
        return len(self._case.snapshot.table(PO_BALANCES)) > 0

    @cached_property
    def _misadded(self) -> list[str | None]:
        return [self.marks.name_of(hold) for hold in self._case.holds if hold["hold"] == "total_mismatch"]

    def _is_needed(self, name: str) -> bool:
        case = self._case
        is_known = getattr(case.invoice, name) not in (None, "") or (
            name in ("currency", "supplier_name") and case.row[name]
        )
        return bool(case.invoice.error or case.row["error"]) and name in KEYED_FIELDS and not is_known

    def _field(self, name: str, label: str) -> Field:
        case = self._case
        text = field_text(case.invoice, name, self._digits)
        settled = {"currency": case.row["currency"], "po_ids": case.row["po_id"]}.get(name)
        is_needed, flagged = self._is_needed(name), self.marks.flagged
        is_wanted = name in flagged or (name in PAYABLE_FIELDS and "payable" in flagged)
        is_in_question = name in self.doubted or is_needed or (name in flagged and (not text or name in self._misadded))
        return Field(
            name,
            label,
            text,
            placeholder=settled or ("needed" if is_needed else "YYYY-MM-DD" if name in DATE_FIELDS else ""),
            is_flagged=name in flagged or is_needed,
            is_tucked_away=name in RARE_FIELDS and not text and not is_wanted,
            evidence=case.invoice.evidence.get(name),
            runners_up=case.invoice.runners_up.get(name, ()) if case.is_open and is_in_question else (),
        )

    def _comparison(self, hold: TableRow) -> Comparison:
        case, other = self._case, self._case.counterpart(hold)
        theirs = other.row if other else self._as_document(case.register_row(hold))
        rows = [(label, case.row[name], theirs.get(name)) for name, label in COMPARED.items()]
        totals = (format_money(row.get("gross_minor"), row.get("currency")) for row in (case.row, theirs))
        rows.append(("Total", next(totals), next(totals)))
        return Comparison(
            hold,
            other,
            rows,
            is_same_file=other is not None and other.is_same_file(case),
            is_other_the_copy=theirs.get("duplicate_of") == case.row["document_id"] and not case.row["duplicate_of"],
        )

    def _as_document(self, posted: TableRow | None) -> TableRow:
        if posted is None:
            return {}
        gross = posted["gross_amount"]
        minor = None if gross is None else to_minor(gross, posted["currency"])
        listed = self._case.snapshot.rows(SUPPLIERS, supplier_id=posted["supplier_id"])
        return posted | {"supplier_name": listed[0]["name"] if listed else posted["supplier_id"], "gross_minor": minor}


def _set_aside_title(item: SetAside) -> str:
    if item.first_page <= 0:
        return f"Attachment {-item.first_page}" if item.first_page else "Attachment"
    if item.first_page == item.last_page:
        return f"Page {item.first_page}"
    return f"Pages {item.first_page} to {item.last_page}"
