"""`invoice-assets export`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from invoice_assets.cli.decide import run_checks_again, run_option
from invoice_assets.cli.review import by_option
from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.wording import counted, printable, shown

if TYPE_CHECKING:
    from invoice_assets.publishing.export.formats import LeftBehind
    from invoice_assets.publishing.export.layout import Format


@click.command()
@click.argument("folder")
@click.option(
    "--format",
    type=click.Choice(["csv", "xero", "quickbooks", "ubl"]),
    help="Also write the files that this importer takes. Default: csv, or with --again the batch's own.",
)
@click.option("--to", "target", type=click.Path(file_okay=False, path_type=Path), help="Also write the files here.")
@click.option("--again", type=int, metavar="BATCH", help="Write an earlier batch's files again.")
@click.option("--void", type=int, metavar="BATCH", help="Void a batch that the ERP refused, which frees its invoices.")
@click.option("--reason", default="", help="Why the batch is void.")
@click.option("--list", "is_listing", is_flag=True, help="List the batches.")
@by_option
@run_option
def export(
    folder: str,
    format: "Format | None",
    target: Path | None,
    again: int | None,
    void: int | None,
    reason: str,
    is_listing: bool,
    made_by: str,
    no_run: bool,
) -> None:
    """Write the cleared invoices that are in no batch yet as a numbered batch for the ERP.

    Prints the paths of its files: the invoices and their lines as CSV, and both as XLSX, and those of --format.
    An invoice that the format cannot take stays behind for a later batch, and the reason is printed.
    """
    if (again is not None) + (void is not None) + is_listing > 1:
        raise UserError("Give only one of --again, --void and --list.")
    if reason and void is None:
        raise UserError("--reason goes with --void.")
    if format and (is_listing or void is not None):
        raise UserError("--format does not go with --void or --list.")
    company = Company.open(folder)
    if is_listing:
        _list_batches(company)
        return
    if again is not None:
        _write_again(company, again, target, format)
        return
    if void is not None:
        from invoice_assets.publishing.export import void_batch

        void_batch(company, void, made_by=made_by, reason=reason)
        click.echo(
            f"Batch {void} is void. Delete any copies of its files: its invoices can be exported again.", err=True
        )
    elif not _export(company, made_by, target, format or "csv"):
        return
    if not no_run:
        run_checks_again(company)


def _export(company: Company, made_by: str, target: Path | None, format: "Format") -> bool:
    from invoice_assets.publishing.export import export_cleared
    from invoice_assets.publishing.export.formats import layout_of

    left: list[LeftBehind] = []
    written = export_cleared(company, made_by, target, format=format, tell=left.append)
    for batch, paths in written:
        count = counted(batch.invoice_count, "invoice")
        click.echo(f"Batch {batch.number}: {count}. {layout_of(batch).advice}".rstrip(), err=True)
        click.echo("\n".join(map(str, paths)))
    if not written:
        click.echo(f"Nothing to export{'.' if left else ': no cleared invoice is outside a batch.'}", err=True)
    _tell(left, "Left behind, still cleared and in no batch")
    return bool(written)


def _write_again(company: Company, number: int, target: Path | None, format: "Format | None") -> None:
    from invoice_assets.publishing.export.batches import batch_layout, write_batch
    from invoice_assets.records.batches import live_batch

    left: list[LeftBehind] = []
    click.echo("\n".join(map(str, write_batch(company, number, target, format, left.append))))
    if advice := batch_layout(company, live_batch(company, number), format).advice:
        click.echo(advice, err=True)
    _tell(left, f"Exported, but missing from the {format} files until recalled and exported anew")


def _tell(left: "list[LeftBehind]", heading: str) -> None:
    if left:
        lines = [f"{heading}: {counted(len(left), 'invoice')}.", *(f"  {printable(str(each))}" for each in left)]
        click.echo("\n".join(lines), err=True)


def _list_batches(company: Company) -> None:
    from invoice_assets.publishing.export.formats import layout_of
    from invoice_assets.records.batches import list_batches

    batches = list_batches(company)
    for batch in batches:
        line = f"{batch.number}  {shown(batch.made_at)}  {batch.made_by}  {counted(batch.invoice_count, 'invoice')}"
        line += f"  {format}" if (format := layout_of(batch).format) != "csv" else ""
        line += f"  {batch.recalled_count} recalled" if batch.recalled_count else ""
        if batch.voided_at:
            line += f"  voided {shown(batch.voided_at)} by {batch.voided_by}: {batch.void_reason}"
        elif not batch.is_written:
            line += "  its files are not written yet; the next export writes them"
        click.echo(line)
    if not batches:
        click.echo("No batch has been exported.", err=True)
