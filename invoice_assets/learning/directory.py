"""The suppliers that the company knows, by name, tax ID and account. Matching has the last word on who sent a bill."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from invoice_assets.model.schema import TableRow
from invoice_assets.storage.files import digest_of
from invoice_assets.values.accounts import compact
from invoice_assets.values.names import is_same_entity, name_key
from invoice_assets.values.tax_ids import tax_key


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
    def __init__(self, listed: Iterable[TableRow]) -> None:
        self.by_id: dict[str, Supplier] = {}
        self.by_name: dict[str, list[Supplier]] = defaultdict(list)
        self.by_tax: dict[str, list[Supplier]] = defaultdict(list)
        self.by_account: dict[str, list[Supplier]] = defaultdict(list)
        for row in listed:
            supplier = self.by_id[row["supplier_id"]] = Supplier(
                row["name"], row["tax_id"], row["supplier_id"], row["currency"]
            )
            self._enter(supplier, row["aliases"] or (), row["ibans"] or ())

    def find(self, name: str | None, tax_id: str | None) -> Supplier | None:
        by_tax = self.by_tax.get(tax_key(tax_id) or "", [])
        named = [each for each in self.by_name.get(name_key(name or ""), ()) if not each.contradicts(tax_id)]
        if by_tax:
            return next((each for each in by_tax if each in named), None if named else by_tax[0])
        if len(named) > 1:
            named = [each for each in named if is_same_entity(each.name or "", name or "")]
        return named[0] if len(named) == 1 else None

    def given(self, supplier_id: str | None, name: str | None = None, tax_id: str | None = None) -> Supplier | None:
        """As a table gives it. The name and tax ID of a row's day outrank its ID, which may be another's by now."""
        if name or tax_id:
            return self.find(name, tax_id) or self._enter(Supplier(name, tax_id))
        return self.by_id.get(supplier_id or "") or self.find(supplier_id, None)

    def digest(self, *, only_listed: bool) -> str | None:
        """None where there are no such suppliers."""
        entries = (
            (key, supplier)
            for index in (self.by_name, self.by_tax, self.by_account)
            for key, suppliers in index.items()
            for supplier in suppliers
            if supplier.supplier_id or not only_listed
        )
        return digest_of(known) if (known := sorted(map(str, entries))) else None

    def _enter(self, supplier: Supplier, aliases: Sequence[str] = (), accounts: Sequence[str] = ()) -> Supplier:
        names = {name_key(name) for name in (supplier.name, *aliases) if name}
        indexed = (
            (self.by_name, names),
            (self.by_tax, [tax_key(supplier.tax_id)]),
            (self.by_account, map(compact, accounts)),
        )
        for index, keys in indexed:
            for key in filter(None, keys):
                index[key].append(supplier)
        return supplier
