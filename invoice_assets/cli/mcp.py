"""`invoice-assets mcp`."""

from importlib.util import find_spec

import click

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError


@click.command()
@click.argument("folder")
def mcp(folder: str) -> None:
    """Serve questions, SQL and invoice look-up to an AI agent, over stdio."""
    company = Company.open(folder)
    if not find_spec("mcp"):
        raise UserError("This command needs an extra: pip install 'invoice-assets[mcp]'")
    from invoice_assets.questions.mcp_server import build_server
    from invoice_assets.questions.service import QuestionService

    with QuestionService(company) as service:
        build_server(service).run("stdio")
