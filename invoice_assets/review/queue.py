"""The list of invoices: tabs, filters, search, order and paging."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.model.holds import CLEARED_CODES, HOLD_CODES, STATUSES
from invoice_assets.model.published_tables import HOLDS
from invoice_assets.model.schema import TableRow
from invoice_assets.publishing.aggregates import among, counts
from invoice_assets.review.search import matching
from invoice_assets.review.snapshot import CHECKING, Snapshot

PAGE_SIZE = 50
TABS = {
    "held": (*HOLD_CODES, CHECKING),
    "cleared": CLEARED_CODES,
    "exported": ("exported",),
    "rejected": ("rejected",),
    "all": (*STATUSES, CHECKING),
}
ORDERS = {
    "due": ("Soonest due", [("due_date", "ascending"), ("supplier_name", "ascending")]),
    "amount": ("Largest, by currency", [("currency", "ascending"), ("gross_minor", "descending")]),
    "oldest": ("Longest waiting", [("arrival", "ascending"), ("invoice_date", "ascending")]),
    "newest": ("Latest arrival", [("arrival", "descending"), ("invoice_date", "descending")]),
    "supplier": ("Supplier", [("supplier_name", "ascending"), ("invoice_date", "ascending")]),
}


@dataclass(frozen=True)
class QueueFilter:
    tab: str = "held"
    cause: str = ""
    search: str = ""
    order: str = "due"

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> "QueueFilter":
        known = {"tab": TABS, "cause": HOLD_CODES, "order": ORDERS}
        chosen = {name: query[name] for name, values in known.items() if query.get(name) in values}
        return cls(**chosen, search=query.get("search", "").strip())

    def query(self, **changes: Any) -> dict[str, Any]:
        """What an address needs to carry, defaults left out."""
        defaults = asdict(QueueFilter())
        return {name: value for name, value in (asdict(self) | changes).items() if value != defaults.get(name)}


@dataclass(frozen=True)
class Neighbours:
    previous: TableRow | None
    next: TableRow | None
    position: int | None
    """From 1; None if the invoice has left the list."""
    count: int


class Queue:
    def __init__(self, snapshot: Snapshot, chosen: QueueFilter) -> None:
        self._snapshot = snapshot
        self.filter = chosen

    @property
    def tab_counts(self) -> dict[str, int]:
        found = counts(self._searched["status"])
        return {tab: sum(found.get(code, 0) for code in codes) for tab, codes in TABS.items()}

    @property
    def cause_counts(self) -> dict[str, int]:
        held = among(self._searched, "status", TABS["held"])
        found = counts(among(self._snapshot.open_holds, "key", held["key"])["hold"])
        return {code: found.get(code, 0) for code in HOLD_CODES if code in found or code == self.filter.cause}

    @property
    def lacks_orders(self) -> bool:
        return self._snapshot.lacks_orders

    @property
    def count(self) -> int:
        return len(self.rows)

    def page(self, number: int) -> list[TableRow]:
        """Each row has its open `holds`, the first cause first."""
        shown = self.rows.take(self._order_of(self.rows).slice((number - 1) * PAGE_SIZE, PAGE_SIZE))
        holds = among(self._snapshot.table(HOLDS), "document_id", shown["document_id"])
        holds = holds.filter(holds["is_open"]).select(["document_id", "part", "hold", "detail"])
        rows = {(row["document_id"], row["part"]): row | {"holds": []} for row in shown.to_pylist()}
        for hold in sorted(holds.to_pylist(), key=lambda hold: HOLD_CODES.index(hold["hold"])):
            if row := rows.get((hold["document_id"], hold["part"])):
                row["holds"].append(hold)
        return list(rows.values())

    def neighbours(self, document_id: str, part: int) -> Neighbours:
        """An invoice that has left the list keeps its place in it, so that work goes on from there."""

        def is_own(rows: pa.Table) -> pa.ChunkedArray:
            return pc.and_(pc.equal(rows["document_id"], document_id), pc.equal(rows["part"], part))

        others = self.rows.filter(pc.invert(is_own(self.rows)))
        rows = pa.concat_tables([others, self._documents.filter(is_own(self._documents))])
        order = self._order_of(rows)
        index = pc.index(order, len(others)).as_py()

        def at(position: int) -> TableRow | None:
            return rows.slice(order[position].as_py(), 1).to_pylist()[0] if 0 <= position < len(rows) else None

        return Neighbours(at(index - 1), at(index + 1), index + 1 if len(others) < self.count else None, self.count)

    @cached_property
    def _documents(self) -> pa.Table:
        return self._snapshot.latest_documents()

    @cached_property
    def _searched(self) -> pa.Table:
        return matching(self._documents, self.filter.search)

    @cached_property
    def rows(self) -> pa.Table:
        rows = among(self._searched, "status", TABS[self.filter.tab])
        if self.filter.cause:
            rows = among(rows, "key", among(self._snapshot.open_holds, "hold", [self.filter.cause])["key"])
        return rows

    def _order_of(self, rows: pa.Table) -> pa.Array:
        _, keys = ORDERS[self.filter.order]
        return pc.sort_indices(rows, [*keys, ("document_id", "ascending"), ("part", "ascending")])
