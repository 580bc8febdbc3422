"""Times the reading of a large order export."""

import argparse
import csv
import random
import resource
import tempfile
import time
from pathlib import Path

import xlsxwriter

from invoice_assets.intake.tables.loading import load_table
from invoice_assets.model.settings import TableSettings

HEADER = ["po_id", "supplier_id", "currency", "line", "item_code", "description", "quantity", "unit_price"]


def order_lines(count):
    draw = random.Random(1)
    yield HEADER
    for index in range(count):
        order, line = divmod(index, 4)
        item = draw.randrange(50_000)
        quantity, price = draw.randint(1, 500), draw.randint(1, 200_000) / 100
        yield [f"PO-{order}", f"S{order % 4000}", "EUR", line + 1, f"K{item}", f"Spare part {item}", quantity, price]


def write(path, rows):
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=500_000)
    parser.add_argument("--format", choices=("csv", "xlsx"), default="csv")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"purchase_orders.{options.format}"
        write(path, order_lines(options.lines))
        wall, cpu = time.perf_counter(), time.process_time()
        loaded = load_table("purchase_orders", path, TableSettings())
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{loaded.rows.num_rows:,} lines, {loaded.problems.num_rows} problems: "
        f"{wall:.1f} s, {cpu:.1f} CPU s, {peak:,.0f} MB at the peak"
    )


if __name__ == "__main__":
    main()
