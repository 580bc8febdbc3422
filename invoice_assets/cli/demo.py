import shlex
from pathlib import Path

import click

from invoice_assets.cli.decide import decide
from invoice_assets.cli.run import run_and_report
from invoice_assets.intake.folders import DEMO_FOLDER, copy_example
from invoice_assets.model.company import Company

SECOND_MONTH = "second-month"


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), required=False)
@click.option("--public", "example", flag_value="public", help="Download and read four public invoices instead.")
@click.option("--learning", "example", flag_value="learning", help="Show how one month's decisions clear the next's.")
@click.pass_context
def demo(context: click.Context, folder: Path | None, example: str | None) -> None:
    """Copy the sample company into FOLDER and run it, offline."""
    folder = folder or (Path(f"{DEMO_FOLDER}-{example}") if example else DEMO_FOLDER)
    company = copy_example(example or "demo", folder)
    if (folder / SECOND_MONTH).is_dir():
        _play_first_month(context, company)
    run_and_report(company)
    name = shlex.quote(str(folder))
    click.echo(
        f"\nNext:\n  invoice-assets review {name}\n"
        f'  invoice-assets ask {name} "Total spend by supplier"\n'
        f"  invoice-assets dev {name}"
    )


def _play_first_month(context: click.Context, company: Company) -> None:
    click.echo("The first month's invoices arrive.\n")
    run_and_report(company)
    click.echo("\nA clerk decides each of these once:\n")
    for line in (company.root / "decisions.txt").read_text(encoding="utf-8").splitlines():
        arguments = [str(company.root), *shlex.split(line), "--no-run", "--by", "demo"]
        decide.invoke(decide.make_context("decide", arguments, context))
    (company.root / SECOND_MONTH).rename(company.inbox / SECOND_MONTH)
    click.echo("\nThe second month brings twice as many, from the same suppliers.\n")
