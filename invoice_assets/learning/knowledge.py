"""What the company's tables and exports say of each supplier. Whole tables are only ever grouped, never looped over."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.learning.directory import GIVEN, Directory, Supplier
from invoice_assets.model.schema import TableRow

BILL = (*GIVEN, "invoice_id", "invoice_date", "currency")
EXPORTED = (*BILL, "document_id", "sha256", "first_page", "document_type", "due_date", "gross_minor", "learnt")
# Fewer bills than this show no habit.
FEWEST_BILLS = 3
Order = tuple[str, bool]
"""Its number, and whether it is closed."""


@dataclass
class History:
    bill_count: int = 0
    numbers: dict[str, str] = field(default_factory=dict)
    """The latest of each shape."""
    currencies: set[str] = field(default_factory=set)
    last_export: TableRow | None = None

    @property
    def is_telling(self) -> bool:
        return self.bill_count >= FEWEST_BILLS

    @property
    def currency(self) -> str | None:
        return min(self.currencies) if self.is_telling and len(self.currencies) == 1 else None


@dataclass
class Knowledge:
    directory: Directory
    orders: pa.Table
    exports: pa.Table
    posted: pa.Table
    _orders: dict[Supplier, tuple[Order, ...]] = field(default_factory=dict)

    def orders_of(self, supplier: Supplier | None) -> tuple[Order, ...]:
        if supplier and supplier not in self._orders:
            places = [place for listed in self._order_places.get(supplier, ()) for place in listed.as_py()]
            rows = self.orders.take(pa.array(places, pa.int64())).to_pydict()
            still_open = {po_id for po_id, closed in zip(rows["po_id"], rows["is_closed"], strict=True) if not closed}
            self._orders[supplier] = tuple((each, each not in still_open) for each in sorted({*rows["po_id"]} - {None}))
        return self._orders[supplier] if supplier else ()

    @cached_property
    def _order_places(self) -> dict[Supplier | None, list[pa.ListScalar]]:
        """Orders may give one supplier by its ID and by its names."""
        groups = _numbered(self.orders.select(["supplier_id"])).group_by("supplier_id").aggregate([("place", "list")])
        found = defaultdict(list)
        for supplier_id, places in zip(groups["supplier_id"].to_pylist(), groups["place_list"], strict=True):
            found[self.directory.given(supplier_id)].append(places)
        return found

    @cached_property
    def histories(self) -> dict[Supplier | None, History]:
        found: dict[Supplier | None, History] = defaultdict(History)
        invoices = self.exports.filter(pc.equal(self.exports["document_type"], "invoice"))
        bills = pa.concat_tables([invoices.select(BILL), self.posted.select(BILL)])
        bills = bills.append_column("shape", number_shapes(bills["invoice_id"]))
        for row, count in _latest(bills, [*GIVEN, "shape", "currency"]):
            history = found[self.directory.admit(*(row[name] for name in GIVEN))]
            history.bill_count += count
            history.numbers |= {row["shape"]: row["invoice_id"]} if row["shape"] else {}
            history.currencies |= {row["currency"]} - {None}
        for row, _ in _latest(invoices.filter(pc.greater(invoices["first_page"], 0)), GIVEN):
            found[self.directory.admit(*(row[name] for name in GIVEN))].last_export = row
        return {supplier: history for supplier, history in found.items() if supplier}


def number_shapes(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """INV-0042 has the shape INV9999."""
    return pc.replace_substring_regex(pc.replace_substring_regex(pc.utf8_upper(numbers), r"[^\pL\pN]", ""), r"\d", "9")


def _latest(rows: pa.Table, keys: Sequence[str]) -> list[tuple[TableRow, int]]:
    """Of each group, with its size."""
    rows = rows.sort_by([("invoice_date", "ascending"), ("invoice_id", "ascending")])
    groups = _numbered(rows).group_by(list(keys)).aggregate([("place", "max"), ([], "count_all")])
    groups = groups.sort_by("place_max")
    return list(zip(rows.take(groups["place_max"]).to_pylist(), groups["count_all"].to_pylist(), strict=True))


def _numbered(rows: pa.Table) -> pa.Table:
    return rows.append_column("place", pa.array(np.arange(len(rows))))
