"""Times `run` on new digital invoices, then on one more, by `run` and under `dagster dev`.

python -m tests.benchmarks.volume 5000 50000
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from invoice_assets.publishing.generations import current_generation
from tests.companies import COMMAND, resident_bytes, statuses, wait_until
from tests.servers import web_command
from tests.volume import add_invoices, add_orders, expected_statuses, make_company

# Long enough for the daemon to have loaded the code location and ticked.
DEV_SETTLING_SECONDS = 30


def timed_run(company):
    """Seconds, and the highest sum of the resident memory of the run and its workers, in GB."""
    start, peak = time.monotonic(), 0
    process = psutil.Popen([*COMMAND, "run", company.root], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, resident_bytes(process))
        time.sleep(0.5)
    assert process.returncode == 0
    return time.monotonic() - start, peak / 1e9


def timed_drop(company, number):
    with web_command("dev", company, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        time.sleep(DEV_SETTLING_SECONDS)
        before = current_generation(company).number
        add_invoices(company, [number])
        start = time.monotonic()
        wait_until(lambda: current_generation(company).number > before)
        return time.monotonic() - start


def measure(folder, size):
    company = make_company(folder, size)
    add_orders(company, [size, size + 1])
    seconds, gigabytes = timed_run(company)
    print(f"{size:,} new invoices: {seconds:.1f} s, {gigabytes:.2f} GB", flush=True)
    add_invoices(company, [size])
    print("  one more, by run: {:.1f} s, {:.2f} GB".format(*timed_run(company)), flush=True)
    print(f"  one more, under dagster dev: {timed_drop(company, size + 1):.1f} s")
    add_orders(company, [size + 2])
    add_invoices(company, [size + 2])
    print(
        "  one more, by run, with new exports of orders and receipts: {:.1f} s, {:.2f} GB".format(*timed_run(company))
    )
    found = statuses(company)
    wrong = sum(found.get(name) != status for name, status in expected_statuses(range(size + 3)).items())
    print(f"  wrong statuses: {wrong}; cached Parquet files: {len(list(company.output.glob('cache/**/*.parquet')))}")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--keep", type=Path, help="make the companies here, and leave them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        times = [measure((arguments.keep or Path(scratch)) / str(size), size) for size in arguments.sizes]
    if len(times) > 1:
        growth = arguments.sizes[-1] / arguments.sizes[0]
        print(f"{growth:g} times the invoices took {times[-1] / times[0]:.1f} times as long")


if __name__ == "__main__":
    main()
