"""An amount with what its caption says it is: a total, a tax, a charge, a payment."""

from dataclasses import dataclass
from decimal import Decimal

from invoice_assets.extraction.layout import Number


@dataclass(eq=False)
class Figure:
    number: Number
    roles: frozenset[str]
    """Empty where the caption is unknown, and several where it may mean either."""
    caption: str
    row_roles: frozenset[str]
    """Those that the words to its left give it, before any heading above is heeded."""
    is_prose: bool = False
    """It stands in a sentence, so it counts only where arithmetic calls for it."""
    is_included: bool = False
    """The caption says that this tax is already in the prices."""
    rate: Decimal | None = None
    base: Decimal | None = None

    @property
    def value(self) -> Decimal:
        return self.number.value

    @property
    def row(self) -> int:
        return self.number.cell.row

    @property
    def text(self) -> str:
        return f"{self.caption} {self.number.text}".strip()
