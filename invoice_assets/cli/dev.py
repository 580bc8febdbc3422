import os
import shutil
import sys
from pathlib import Path

import click

from invoice_assets import orchestration
from invoice_assets.intake.folders import COMPANY_VARIABLE, DEMO_FOLDER, copy_example
from invoice_assets.model.company import Company


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), required=False)
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
def dev(folder: Path | None, port: int) -> None:
    """Start the Dagster UI, with the sensor and the schedule on. Without FOLDER, on the demo."""
    company = Company.open(folder) if folder else copy_example("demo", DEMO_FOLDER)
    company.settings()  # a mistake is clearer here than in Dagster's log
    home = company.output / "dagster"
    home.mkdir(exist_ok=True)
    shutil.copyfile(Path(orchestration.__file__).with_name("dagster.yaml"), home / "dagster.yaml")
    click.echo(f"Watching {company.root}\nDagster is starting at http://127.0.0.1:{port} (Ctrl+C stops it)", err=True)
    # Dagster obeys a .env and imports modules in its working folder, so it starts where there are none.
    os.chdir(home)
    dagster = [sys.executable, "-W", "ignore:Function `dev_command` is superseded", "-m", "dagster", "dev"]
    options = ["-m", "invoice_assets.definitions", "--host", "127.0.0.1", "--port", str(port), "--log-level", "warning"]
    environment = os.environ | {"DAGSTER_HOME": str(home), COMPANY_VARIABLE: str(company.root)}
    os.execve(sys.executable, [*dagster, *options], environment)
