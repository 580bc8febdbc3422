"""Each thing that a person can decide: what is stored of it, and how it is told."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import groupby
from typing import ClassVar

from pydantic import BaseModel

from invoice_assets.model.changes import Corrections, LineEdit
from invoice_assets.model.holds import STATUSES


class HoldAtStake(BaseModel, defer_build=True):
    """A posted or duplicate hold, on the invoice or its twin, that a change to the invoice may lift."""

    document_id: str
    part: int
    hold: str
    other_key: str | None
    detail: str


class Action(BaseModel, defer_build=True):
    """The log stores its `name`, and its fields as JSON."""

    name: ClassVar[str]
    holds_at_stake: list[HoldAtStake] = []

    @property
    def teaches(self) -> bool:
        """Whether it may bear on the supplier's other invoices."""
        return isinstance(self, Correct | Pair | Exempt)

    @property
    def in_words(self) -> str:
        at_stake = _labels(hold.hold for hold in self.holds_at_stake)
        return f"{self} (in spite of: {at_stake})" if at_stake else str(self)


class Correct(Action):
    name = "correct"
    corrections: Corrections
    line_edits: list[LineEdit] = []
    replaced: Corrections = Corrections()
    """The values that were shown in their place."""

    def __str__(self) -> str:
        lines = [] if self.corrections.lines is None else list(map(str, self.line_edits)) or ["the lines"]
        if self.corrections.given == self.replaced.given:
            return f"Confirmed {'; '.join(self.corrections.in_words(self.replaced))}"
        return f"Corrected {'; '.join([*self.corrections.in_words(self.replaced), *lines])}"


class ChooseOrders(Correct):
    name = "order"

    def __str__(self) -> str:
        return f"Chose order {', '.join(self.corrections.po_ids)}{_in_place_of(', '.join(self.replaced.po_ids))}"


class ChooseSupplier(Action):
    name = "supplier"
    supplier_id: str
    supplier_name: str | None = None
    supplier_tax_id: str | None = None
    """Format 1 has no name and tax ID."""
    alias: str | None = None
    replaced_id: str | None = None

    @property
    def teaches(self) -> bool:
        return bool(self.alias)

    def __str__(self) -> str:
        taught = f", also for later invoices from “{self.alias}”" if self.alias else ""
        name = f" ({self.supplier_name})" if self.supplier_name else ""
        return f"Chose supplier {self.supplier_id}{name}{_in_place_of(self.replaced_id)}{taught}"


class Release(Action):
    name = "release"
    values_digest: str
    hold_digests: list[str]
    holds: list[str]
    confirmed: Corrections = Corrections()
    """The values that were in doubt, which the person has vouched for."""

    @property
    def teaches(self) -> bool:
        return bool(self.confirmed.given)

    def __str__(self) -> str:
        return f"Released ({_labels(self.holds)})"


class Hold(Action):
    name = "hold"

    def __str__(self) -> str:
        return "Put on hold"


class Pair(Action):
    """It keeps both items as they were described, as that is what later invoices are known by."""

    name = "pair"
    line: int
    item_code: str | None
    description: str | None
    unit: str | None
    po_id: str
    po_line: str
    order_item_code: str | None
    order_description: str | None
    factor: Decimal | None

    @property
    def lesson(self) -> str:
        billed, ordered = self.description or self.item_code, self.order_description or self.order_item_code
        return f"“{billed}” is {f'{float(self.factor):g} of ' if self.factor else ''}“{ordered}”"

    def __str__(self) -> str:
        return f"Paired line {self.line} with line {self.po_line} of {self.po_id}: {self.lesson}"


class Exempt(Action):
    name = "exempt"

    def __str__(self) -> str:
        return "Exempted the supplier from needing an order"


class Reject(Action):
    name = "reject"
    arrival: int

    def __str__(self) -> str:
        return "Rejected"


class MarkDistinct(Action):
    name = "not_duplicate"
    other_keys: list[str]
    of: list[str]

    def __str__(self) -> str:
        return f"Marked as not a duplicate of {', '.join(self.of)}"


class Withdraw(Action):
    name = "withdraw"

    def __str__(self) -> str:
        return "Withdrawn"


class CodedLine(BaseModel, defer_build=True):
    """A line as the ERP would get it, with the codes that were chosen for it."""

    line: int
    description: str | None
    namesakes_before: int
    """With the description, this finds the line again after others are added or removed."""
    tax_rate_pct: Decimal | None
    leads: list[str]
    """The codes in which it stands for its supplier, as the largest line of the invoice or of its rate."""
    account_code: str | None = None
    tax_code: str | None = None

    def __str__(self) -> str:
        codes = {"account": self.account_code, "tax code": self.tax_code}
        return " and ".join(f"{name} {code}" for name, code in codes.items() if code)


class ChooseCodes(Action):
    name = "code"
    lines: list[CodedLine]
    supplier_keys: list[str]
    """Whose later invoices are to follow it. Empty where it is for this invoice only."""

    @property
    def teaches(self) -> bool:
        return bool(self.supplier_keys)

    def __str__(self) -> str:
        groups = ((codes, [str(line.line) for line in lines]) for codes, lines in groupby(self.lines, str))
        told = (f"line{'s' * (len(numbers) > 1)} {', '.join(numbers)} to {codes}" for codes, numbers in groups)
        return f"Coded {'; '.join(told)}{'' if self.supplier_keys else ', on this invoice only'}"


class Recall(Action):
    name = "recall"
    batch: int

    def __str__(self) -> str:
        return f"Recalled from batch {self.batch}"


class Undo(Action):
    name = "undo"
    number: int

    def __str__(self) -> str:
        return f"Undid decision {self.number}"


class Forget(Action):
    """Unlike an undo, it leaves the decision in force for its own invoice, which may be exported by now."""

    name = "forget"
    number: int

    def __str__(self) -> str:
        return f"Forgot what decision {self.number} taught"


KINDS: list[type[Action]] = [*Action.__subclasses__(), ChooseOrders]
ACTIONS = {kind.name: kind for kind in KINDS}


def _in_place_of(replaced: str | None) -> str:
    return f" in place of {replaced}" if replaced else ""


def _labels(codes: Iterable[str]) -> str:
    return "; ".join(STATUSES[code].label.lower() for code in dict.fromkeys(codes))
