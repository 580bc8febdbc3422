import pytest
from click.testing import CliRunner

from invoice_assets.cli import main


@pytest.fixture
def cli(company):
    """`export` or `decide`, without the run that follows."""

    def run(command, *arguments):
        reason = ["--reason", "Checked"] if command == "decide" else []
        return CliRunner().invoke(main, [command, str(company.root), *map(str, arguments), *reason, "--no-run"])

    return run
