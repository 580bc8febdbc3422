"""`invoice-assets review`."""

import getpass
from contextlib import nullcontext

import click

from invoice_assets.model.company import Company

by_option = click.option(
    "--by", "made_by", metavar="NAME", default=getpass.getuser, help="Who is deciding.  [default: your login name]"
)


@click.command()
@click.argument("folder")
@click.option("--port", type=click.IntRange(0, 65535), default=8750, show_default=True, help="0 takes any free port.")
@by_option
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def review(folder: str, port: int, made_by: str, no_browser: bool) -> None:
    """Open the review page, where held invoices are worked. It opens only on this machine, by the link printed."""
    import logging

    from invoice_assets.orchestration.standby import Standby
    from invoice_assets.publishing.generations import last_generation
    from invoice_assets.review.secret_link import opened_in_browser
    from invoice_assets.review.server import review_server

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # warns whenever a request waits for a thread
    company = Company.open(folder)
    standby = Standby(company)
    if not last_generation(company):
        click.echo("There is no report yet, so the checks run first...", err=True)
        standby.run()
    with review_server(company, made_by=made_by, port=port, rerun=standby.run) as server:
        click.echo(server.link)
        click.echo(f"Reviewing {company.root.name} as {made_by}. Keep the link to yourself. Ctrl+C stops.", err=True)
        with nullcontext() if no_browser else opened_in_browser(server.link, company.output):
            server.serve()
