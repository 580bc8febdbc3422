"""Which bills a format can take, and a batch's files in it."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.schema import TableRow
from invoice_assets.publishing.export import quickbooks, ubl, xero
from invoice_assets.publishing.export.layout import Files, Layout
from invoice_assets.publishing.export.plain_files import plain_files
from invoice_assets.records.batches import Batch, batch_invoices

OBSTACLES = {"xero": xero.obstacles, "quickbooks": quickbooks.obstacles, "ubl": ubl.obstacles}


class LeftBehind(NamedTuple):
    bill: TableRow
    reason: str

    def __str__(self) -> str:
        part = f", part {self.bill['part']}" if self.bill["part"] > 1 else ""
        return f"{self.bill['document_id']}{part}: {self.reason}"


Tell = Callable[[LeftBehind], object]


def taken(bills: Iterable[TableRow], layout: Layout, tell: Tell) -> Iterator[TableRow]:
    """`tell` hears of each of the others."""
    for bill in bills:
        if reasons := list(_obstacles(bill, layout)):
            tell(LeftBehind(bill, " ".join(f"{reason}." for reason in reasons)))
        else:
            yield bill


def layout_of(batch: Batch) -> Layout:
    return Layout.model_validate_json(batch.layout or "{}")


def batch_name(number: int) -> str:
    return f"batch-{number:04d}"


def file_stem(batch: Batch) -> str:
    """A recall changes the rows, and so the names: one name never stands for two contents."""
    return batch_name(batch.number) + (f"-r{batch.revision}" if batch.revision else "")


def batch_files(company: Company, batch: Batch, layout: Layout, tell: Tell = lambda left: None) -> Files:
    """The plain files first. All are from the frozen invoices, so the rows are the same whatever has changed since."""
    if not batch.invoice_count:
        raise UserError(f"Every invoice of batch {batch.number} was recalled.")
    stem, frozen = file_stem(batch), batch_invoices(company, batch.number).drop_columns("usage").to_pylist()
    files = plain_files(stem, frozen, has_codes=batch.layout is not None)
    if layout.format == "csv":
        return files
    if batch.layout is None:
        raise UserError(f"Batch {batch.number} was made by a version that kept too little for {layout.label}.")
    bills = list(taken(frozen, layout, tell))
    if layout.format == "ubl":
        return files | ubl.files(company, stem, bills, layout)
    return files | (xero.files if layout.format == "xero" else quickbooks.files)(stem, bills, layout)


def _obstacles(bill: TableRow, layout: Layout) -> Iterator[str]:
    if layout.format != "csv":
        essentials = {"supplier_name": "supplier's name", "invoice_date": "date", "currency": "currency"}
        yield from (f"It has no {words}: correct that" for name, words in essentials.items() if not bill[name])
        if bill["document_type"] == "credit_note" and bill["gross_minor"] > 0:
            yield "It is a credit note whose total is to be paid: correct its type"
        yield from OBSTACLES[layout.format](bill, layout)
