"""Times the report, the review page and export on a large published generation of literal rows.

python -m tests.benchmarks.review --invoices 50000
"""

import argparse
import json
import random
import statistics
import tempfile
import threading
import time
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from urllib.request import urlopen

from invoice_assets.model.company import Company
from invoice_assets.model.holds import HOLD_CODES
from invoice_assets.publishing.export import export_cleared
from invoice_assets.publishing.generations import REPORT
from invoice_assets.publishing.report import write_report
from invoice_assets.records.batches import batch_invoices
from invoice_assets.review.desk import control_totals
from invoice_assets.review.server import review_server
from invoice_assets.review.typed_values import FIELD_LABELS
from tests.review.literal_reports import invoice, publish_invoices

LINES = 4
SUPPLIERS = 2000
REPEATS = 7
PAGES = (
    "/",
    "/?tab=all&order=supplier&page=400",
    "/?tab=all&search=supplier+17",
    "/?cause=price_mismatch",
    "/invoice?document_id=000035.pdf",
    "/invoice?document_id=000035.pdf&tab=all&order=supplier",
    "/invoice/suppliers?document_id=000035.pdf",
    "/invoice/orders?document_id=000035.pdf&like=part+1",
    "/supplier?of=000035.pdf",
    "/batches",
)


def publish_many(company, count):
    """A fifth are held. Each has an order of its own, and evidence for every field and line."""
    draw, invoices, balances = random.Random(1), [], []
    for number in range(count):
        supplier, day = draw.randrange(SUPPLIERS), date(2025, 1, 1) + timedelta(draw.randrange(700))
        values = {
            "supplier_id": f"S{supplier}",
            "supplier_name": f"Supplier {supplier} Ltd",
            "po_id": f"PO-{number}",
            "currency": ("EUR", "GBP", "USD")[supplier % 3],
        }
        lines = [{"description": f"Spare part {draw.randrange(9999)}", "amount": Decimal(100)} for _ in range(LINES)]
        evidence = {
            name: {"page": 1, "box": [draw.random()] * 4, "text": f"{name} {number}", "reason": "Beside its label"}
            for name in (*FIELD_LABELS, *(f"lines.{line + 1}" for line in range(LINES)))
        }
        status = "match" if number % 5 else draw.choice(HOLD_CODES)
        values |= {"invoice_date": day, "due_date": day + timedelta(30), "evidence": json.dumps(evidence)}
        invoices.append(invoice(f"{number:06}.pdf", status, draw.randrange(10**7), lines=lines, **values))
        owed = {"received_not_invoiced_minor": draw.choice([0, 0, 5000]), "remaining_minor": 5000}
        balances += [values | line | owed | {"po_line": str(index)} for index, line in enumerate(lines, 1)]
    suppliers = [{"supplier_id": f"S{number}", "name": f"Supplier {number} Ltd"} for number in range(SUPPLIERS)]
    return publish_invoices(company, invoices, po_balances=balances, suppliers=suppliers)


def timed(label, work, repeats=1):
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    print(f"{1000 * statistics.median(walls):8.0f} ms {1000 * statistics.median(cpus):8.0f} ms CPU  {label}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--invoices", type=int, default=50_000)
    with tempfile.TemporaryDirectory() as folder:
        company = Company(Path(folder))
        company.inbox.mkdir()
        generation = publish_many(company, parser.parse_args().invoices)
        timed("report, HTML and XLSX", lambda: write_report(company, generation, generation))
        print(f"{(generation.path / REPORT).stat().st_size / 1e6:8.2f} MB  {REPORT}")
        with review_server(company, made_by="benchmark", port=0, rerun=lambda: None) as server:
            threading.Thread(target=server.serve, daemon=True).start()
            for page in PAGES:
                address = server.link + page.removeprefix("/")
                timed(f"{page} (median of {REPEATS})", lambda address=address: urlopen(address).read(), REPEATS)
        timed("export of all that are cleared", lambda: export_cleared(company, "benchmark"))
        timed(
            "control totals of that batch, once for each start of the page",
            lambda: control_totals(batch_invoices(company, 1)),
        )


if __name__ == "__main__":
    main()
