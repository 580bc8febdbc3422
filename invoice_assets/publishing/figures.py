"""What counts towards each figure. The report, the workbook and questions all go by these."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.model.holds import CLEARED_CODES, HOLD_CODES
from invoice_assets.model.input_tables import SUPPLIERS
from invoice_assets.model.published_tables import INVOICE_KEY, INVOICES, PO_BALANCES, RECONCILIATION
from invoice_assets.model.schema import Table, with_columns
from invoice_assets.publishing.aggregates import among
from invoice_assets.publishing.generations import Generation
from invoice_assets.values.names import name_key
from invoice_assets.values.tax_ids import tax_key

# An invoice is owed until it is exported, as only the ERP knows what is paid after that.
OWED_STATUSES = (*CLEARED_CODES, *HOLD_CODES)
NOT_OWED_HOLDS = ("already_paid", "wrong_buyer")
DUE_SOON_DAYS = 7
# A duplicate is a copy, or has one of these holds, and has not been let through.
REPEAT_HOLDS = ("already_posted", "possible_duplicate")
CAUGHT_STATUSES = (*HOLD_CODES, "rejected")
# With no decision on it, a document in one of these is untouched.
PASSED_STATUSES = (*CLEARED_CODES, "exported")


def owed(invoices: pa.Table, open_holds: pa.Table) -> pa.Table:
    """With the column `owed_minor`."""
    excused = among(open_holds, "hold", NOT_OWED_HOLDS).select(INVOICE_KEY)
    rows = among(invoices, "status", OWED_STATUSES).join(excused, list(INVOICE_KEY), join_type="left anti")
    return rows.append_column("owed_minor", pc.coalesce(rows["payable_minor"], rows["gross_minor"]))


def duplicates(documents: pa.Table, holds: pa.Table) -> pa.Table:
    """With the columns `hold_min` and `other_document_id_min`, which are null for a mere copy."""
    repeats = among(holds, "hold", REPEAT_HOLDS).group_by(INVOICE_KEY, use_threads=False)
    repeats = repeats.aggregate([("hold", "min"), ("other_document_id", "min")])
    caught = among(documents, "status", CAUGHT_STATUSES).join(repeats, list(INVOICE_KEY))
    return caught.filter(pc.field("duplicate_of").is_valid() | pc.field("hold_min").is_valid())


def untouched(documents: pa.Table) -> pa.Table:
    return among(documents, "status", PASSED_STATUSES).filter(~pc.field("is_touched"))


def supplier_spellings(generation: Generation) -> dict[str, list[str]]:
    """Each supplier's name, with the ways in which the tables spell it.

    Names are one supplier's if they share an ID, or if nothing tells apart names that differ only in form.
    """
    named = ["supplier_name"]
    keys = {name: "" for table in (RECONCILIATION, PO_BALANCES) for (name,) in _distinct(generation, table, named)}
    keys |= dict(_distinct(generation, SUPPLIERS, ["name", "supplier_id"]))
    for name, supplier_id, tax_id in _distinct(generation, INVOICES, [*named, "supplier_id", "supplier_tax_id"]):
        keys[name] = supplier_id or keys.get(name) or tax_key(tax_id) or ""
    keys = {name: key for name, key in keys.items() if name}
    # Comparing forms is slow, and is needless where every name has an ID.
    cores = {} if all(keys.values()) else {name: name_key(name) or name for name in keys}
    keys_by_core = defaultdict(set)
    for name, core in cores.items():
        keys_by_core[core].update([keys[name]] if keys[name] else [])
    groups = defaultdict(list)
    for name, key in keys.items():
        known = keys_by_core[cores.get(name, "")]
        groups[key or (min(known) if len(known) == 1 else f"named {cores[name]}")].append(name)
    return {min(names, key=lambda name: (name.isupper(), -len(name), name)): sorted(names) for names in groups.values()}


def with_one_spelling(rows: pa.Table, spellings: dict[str, list[str]]) -> pa.Table:
    others = {other: name for name, each in spellings.items() for other in each if other != name}
    places = pc.index_in(rows["supplier_name"], pa.array(others, pa.string()))
    names = pc.coalesce(pa.array(others.values(), pa.string()).take(places), rows["supplier_name"])
    return with_columns(rows, supplier_name=names)


def _distinct(generation: Generation, table: Table, columns: Sequence[str]) -> list[Any]:
    distinct = generation.read(table, columns).group_by(columns, use_threads=False).aggregate([])
    return list(zip(*(distinct[column].to_pylist() for column in columns), strict=True))
