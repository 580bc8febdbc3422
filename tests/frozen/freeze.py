"""Writes a company in today's stored format, with every kind of record. Run it once for each new format version.

python -m tests.frozen.freeze
"""

import shutil
import tempfile
from pathlib import Path

from invoice_assets.model.company import Company
from invoice_assets.records.database import FORMAT_VERSION
from tests.companies import command, drop_invoice

INVOICES = "document_id,supplier_id,currency,invoice_id,gross_amount\n"
REGISTER = "supplier_id,invoice_id,currency,gross_amount\n"


def write_company(company):
    def do(name, *arguments):
        finished = command(name, company.root, *arguments)
        assert finished.returncode == 0, finished.stderr

    def decide(*arguments):
        do("decide", *arguments, "--reason", "Checked", "--by", "payables", "--no-run")

    def drop(name, number, tax_rate, **bill):
        drop_invoice(company, name, number=number, tax_rate=tax_rate, po=None, **bill)

    (company.root / "suppliers.csv").write_text("supplier_id,name,po_required\nS1,Harrowgate Fasteners Ltd,false\n")
    (company.root / "invoices.csv").write_text(f"{INVOICES}keyed,S1,GBP,K-77,45.00\nwithdrawn,S1,GBP,K-88,55.00\n")
    (company.root / "posted_invoices.csv").write_text(f"{REGISTER}S1,P-500,GBP,262.50\n")
    drop("exported.pdf", "A-100", 20)
    drop("posted.pdf", "P-500", 5)
    drop("corrected.pdf", "B-200", 10, printed_total="725.00")
    drop("released.pdf", "C-300", 12, paid=100)
    drop("rejected.pdf", "D-400", 14)
    drop("alias.pdf", "E-600", 16, supplier="Quillon Cleaning Ltd", tax_id=None)
    do("run")
    decide("rejected.pdf", "reject")
    decide("withdrawn", "withdraw")
    do("run")
    do("export", "--by", "payables", "--no-run")
    do("export", "--void", 1, "--reason", "Refused", "--by", "payables")
    do("export", "--by", "payables", "--no-run")
    decide("corrected.pdf", "correct", "gross=275.00", "lines.1.description=Bolts")
    decide("released.pdf", "release")
    decide("alias.pdf", "supplier", "S1")

    # From here on, only records/ knows the earlier documents and rows.
    shutil.rmtree(company.inbox)
    company.inbox.mkdir()
    drop("alias-again.pdf", "F-700", 18, supplier="Quillon Cleaning Ltd", tax_id=None)
    (company.root / "invoices.csv").write_text(f"{INVOICES}keyed-later,S1,GBP,K-99,65.00\n")
    (company.root / "posted_invoices.csv").write_text(f"{REGISTER}S1,P-900,GBP,19.00\n")
    do("run")
    for generation in sorted((company.output / "generations").iterdir())[:-1]:
        shutil.rmtree(generation)


def write_lessons(company):
    """The records that bear on later invoices, and a batch that has frozen what they taught."""

    def do(name, *arguments):
        finished = command(name, company.root, *arguments)
        assert finished.returncode == 0, finished.stderr

    def decide(*arguments):
        do("decide", *arguments, "--reason", "Checked", "--by", "payables")

    company.inbox.rmdir()
    do("demo", "--learning")
    decide("second-month/juniper-JG-2003.pdf", "hold")
    decide("second-month/brindlemoor-7002.pdf", "code", "account_code=445")
    do("export", "--by", "payables")
    decide("second-month/corvane-CM-6003.pdf", "recall")
    decide("quillon-QC-4001.pdf", "forget")
    for folder in (company.inbox, company.output):
        shutil.rmtree(folder)


def main():
    """A frozen company is never written again."""
    for name, write in ((f"format-{FORMAT_VERSION}", write_company), (f"lessons-{FORMAT_VERSION}", write_lessons)):
        if not (archive := Path(__file__).with_name(name)).with_suffix(".zip").exists():
            with tempfile.TemporaryDirectory() as scratch:
                (Path(scratch) / "company" / "inbox").mkdir(parents=True)
                write(Company.open(Path(scratch) / "company"))
                shutil.make_archive(str(archive), "zip", scratch)


if __name__ == "__main__":
    main()
