"""Times each command but `run` and `decide`, and each screen, on the demo and on copies of companies that have run.

python -m tests.benchmarks.review [COMPANY...]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from invoice_assets.model.company import Company
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.model.schema import INTEGER, with_columns
from invoice_assets.model.wording import text_table
from invoice_assets.publishing.freshness import Survey
from invoice_assets.publishing.generations import current_generation, publish
from tests.companies import COMMAND
from tests.review.browsing import served
from tests.servers import review_command, web_command

QUIET = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
# Work that is quicker than this is repeated, and its median taken.
REPEATED_SECONDS = 0.5
REPEATS = 3


def timed(results, label, work, repeats=1):
    """Its wall and CPU seconds join the label's row."""
    runs = []
    while len(runs) < repeats and (not runs or runs[0][0] < REPEATED_SECONDS):
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        work()
        runs.append((time.perf_counter() - wall, sum(os.times()[:4]) - cpu))
    results[label].append("{:.2f} ({:.2f})".format(*map(statistics.median, zip(*runs, strict=True))))


def command(*arguments):
    subprocess.run([*COMMAND, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL, **QUIET)


def start_and_end(server):
    with server:
        pass


def copied(source, folder):
    """Nothing here writes a document, so those are only linked."""
    left_out = shutil.ignore_patterns("inbox", "originals", "generations", "latest", "dagster")
    shutil.copytree(source.root, folder, ignore=left_out)
    for name in ("inbox", "records/originals"):
        (folder / name).symlink_to(source.root / name)
    republish(company := Company.open(folder), current_generation(source))
    return company


def republish(company, source, *writers):
    """The same tables, as if a run had just made them."""

    def copy(generation):
        for name in source.files:
            shutil.copyfile(source.path / name, generation.path / name)
        for write in writers:
            write(generation)

    survey = Survey(company)
    return publish(company, [copy], inputs=survey.digests(), table_dates=survey.table_dates)


def mark_exported(generation):
    rows = pq.read_table(path := generation.path / "reconciliation.parquet")
    marks = {"status": "exported", "batch": pa.scalar(1, INTEGER), "is_cleared": False}
    changed = {name: pc.if_else(rows["is_cleared"], mark, rows[name]) for name, mark in marks.items()}
    pq.write_table(with_columns(rows, **changed), path)


def time_commands(clock, company):
    root = company.root
    clock("`ask`, for the top suppliers", partial(command, "ask", root, "Top 5 suppliers by spend"))
    clock("`ask`, for a list of all that is overdue", partial(command, "ask", root, "What is overdue?"))
    clock("`sql`, a count by status", partial(command, "sql", root, "SELECT status, count(*) FROM invoices GROUP BY 1"))
    clock("`mcp`, to start and end", partial(command, "mcp", root))
    clock("`accruals`", partial(command, "accruals", root))
    clock("`export --list`", partial(command, "export", root, "--list"))
    clock("`review`, to listen and end", partial(start_and_end, review_command(company, "--no-browser", **QUIET)))


def time_screens(clock, company):
    def fetch(path, **form):
        with urlopen(link + path, urlencode(form).encode() if form else None) as response:
            return response.read()

    def screen(label, path, **form):
        clock(label, partial(fetch, path, **form), REPEATS)

    rows = (
        current_generation(company)
        .read(RECONCILIATION)
        .filter(pc.field("po_id").is_valid() & (pc.field("first_page") == 1))
    )
    held, cleared = (rows.filter(pc.field("is_cleared") == flag)[:1].to_pylist()[0] for flag in (False, True))
    of_held, of_cleared = (urlencode({"document_id": row["document_id"]}) for row in (held, cleared))
    with served(company, lambda: None) as link:
        fetch("ask", question="Top item by spend")  # waits for the engine
        fetch(f"invoice?{of_cleared}")  # compiles its templates
        screen("The queue", "")
        screen("The queue, all by supplier, last page", "?tab=all&order=supplier&page=9999")
        screen("The queue, searched", f"?{urlencode({'tab': 'all', 'search': held['supplier_name']})}")
        screen("A held invoice", f"invoice?{of_held}")
        screen("A cleared invoice", f"invoice?{of_cleared}&tab=cleared")
        clock("Its picture", partial(fetch, f"invoice/pages/1?{of_held}"))
        screen("Its words, to point at", f"invoice/pages/1/words?{of_held}")
        screen("Suppliers to choose from", f"invoice/suppliers?{of_held}")
        screen("Orders to choose from, searched", f"invoice/orders?{of_held}&like=1")
        screen("A supplier", f"supplier?{urlencode({'of': held['document_id']})}")
        screen("Decisions", "decisions")
        screen("The report", "report.html")
        screen("Ask: top suppliers", "ask", question="Top 5 suppliers by spend")
        screen("Ask: a list of all that is cleared", "ask", question="Which invoices are cleared?")
        screen("Export", "batches")
        screen("Export, for Xero", "batches?format=xero")
        clock(
            "`export` of all that is cleared, without the run after it",
            partial(command, "export", company.root, "--no-run"),
        )
        screen("The queue, until that run ends", "")
        republish(company, current_generation(company), mark_exported)
        clock("The first screen after a run, an invoice", partial(fetch, f"invoice?{of_held}"))
        screen("An exported invoice", f"invoice?{of_cleared}&tab=exported")
        screen("Export, with that batch", "batches")
        screen("Downloading its lines", "batches/1/batch-0001-lines.csv")
    clock(
        "`export --void`, without the run",
        partial(command, "export", company.root, "--void", 1, "--reason", "Timing", "--no-run"),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("companies", nargs="*", type=Company.open)
    companies, results = parser.parse_args().companies, defaultdict(list)
    clock = partial(timed, results)
    with tempfile.TemporaryDirectory() as scratch:
        demo = Path(scratch, "demo")
        clock("`--help`", partial(command, "--help"))
        clock("`init`", partial(command, "init", Path(scratch, "empty")))
        clock("`demo`", partial(command, "demo", demo))
        clock("`extract`, of a digital PDF", partial(command, "extract", min((demo / "inbox").glob("*.pdf"))))
        clock("`evaluate`, of the demo", partial(command, "evaluate", demo))
        companies.insert(0, Company.open(demo))
        dev = web_command("dev", companies[0], stdout=subprocess.DEVNULL, **QUIET)
        clock("`dev`, to listen and end", partial(start_and_end, dev))
        sizes = [f"{len(current_generation(each).read(RECONCILIATION, ['part'])):,} documents" for each in companies]
        for number, source in enumerate(companies):
            company = copied(source, Path(scratch, str(number)))
            time_commands(clock, company)
            time_screens(clock, company)
    rows = ([label, *times, *[""] * (len(sizes) - len(times))] for label, times in results.items())
    print(text_table(["Wall seconds (and CPU)", *sizes], rows, range(1, len(sizes) + 1), "pipe"))


if __name__ == "__main__":
    main()
