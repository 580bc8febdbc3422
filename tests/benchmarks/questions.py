"""Times questions on a large invented company: from a cold command, and from a warm service as on the review page."""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from invoice_assets.model.company import Company
from invoice_assets.questions.service import QuestionService
from tests.questions.ledger import ITEMS, SUPPLIERS, draw_ledger, publish_tables

QUESTIONS = (
    "How much do we owe Alder Fasteners?",
    "What is the average shipping cost?",
    "Spend per month",
    "Top 5 suppliers by spend in Q1 2026",
    "What is the largest invoice?",
    "How many invoices have a total mismatch?",
    "How much did we spend on saftey boots?",
    "Top 10 items by spend",
    "Which Corvane invoices are overdue?",
    "What is the total of invoice INV-1017?",
    "Total for Zanzibar Rockets",
)


def make_company(folder, invoices):
    syllables = ("ka", "lo", "mi", "nu", "pe", "ro", "su", "ti", "vo", "ze")
    words = ["".join(parts) for parts in product(syllables, repeat=4)]
    suppliers = SUPPLIERS | {f"{word.title()} Trading Ltd": "USD" for word in words[::5]}
    (folder / "inbox").mkdir(parents=True)
    items = (*ITEMS, *(f"Fitting {word} {size} mm" for size, word in enumerate(words)))
    publish_tables(Company.open(folder), draw_ledger(invoices, suppliers, items))


def cold_seconds(folder, question):
    """Wall and CPU."""
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "invoice_assets", "ask", folder, question], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def warm_seconds(service, question):
    start = time.perf_counter()
    service.ask(question)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--invoices", type=int, default=100_000, help="from 2,007 suppliers, with 10,010 items")
    parser.add_argument("--folder", type=Path, help="keep the company here, and use it again if it is there")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.folder or Path(scratch) / "company"
        if not folder.exists():
            make_company(folder, args.invoices)
        with QuestionService(Company.open(folder)) as service:
            service.warm_up()
            print("cold s  cold CPU s  warm first ms  warm median ms  question")
            for question in QUESTIONS:
                wall, cpu = cold_seconds(folder, question)
                warm = [1000 * warm_seconds(service, question) for _ in range(3)]
                print(f"{wall:6.2f}  {cpu:10.2f}  {warm[0]:13.0f}  {statistics.median(warm):14.0f}  {question}")


if __name__ == "__main__":
    main()
