"""The due date of an invoice that states none."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.model.input_tables import SUPPLIERS
from invoice_assets.model.published_tables import INVOICE_DETAILS, INVOICE_KEY
from invoice_assets.model.schema import DATE, TEXT, Table, joined, with_columns
from invoice_assets.values.terms import due_by

Read = Callable[[Table, list[str]], pa.Table]


def with_due_dates(documents: pa.Table, read: Read, company_terms: str | None) -> pa.Table:
    """Rows of `reconciliation`, with `due_date` filled in, its `due_date_source` and the `terms` that gave it.

    The first terms that there are decide, even if they are not understood: the next would be someone else's.
    """

    def terms_of(table: Table, key: tuple[str, ...]) -> pa.ChunkedArray:
        rows = read(table, [*key, "payment_terms"])
        rows = rows.filter(pc.and_(rows["payment_terms"].is_valid(), rows[key[0]].is_valid()))
        return rows["payment_terms"].take(pc.index_in(joined(documents, key), joined(rows, key).combine_chunks()))

    printed, listed = terms_of(INVOICE_DETAILS, INVOICE_KEY), terms_of(SUPPLIERS, ("supplier_id",))
    is_wanted = pc.and_(documents["due_date"].is_null(), pc.greater_equal(documents["gross_minor"], 0))
    terms = pc.if_else(is_wanted, pc.coalesce(printed, listed, pa.scalar(company_terms, TEXT)), None)
    asked = pa.table({"terms": terms, "issued": documents["invoice_date"]})
    distinct = asked.drop_null().group_by(asked.column_names).aggregate([])
    days = pa.array([due_by(row["terms"], row["issued"]) for row in distinct.to_pylist()], DATE)
    keys, answered = (joined(rows, asked.column_names).combine_chunks() for rows in (asked, distinct))
    derived = days.take(pc.index_in(keys, answered))

    whose = pc.if_else(listed.is_valid(), "supplier_terms", "company_terms")
    source = pc.if_else(derived.is_valid(), pc.if_else(printed.is_valid(), "invoice_terms", whose), None)
    source = pc.if_else(documents["due_date"].is_valid(), "stated", source)
    filled = with_columns(documents, due_date=pc.coalesce(documents["due_date"], derived))
    return filled.append_column("due_date_source", source).append_column("terms", terms)
