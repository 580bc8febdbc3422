"""Runs truncated and mutated files of every type, and files past each limit, under caps on memory and time.

python -m tests.drills.bad_inputs --files 2000
"""

import argparse
import io
import random
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import psutil
from PIL import Image

from fixtures.drawing import Bill, Line, draw_pdf
from fixtures.samples import samples
from fixtures.wrappings import write_word, write_zip
from invoice_assets.intake.folders import EXAMPLES
from invoice_assets.intake.tables.files import find_table_files
from invoice_assets.intake.tables.loading import bad_rows_of, load_table
from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.model.settings import TableSettings
from invoice_assets.publishing.generations import current_generation
from tests.companies import COMMAND, resident_bytes

DEMO = EXAMPLES / "demo"
MEMORY_CAP = 4e9
SECONDS_CAP = 1800
# Of every 100 files. Most damaged pictures still open and then need OCR, so there are fewer of them.
SHARES = {".pdf": 45, ".xml": 15, ".eml": 15, ".jpg": 5, "table": 20}


def spoilt(content, chance):
    content, position = bytearray(content), chance.randrange(len(content))
    match chance.choice(["truncate", "flip", "cut out", "zero", "repeat"]):
        case "truncate":
            del content[position:]
        case "flip":
            for _ in range(chance.randint(1, 12)):
                content[chance.randrange(len(content))] = chance.randrange(256)
        case "cut out":
            del content[position : position + chance.randint(1, 300)]
        case "zero":
            content[position : position + 200] = bytes(200)
        case "repeat":
            content[position:position] = content[position : position + chance.randint(1, 300)]
    return bytes(content)


def past_the_limits():
    def picture(width, height):
        buffer = io.BytesIO()
        Image.new("1", (width, height), 1).save(buffer, "PNG")
        return buffer.getvalue()

    def nested(depth, width):
        return write_zip(dict.fromkeys(map(str, range(width)), nested(depth - 1, width))) if depth else b"<a/>"

    return {
        "limit-unpacked.zip": write_zip({"a.pdf": bytes(500_000_000)}),
        "limit-unpacked.docx": write_word("<a/>", **{"word/styles.xml": bytes(200_000_000)}),
        "limit-count.zip": write_zip(dict.fromkeys(map(str, range(100_000)), b"")),
        "limit-nested-count.zip": nested(5, 16),
        "limit-nesting.zip": nested(30, 1),
        "limit-length.html": b"<html>" + b"<p>Total 12.00" * 1_000_000,
        "limit-size.pdf": draw_pdf(Bill()) + bytes(101_000_000),
        "limit-pages.pdf": draw_pdf([Bill()] * 501),
        "limit-pixels.png": picture(11_000, 11_000),
        "limit-thin.png": picture(60_000, 2),
    }


def run_under_caps(company):
    began, peak = time.monotonic(), 0
    process = psutil.Popen([*COMMAND, "run", company.root], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, resident_bytes(process))
        if peak > MEMORY_CAP or time.monotonic() - began > SECONDS_CAP:
            process.kill()
        time.sleep(0.2)
    assert process.returncode == 0, f"The run ended with status {process.returncode}, at {peak / 1e9:.1f} GB"
    return f"{time.monotonic() - began:.0f} s, {peak / 1e9:.2f} GB"


def spoil_documents(folder, kinds, chance):
    shutil.copytree(DEMO, folder, ignore=shutil.ignore_patterns("gold"))
    company = Company.open(folder)
    by_kind = {kind: sorted(company.inbox.glob(f"*{kind}")) for kind in set(kinds)}
    run_spoilt(company, [chance.choice(by_kind[kind]) for kind in kinds], past_the_limits(), chance)


def spoil_other_types(folder, count, chance):
    """Each type holds another bill, and all clear before any is spoilt."""
    (folder / "inbox").mkdir(parents=True)
    company = Company.open(folder)
    for number, name in enumerate(samples(Bill()), 1):
        lines = Line("Hex bolts", 10 * number, "12.50", "HB-M8"), Line("Steel brackets", 25, "5.00", "SB-20")
        day = date(2026, 3, 1) + timedelta(number)
        bill = Bill(number=f"INV-{1117 * number}", invoice_date=day, po="", lines=lines)
        (company.inbox / name).write_bytes(samples(bill)[name])
    run_under_caps(company)
    assert all(row["is_cleared"] for row in current_generation(company).read(RECONCILIATION).to_pylist())
    run_spoilt(company, sorted(company.inbox.iterdir()) * count, {}, chance)


def run_spoilt(company, originals, limits, chance):
    sources = {f"spoilt-{index}{source.suffix}": source for index, source in enumerate(originals)}
    for name, source in sources.items():
        (company.inbox / name).write_bytes(spoilt(source.read_bytes(), chance))
    for name, content in limits.items():
        (company.inbox / name).write_bytes(content)
    print("run:", run_under_caps(company))

    rows = current_generation(company).read(RECONCILIATION).to_pylist()
    assert {row["document_id"] for row in rows} >= {file.name for file in company.inbox.iterdir()}
    print(f"{len(sources)} documents:", dict(Counter(row["status"] for row in rows if row["document_id"] in sources)))
    for row in rows:
        if row["document_id"] in limits:
            assert row["status"] == "extraction_error"
            print(f"{row['document_id']}: {row['error']}")
    assert [row for row in rows if re.search("A fault in|could not be read", row["error"] or "")] == []
    # Each sound original is in the inbox too, so a spoilt copy that clears would be paid twice or wrongly.
    cleared = [
        (sources[row["document_id"]], row) for row in rows if row["is_cleared"] and row["document_id"] in sources
    ]
    assert cleared == []


def spoil_tables(folder, count, chance):
    folder.mkdir()
    outcomes = Counter()
    for name, source in chance.choices(sorted(find_table_files(DEMO).items()), k=count):
        (path := folder / source.name).write_bytes(spoilt(source.read_bytes(), chance))
        try:
            outcomes["bad rows named" if bad_rows_of(load_table(name, path, TableSettings())) else "read"] += 1
        except UserError as error:
            assert path.name in str(error)
            outcomes["refused"] += 1
    print("tables:", dict(outcomes))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--each", type=int, default=100, help="how many of each other type of file")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="work here, and leave the files")
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    kinds = chance.choices(list(SHARES), list(SHARES.values()), k=arguments.files)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        spoil_tables(folder / "tables", kinds.count("table"), chance)
        spoil_documents(folder / "company", [kind for kind in kinds if kind != "table"], chance)
        spoil_other_types(folder / "other-types", arguments.each, chance)


if __name__ == "__main__":
    main()
