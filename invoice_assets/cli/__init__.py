"""The `invoice-assets` command."""

from importlib import import_module

import click

from invoice_assets.model.errors import MachineError, UserError
from invoice_assets.model.process import tune_process

# Each is the function of that name in the module of that name, imported only when it is called for.
COMMANDS = (
    *("demo", "init", "run", "dev", "extract", "evaluate", "sql", "ask", "review", "decide", "export", "accruals"),
    "mcp",
)
SERVERS = ("review", "mcp")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except UserError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)
        except BrokenPipeError:
            raise  # Click ends quietly when the reader of its output has gone
        except (MachineError, OSError) as error:  # a full disk, or a folder that may not be written
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="invoice-assets")
@click.pass_context
def main(context: click.Context) -> None:
    """Find which supplier invoices are clear to pay, which are held, and why.

    Start with `invoice-assets demo`.
    """
    if context.invoked_subcommand not in SERVERS:
        tune_process()
