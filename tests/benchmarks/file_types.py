"""The CPU time to read and extract one bill in each type of file, beside the same bill as a digital PDF.

python -m tests.benchmarks.file_types --lines 20
"""

import argparse
import statistics
import time

from fixtures.bill import Bill, Line
from fixtures.samples import samples
from invoice_assets.extraction.invoices import extract_invoices
from invoice_assets.model.invoice import Buyer
from invoice_assets.model.limits import ReadOptions
from invoice_assets.reading.document import read_document


def seconds(data, line_count):
    start = time.process_time()
    (invoice,) = extract_invoices(read_document(data, ReadOptions()), Buyer())
    assert len(invoice.lines) == line_count
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lines", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    lines = tuple(Line(f"Hex bolts M{size}", size, "12.50", f"HB-{size}") for size in range(1, arguments.lines + 1))
    files = samples(Bill(lines=lines))
    rounds = [[seconds(data, len(lines)) for data in files.values()] for _ in range(arguments.rounds)]
    medians = dict(zip(files, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    for name, median in medians.items():
        print(f"{name:16} {1000 * median:6.1f} ms  {median / medians['plain.pdf']:.2f}x")


if __name__ == "__main__":
    main()
