"""Who a supplier is, by the rules that matching applies in SQL. It has the last word, and also allows for slips."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from invoice_assets.model.schema import TableRow
from invoice_assets.storage.files import digest_of
from invoice_assets.values.accounts import compact
from invoice_assets.values.names import is_same_entity, name_key
from invoice_assets.values.tax_ids import tax_key
from invoice_assets.values.text import LOOKALIKES

GIVEN = ("supplier_id", "supplier_name", "supplier_tax_id")


@dataclass(frozen=True)
class Supplier:
    name: str | None
    tax_id: str | None
    supplier_id: str | None = None
    """None for one that is not in the list."""
    currency: str | None = None

    def contradicts(self, tax_id: str | None) -> bool:
        """IDs of different lengths are of different kinds."""
        ours, theirs = tax_key(self.tax_id) or "", tax_key(tax_id) or ""
        return ours != theirs and len(ours) == len(theirs)


class Directory:
    def __init__(self, listed: Iterable[TableRow], learnt_aliases: Iterable[TableRow] = ()) -> None:
        self.by_id: dict[str, Supplier] = {}
        self.by_name: dict[str, list[Supplier]] = defaultdict(list)
        self.by_tax: dict[str, list[Supplier]] = defaultdict(list)
        self.by_account: dict[str, list[Supplier]] = defaultdict(list)
        self._entries: list[str] = []
        learnt = defaultdict(list)
        for row in learnt_aliases:
            learnt[row["supplier_id"]].append(row["alias"])
        for row in listed:
            supplier_id = row["supplier_id"]
            supplier = self.by_id[supplier_id] = Supplier(row["name"], row["tax_id"], supplier_id, row["currency"])
            self._enter(supplier, [*(row["aliases"] or ()), *learnt[supplier_id]], row["ibans"] or ())
        self.listed_digest = self.digest()

    def find(self, name: str | None, tax_id: str | None) -> Supplier | None:
        """As a page gives it."""
        by_tax = self.by_tax.get(tax_key(tax_id) or "", [])
        named = [each for each in self.by_name.get(folded_name(name or ""), ()) if not each.contradicts(tax_id)]
        if by_tax:
            return next((each for each in by_tax if each in named), None if named else by_tax[0])
        if len(named) > 1:
            named = [each for each in named if is_same_entity(each.name or "", name or "")]
        return named[0] if len(named) == 1 else None

    def given(self, supplier_id: str | None, name: str | None = None, tax_id: str | None = None) -> Supplier | None:
        """As a table gives it. The name and tax ID of a row's day outrank its ID, which may be another's by now."""
        if name or tax_id:
            return self.find(name, tax_id)
        return self.by_id.get(supplier_id or "") or self.find(supplier_id, None)

    def admit(self, supplier_id: str | None, name: str | None, tax_id: str | None) -> Supplier | None:
        """One that is not in the list is known from then on."""
        known = self.given(supplier_id, name, tax_id)
        return self._enter(Supplier(name, tax_id)) if known is None and (name or tax_id) else known

    def digest(self) -> str | None:
        """Of all who are known so far; None where nobody is."""
        return digest_of(sorted(self._entries)) if self._entries else None

    def _enter(self, supplier: Supplier, aliases: Sequence[str] = (), accounts: Sequence[str] = ()) -> Supplier:
        names = {folded_name(name) for name in (supplier.name, *aliases) if name}
        indexed = (
            (self.by_name, names),
            (self.by_tax, [tax_key(supplier.tax_id)]),
            (self.by_account, map(compact, accounts)),
        )
        for index, keys in indexed:
            for key in filter(None, keys):
                index[key].append(supplier)
        self._entries.append(f"{supplier} {aliases} {accounts}")
        return supplier


@lru_cache(maxsize=20_000)
def folded_name(name: str) -> str:
    """With one letter for those that OCR confuses. Mueller is Müller."""
    return re.sub("([aou])e", r"\1", name_key(re.sub("(?i)^the ", "", name))).translate(LOOKALIKES)
