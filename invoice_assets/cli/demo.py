import shlex
from pathlib import Path

import click

from invoice_assets.cli.run import run_and_report
from invoice_assets.intake.folders import DEMO_FOLDER, copy_example


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), required=False)
@click.option("--public", is_flag=True, help="Download and read four invoices of a public dataset instead.")
def demo(folder: Path | None, public: bool) -> None:
    """Copy the sample company into FOLDER and run it, offline."""
    folder = folder or (Path(f"{DEMO_FOLDER}-public") if public else DEMO_FOLDER)
    run_and_report(copy_example("public" if public else "demo", folder))
    name = shlex.quote(str(folder))
    click.echo(
        f"\nNext:\n  invoice-assets review {name}\n"
        f'  invoice-assets ask {name} "Total spend by supplier"\n'
        f"  invoice-assets dev {name}"
    )
