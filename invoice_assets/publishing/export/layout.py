"""What shapes a batch's files. It is frozen with the batch, so that they can be written again byte for byte."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from invoice_assets.model.company import Company
from invoice_assets.model.invoice import Buyer

Format = Literal["csv", "xero", "quickbooks", "ubl"]
FORMAT_LABELS: dict[Format, str] = {"csv": "CSV", "xero": "Xero", "quickbooks": "QuickBooks", "ubl": "UBL"}

Files = dict[str, Callable[[], bytes]]
"""What makes each file's bytes, by the file's name."""


def is_mostly_usd(invoices: pa.Table) -> bool:
    return bool((pc.mean(pc.equal(invoices["currency"], "USD")).as_py() or 0) > 0.5)


class Layout(BaseModel, frozen=True, defer_build=True):
    format: Format = "csv"
    is_us_edition: bool = False
    buyer: Buyer = Buyer()
    account_codes: dict[str, str] = {}
    no_tax_code: str | None = None

    @classmethod
    def of(cls, company: Company, format: Format, *, seems_us: bool) -> "Layout":
        export = (settings := company.settings()).export
        return cls(
            format=format,
            is_us_edition=seems_us if export.us_edition is None else export.us_edition,
            buyer=settings.company.buyer,
            account_codes=dict[str, str](export.account_codes.items()),
            no_tax_code=export.no_tax_code or export.tax_codes.get(Decimal(0)),
        )

    @property
    def label(self) -> str:
        return FORMAT_LABELS[self.format]

    @property
    def advice(self) -> str:
        """What the importer will ask."""
        dates = f"Dates are {'MM/DD/YYYY' if self.is_us_edition else 'DD/MM/YYYY'}"
        tax = "include tax" if self.format == "quickbooks" and self.is_us_edition else "are tax exclusive"
        return f"{dates}, and amounts {tax}." if self.format in ("xero", "quickbooks") else ""

    def day(self, day: date) -> str:
        return day.strftime("%m/%d/%Y" if self.is_us_edition else "%d/%m/%Y")
