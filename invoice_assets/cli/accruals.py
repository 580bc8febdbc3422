"""`invoice-assets accruals`."""

from datetime import date, datetime

import click

from invoice_assets.model.company import Company


@click.command()
@click.argument("folder")
@click.option("--as-of", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Default: the last month's end.")
def accruals(folder: str, as_of: datetime | None) -> None:
    """Print goods received and not invoiced at the end of a day, as CSV for the month-end journal."""
    from invoice_assets.publishing.accruals import accruals_sheet, last_month_end
    from invoice_assets.publishing.freshness import stale_inputs
    from invoice_assets.publishing.generations import current_generation
    from invoice_assets.publishing.sheets import csv_bytes

    company = Company.open(folder)
    generation = current_generation(company)
    if changed := stale_inputs(company, generation):
        click.echo(f"Warning: this is from the last report. Changed since: {', '.join(changed)}.", err=True)
    day = as_of.date() if as_of else last_month_end(date.today())
    click.echo(csv_bytes(accruals_sheet(generation.read, day)), nl=False)
