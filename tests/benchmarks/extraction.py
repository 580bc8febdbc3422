"""CPU time of extraction alone, on readings that are already in memory.

With no arguments it times generated documents of growing size. Given files, it reads them first, untimed.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[2]))

from invoice_assets.extraction.invoices import extract_invoices
from invoice_assets.model.invoice import Buyer
from invoice_assets.model.limits import ReadOptions
from invoice_assets.model.pages import Reading
from invoice_assets.reading.document import read_document
from tests.typeset import PAGE_BREAK, typeset

LINES_A_PAGE = 40
COLD_START = """
import time
start = time.process_time()
from invoice_assets.extraction.invoices import extract_invoices
from invoice_assets.values.currency_marks import meanings
from invoice_assets.extraction.layout.vocabulary import vocabulary
from invoice_assets.extraction.ranking.model import load_model
meanings(), vocabulary(), load_model()
print(time.process_time() - start)
"""


def invoice_text(random, number, pages, lines, has_prices=True):
    total, texts = 0, []
    for _ in range(pages):
        rows = [
            f"^Tern Ltd{'':40}^Invoice A-{number}",
            "Leeds LS10 1AB",
            "",
            f"{'Description':40}Qty     Price      Amount",
        ]
        for _ in range(lines):
            quantity, price = random.randint(1, 99), random.randint(100, 99999) / 100
            total += quantity * price
            priced = f"{quantity:3} {price:9.2f}" if has_prices else ""
            rows.append(f"{f'Spacer, size {random.randint(1, 9999)}':40}{priced:13} {quantity * price:11,.2f}")
        texts.append("\n".join(rows) + "\n")
    return PAGE_BREAK.join(texts) + f"{'':40}Total {f'£{total:,.2f}':>19}\n"


def generated():
    random = Random(1)
    yield (
        "100 one-page invoices of 8 lines in one file",
        PAGE_BREAK.join(invoice_text(random, n, 1, 8) for n in range(100)),
    )
    for pages in (5, 50, 500):
        yield f"one invoice of {pages} pages", invoice_text(random, 1, pages, LINES_A_PAGE)
    yield "one invoice of 100 pages without prices", invoice_text(random, 1, 100, LINES_A_PAGE, has_prices=False)


def milliseconds_a_page(reading):
    start = time.process_time()
    extract_invoices(reading, Buyer())
    return 1000 * (time.process_time() - start) / len(reading.pages)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    files = parser.parse_args().files
    cold = subprocess.run([sys.executable, "-c", COLD_START], capture_output=True, text=True, check=True).stdout
    print(f"imports, labels and model: {1000 * float(cold):.0f} ms")
    milliseconds_a_page(Reading((typeset(invoice_text(Random(0), 0, 1, 1)),)))
    if files:
        readings = [read_document(path.read_bytes(), ReadOptions()) for path in files]
        times = sorted(milliseconds_a_page(reading) for reading in readings if reading.pages)
        mean, median = statistics.fmean(times), statistics.median(times)
        print(f"{len(times)} documents: mean {mean:.1f} ms a page, median {median:.1f}, slowest {times[-1]:.0f}")
    for name, text in () if files else generated():
        print(f"{name}: {milliseconds_a_page(Reading((typeset(text),))):.1f} ms a page")


if __name__ == "__main__":
    main()
