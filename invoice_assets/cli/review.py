"""`invoice-assets review`."""

import getpass
from functools import partial

import click

from invoice_assets.model.company import Company

by_option = click.option(
    "--by", "made_by", metavar="NAME", default=getpass.getuser, help="Who is deciding.  [default: your login name]"
)


@click.command()
@click.argument("folder")
@click.option("--port", type=click.IntRange(0, 65535), default=8750, show_default=True, help="0 takes any free port.")
@by_option
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def review(folder: str, port: int, made_by: str, no_browser: bool) -> None:
    """Open the review page, where held invoices are worked. Only this machine can reach it."""
    import logging
    import threading
    import webbrowser

    from invoice_assets.orchestration.running import run_in_subprocess
    from invoice_assets.review.server import LOOPBACK, review_server

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # warns whenever a request waits for a thread
    company = Company.open(folder)
    with review_server(company, made_by=made_by, port=port, rerun=partial(run_in_subprocess, company)) as server:
        address = f"http://{LOOPBACK}:{server.effective_port}/"
        click.echo(address)
        click.echo(f"Reviewing {company.root.name} as {made_by}. Ctrl+C stops.", err=True)
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run()
