"""What a generation holds, so far as it is needed to understand a question. Each part is read when first wanted."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import pyarrow.compute as pc

from invoice_assets.model.company import Company
from invoice_assets.model.input_tables import POSTED_INVOICES, SUPPLIERS
from invoice_assets.model.published_tables import (
    DERIVED_DUE_DATES,
    INVOICE_LINES,
    INVOICES,
    PO_BALANCES,
    RECONCILIATION,
)
from invoice_assets.model.schema import Table
from invoice_assets.publishing.aggregates import among
from invoice_assets.publishing.figures import supplier_spellings
from invoice_assets.publishing.generations import Generation
from invoice_assets.questions.names import NameIndex
from invoice_assets.questions.query import Choice, Subject
from invoice_assets.records.actions import Exempt
from invoice_assets.records.batches import list_batches
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import decisions_about, teaching
from invoice_assets.values.text import squeezed


@dataclass(frozen=True)
class Catalog:
    company: Company
    generation: Generation
    today: date

    @cached_property
    def currencies(self) -> list[str]:
        return sorted({*self._values(RECONCILIATION, "currency"), *self._values(PO_BALANCES, "currency")})

    @cached_property
    def days(self) -> dict[str, list[date]]:
        """The days that occur, by field."""
        stated = {field: self._values(RECONCILIATION, field) for field in ("invoice_date", "due_date", "arrived_on")}
        stated["due_date"] += self.derived_due_days
        return {field: sorted(days) for field, days in stated.items()}

    @cached_property
    def derived_due_days(self) -> list[date]:
        return self._values(DERIVED_DUE_DATES, "derived_due_date")

    @cached_property
    def exempt_suppliers(self) -> list[str]:
        """The IDs of those that a person has said need no order."""
        taught = teaching(decisions_about(self.company, Exempt))
        bindings = {each.binding for each in taught if isinstance(each.action, Exempt)}
        rows = self.generation.read(RECONCILIATION, [*Binding._fields, "supplier_id"])
        rows = among(rows, "document_id", [binding.document_id for binding in bindings])
        return sorted({row["supplier_id"] for row in rows.to_pylist() if Binding.of(row) in bindings} - {None})

    @cached_property
    def batch_days(self) -> dict[int, date]:
        return {batch.number: batch.made_at.astimezone().date() for batch in list_batches(self.company)}

    @cached_property
    def has_register(self) -> bool:
        return bool(self._values(POSTED_INVOICES, "currency"))

    @cached_property
    def has_orders(self) -> bool:
        return bool(self._values(PO_BALANCES, "po_id"))

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        return supplier_spellings(self.generation)

    @cached_property
    def suppliers(self) -> NameIndex:
        names = {spelling: name for name, spellings in self.spellings.items() for spelling in spellings}
        entries = list(names.items())
        for row in self.generation.read(SUPPLIERS, ["name", "aliases", "supplier_id"]).to_pylist():
            if name := names.get(row["name"]):
                codes = [] if row["supplier_id"].isdigit() else [row["supplier_id"]]
                entries += [(other, name) for other in (*(row["aliases"] or ()), *codes)]
        return NameIndex(entries)

    @cached_property
    def items(self) -> NameIndex:
        descriptions = {*self._values(INVOICE_LINES, "description"), *self._values(PO_BALANCES, "description")}
        return NameIndex((description, description) for description in sorted(descriptions))

    def invoice_ids(self, typed: str) -> list[str]:
        return self._identifiers(RECONCILIATION, "invoice_id", typed) or self._identifiers(
            POSTED_INVOICES, "invoice_id", typed
        )

    def document_ids(self, typed: str) -> list[str]:
        """A file is also known by the end of its name, with or without its type."""
        return self._matching(RECONCILIATION, "document_id", rf"(^|[^\pL\pN]){re.escape(typed)}(\.\w+)?$")

    def subject_of(self, named: Choice) -> Subject:
        """The first table that has them all."""
        column = f"{named.field}_id"
        if {*named.values} <= {*self._values(INVOICES, column)}:
            return "invoices"
        return "documents" if {*named.values} & {*self._values(RECONCILIATION, column)} else "register"

    def is_shared(self, named: Choice) -> bool:
        """Whether more than one supplier has used the number."""
        rows = self.generation.read(RECONCILIATION, ["invoice_id", "supplier_name"])
        return len(among(rows, "invoice_id", named.values)["supplier_name"].unique()) > 1

    def order_ids(self, typed: str) -> list[str]:
        return self._identifiers(PO_BALANCES, "po_id", typed) or self._identifiers(INVOICES, "po_id", typed)

    def item_codes(self, typed: str) -> list[str]:
        return self._identifiers(INVOICE_LINES, "item_code", typed)

    def _identifiers(self, table: Table, column: str, typed: str) -> list[str]:
        """Case and separators are ignored, and digits alone stand for the same digits after any letters."""
        wanted = squeezed(typed)
        prefix = r"(\pL*[^\pL\pN]*0*)" if wanted.isdigit() else ""
        pattern = rf"^[^\pL\pN]*{prefix}" + "".join(rf"{character}[^\pL\pN]*" for character in wanted) + "$"
        found = self._matching(table, column, pattern)
        return sorted([value for value in found if squeezed(value) == wanted] or found)

    def _matching(self, table: Table, column: str, pattern: str) -> list[str]:
        values = self.generation.read(table, [column])[column]
        return values.filter(pc.match_substring_regex(values, pattern, ignore_case=True)).unique().to_pylist()

    def _values(self, table: Table, column: str) -> list[Any]:
        return self.generation.read(table, [column])[column].unique().drop_null().to_pylist()
