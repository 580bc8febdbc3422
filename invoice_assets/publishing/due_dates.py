"""The due date of an invoice that states none."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from invoice_assets.model.company import Company
from invoice_assets.model.input_tables import SUPPLIERS
from invoice_assets.model.published_tables import DERIVED_DUE_DATES, INVOICE_DETAILS, INVOICE_KEY, INVOICES
from invoice_assets.model.schema import DATE, TEXT, Table, joined, with_columns
from invoice_assets.publishing.generations import Generation
from invoice_assets.values.terms import due_by

Read = Callable[[Table, list[str]], pa.Table]


def write_due_dates(company: Company, generation: Generation) -> None:
    """Of real invoices, so that a quote is never due."""
    rows = generation.read(INVOICES, [*INVOICE_KEY, "supplier_id", "invoice_date", "due_date", "gross_minor"])
    rows = with_due_dates(
        rows.filter(rows["due_date"].is_null()), generation.read, company.settings().export.payment_terms
    )
    rows = rows.filter(rows["due_date"].is_valid()).rename_columns({"due_date": "derived_due_date"})
    pq.write_table(DERIVED_DUE_DATES.conformed(rows), generation.path / f"{DERIVED_DUE_DATES.name}.parquet")


def with_published_due_dates(rows: pa.Table, generation: Generation) -> pa.Table:
    """With `due_date` filled in, and the `terms` that gave it."""
    derived = generation.read(DERIVED_DUE_DATES)
    derived = derived.take(pc.index_in(joined(rows, INVOICE_KEY), joined(derived, INVOICE_KEY).combine_chunks()))
    filled = with_columns(rows, due_date=pc.coalesce(rows["due_date"], derived["derived_due_date"]))
    return filled.append_column("terms", derived["terms"])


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
