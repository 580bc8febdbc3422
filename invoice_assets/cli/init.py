import shlex
from pathlib import Path

import click

from invoice_assets.intake.folders import create_company


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make an empty company folder, with an example of each table."""
    create_company(folder)
    click.echo(
        f"Made {folder}. Next:\n"
        f"  1. Put invoices in {folder / 'inbox'}.\n"
        f"  2. If you have them, put your ERP's exports in {folder}, named as the examples in {folder / 'templates'}.\n"
        f"  3. Give your company's name in {folder / 'settings.toml'}.\n"
        f"  4. invoice-assets run {shlex.quote(str(folder))}"
    )
