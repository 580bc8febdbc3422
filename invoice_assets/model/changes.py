"""What a person can change on an invoice and its lines. A field that is left out stays; a null empties it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from invoice_assets.model.invoice import DocumentType, InvoiceLine, PaymentMethod
from invoice_assets.model.wording import plain_number


class Changes(BaseModel, frozen=True, extra="forbid", defer_build=True):
    @classmethod
    def labels(cls) -> dict[str, str]:
        """Of the fields that a person types, by name."""
        return {name: field.title for name, field in cls.model_fields.items() if field.title}

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self if name in self.model_fields_set}

    def in_words(self, replaced: Self) -> list[str]:
        """Earlier versions did not record what was replaced."""

        def told(name: str) -> str:
            old, new = replaced._text(name), self._text(name)
            if name not in replaced.given:
                return f"to {new}"
            return f"as read, {new}" if getattr(replaced, name) == getattr(self, name) else f"from {old} to {new}"

        return [f"{label.lower()} {told(name)}" for name, label in self.labels().items() if name in self.given]

    @classmethod
    def of(cls, item: object, names: Iterable[str]) -> Self:
        """The values that an invoice or a line has now."""
        return cls(**{name: getattr(item, name) for name in names})

    def followed_by(self, later: Iterable[Self]) -> Self:
        return self.model_copy(update={name: value for changes in later for name, value in changes.given.items()})

    def without(self, said: Self) -> Self:
        """A value that was stored twice would outlast the undoing of either."""
        return type(self)(
            **{name: value for name, value in self.given.items() if (name, value) not in said.given.items()}
        )

    def _text(self, name: str) -> str:
        value = getattr(self, name)
        if name == "quantity" and value is not None:
            return f"{plain_number(value):f}"
        text = ", ".join(value) if name == "po_ids" else value
        return "nothing" if text in (None, "") else str(text)


class Corrections(Changes, frozen=True):
    supplier_name: str | None = Field(default=None, title="Printed name")
    supplier_tax_id: str | None = Field(default=None, title="Tax ID")
    document_type: DocumentType | None = Field(default=None, title="Type")
    invoice_id: str | None = Field(default=None, title="Number")
    cited_invoice_id: str | None = Field(default=None, title="Cites invoice")
    invoice_date: date | None = Field(default=None, title="Date")
    due_date: date | None = Field(default=None, title="Due")
    po_ids: tuple[str, ...] = Field(default=(), title="Orders")
    payment_method: PaymentMethod | None = Field(default=None, title="Paid by")
    currency: str | None = Field(default=None, title="Currency")
    subtotal: Decimal | None = Field(default=None, title="Subtotal")
    shipping: Decimal | None = Field(default=None, title="Shipping")
    fees: Decimal | None = Field(default=None, title="Fees")
    discount: Decimal | None = Field(default=None, title="Discount")
    tax: Decimal | None = Field(default=None, title="Tax")
    withholding: Decimal | None = Field(default=None, title="Withheld")
    rounding: Decimal | None = Field(default=None, title="Rounding")
    gross: Decimal | None = Field(default=None, title="Total")
    final_rounding: Decimal | None = Field(default=None, title="Final rounding")
    deductions: Decimal | None = Field(default=None, title="Deductions")
    prepaid: Decimal | None = Field(default=None, title="Prepaid")
    lines: tuple[InvoiceLine, ...] | None = None
    """All of them. In a decision, those that were shown before the first edit: a later reader may find other lines,
    and an edit must never land on one of those."""


class LineChanges(Changes, frozen=True):
    item_code: str | None = Field(default=None, title="Item")
    description: str | None = Field(default=None, title="Description")
    quantity: Decimal | None = Field(default=None, title="Quantity")
    unit_price: Decimal | None = Field(default=None, title="Price")
    amount: Decimal | None = Field(default=None, title="Amount")
    net_amount: Decimal | None = Field(default=None, title="Net")
    po_id: str | None = Field(default=None, title="Order")

    def applied_to(self, line: InvoiceLine | None) -> InvoiceLine:
        return replace(line or InvoiceLine(), **self.given)


class LineEdit(BaseModel, frozen=True, defer_build=True):
    """Kept by line and field, so that each can be undone alone."""

    change: Literal["add", "edit", "remove"]
    id: int
    """The line's place among the stored lines. An added one gets a number that no line has had."""
    position: int
    """Its place when it was edited, as the person saw it."""
    values: LineChanges
    replaced: LineChanges = Field(default_factory=LineChanges)
    """All of the line as it was shown."""

    def __str__(self) -> str:
        outcome = {"add": ["added"], "edit": [], "remove": ["removed"]}[self.change]
        item = self.replaced.description or self.replaced.item_code
        line = f"line {self.position} (“{item}”)" if item else f"line {self.position}"
        return f"{line}: {', '.join([*outcome, *self.values.in_words(self.replaced)])}"


def edited_lines(lines: Sequence[InvoiceLine], edits: Iterable[LineEdit]) -> dict[int, InvoiceLine]:
    """By ID. Where adding a line is undone, the edits of that line go with it."""
    by_id = dict(enumerate(lines, 1))
    for edit in edits:
        if edit.change == "remove":
            by_id.pop(edit.id, None)
        elif edit.change == "add" or edit.id in by_id:
            by_id[edit.id] = edit.values.applied_to(by_id.get(edit.id))
    return by_id
