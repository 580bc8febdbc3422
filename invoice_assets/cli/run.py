from pathlib import Path
from typing import TYPE_CHECKING

import click

from invoice_assets.model.company import Company
from invoice_assets.model.limits import OcrMode

if TYPE_CHECKING:
    from invoice_assets.model.settings import Settings


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--ocr", type=click.Choice(["auto", "always"]), help="'always' reads every page from its pixels.")
def run(folder: Path, ocr: OcrMode | None) -> None:
    """Take in what is new, check it and publish the report."""
    run_and_report(Company.open(folder), ocr)


def run_and_report(company: Company, ocr: OcrMode | None = None) -> None:
    from invoice_assets.model.document_tables import GOLD_DIFFERENCES
    from invoice_assets.orchestration.running import run_company
    from invoice_assets.publishing.generations import REPORT
    from invoice_assets.publishing.summary import summarize, summary_text

    if (settings := company.settings()).mailbox:
        _take_mail(company, settings)
    if company.is_locked():
        click.echo("Waiting for another run or export to finish...", err=True)
    generation = run_company(company, ocr)
    for difference in generation.read(GOLD_DIFFERENCES)["difference"].to_pylist():
        click.echo(f"Check matches_gold failed: {difference}", err=True)
    click.echo(summary_text(summarize(generation)))
    click.echo(f"\nReport: {company.output / 'latest' / REPORT}")


def _take_mail(company: Company, settings: "Settings") -> None:
    from tqdm import tqdm

    from invoice_assets.intake.mailbox.collecting import collect_mail

    click.echo("Looking for new mail...", err=True)
    collect_mail(company, settings, lambda uids: tqdm(uids, "Taking mail", unit=" messages", leave=False, disable=None))
