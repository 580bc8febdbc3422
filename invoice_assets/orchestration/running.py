"""Running the asset graph from a command."""

import subprocess
import sys
from collections.abc import Callable

from invoice_assets.model.company import Company
from invoice_assets.model.errors import MachineError, UserError
from invoice_assets.model.limits import OcrMode
from invoice_assets.publishing.generations import Generation, current_generation

# A failure is raised to the caller, so Dagster's own account of it would only repeat it.
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run_company(company: Company, ocr: OcrMode | None = None, warn: Callable[[str], None] | None = None) -> Generation:
    """`warn` is told each fault that a check finds without stopping the run."""
    # These take a second to import, which the review page should not wait for.
    from pyspark.errors import PySparkException

    from invoice_assets.orchestration.automation import process_invoices
    from invoice_assets.orchestration.graph import company_definitions

    job = company_definitions(company, ocr, shows_bar=True).resolve_job_def(process_invoices.name)
    try:
        result = job.execute_in_process(run_config=QUIET)
    except PySparkException as error:
        cause = str(error).strip().rpartition("\n")[2]
        raise MachineError(f"The engine failed, and nothing was published: {cause}") from error
    for check in result.get_asset_check_evaluations():
        if warn and not check.passed:
            for fault in check.metadata["faults"].value:  # type: ignore[union-attr]
                warn(f"Check {check.check_name} failed: {fault}")
    return current_generation(company)


def run_in_subprocess(company: Company) -> None:
    """For a server, which should neither hold a run's memory nor die with it."""
    command = [sys.executable, "-P", "-m", "invoice_assets", "run", str(company.root)]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if finished.returncode:
        last_line = finished.stderr.strip().rpartition("\n")[2].removeprefix("Error: ")
        raise UserError(last_line or f"The run ended with status {finished.returncode}.")
