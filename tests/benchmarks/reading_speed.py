"""CPU seconds a page of our reader, stock RapidOCR and Tesseract, on the same documents in one run.

Where a folder has answer keys (answers/NAME.json beside documents/NAME.*), it also counts how many of their values
appear in each reader's text. Start-up is left out; second readings are counted in.
"""

import argparse
import io
import json
import os
import random
import re
import shutil
import subprocess
import time
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OMP_THREAD_LIMIT="1", OPENBLAS_NUM_THREADS="1")

import pypdfium2
from PIL import Image, ImageSequence

from invoice_assets.model.limits import ReadOptions
from invoice_assets.reading.document import read_document
from invoice_assets.reading.file_types import file_type
from invoice_assets.reading.ocr.models import models

BASELINE_SCALE = 1.75


def page_images(data):
    if file_type(data) == "pdf":
        return [page.render(scale=BASELINE_SCALE).to_pil() for page in pypdfium2.PdfDocument(data)]
    image = Image.open(io.BytesIO(data))
    return [frame.convert("RGB") for frame in ImageSequence.Iterator(image)] if image.format == "TIFF" else [image]


def ours(data):
    return [line.text for page in read_document(data, ReadOptions()).pages for line in page.lines]


def stock_rapidocr():
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    engine = RapidOCR(params={**threads, "Global.log_level": "error"})
    return lambda data: [text for image in page_images(data) for text in engine(image).txts or ()]


def tesseract(data):
    files = [data] if file_type(data) == "image" else [as_bitmap(image) for image in page_images(data)]
    outputs = (subprocess.run(["tesseract", "-", "-"], input=file, capture_output=True).stdout for file in files)
    return [line for output in outputs for line in output.decode().splitlines()]


def as_bitmap(image):
    file = io.BytesIO()
    image.save(file, "PPM")
    return file.getvalue()


def cpu_seconds():
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def plain(text):
    """Letters and digits alone, so that no reader gains or loses by spaces, separators or accents."""
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", text).lower())


def key_values(path):
    """The supplier, number, sums, and each line's description and amount."""
    answer = path.parent.parent / "answers" / f"{path.stem}.json"
    if not answer.exists():
        return []
    expected = json.loads(answer.read_text())["expected"]
    values = [expected.get(name) for name in ("vendor_name", "invoice_number", "subtotal", "tax", "total")]
    values += [line.get(name) for line in expected.get("lines") or [] for name in ("description", "amount")]
    return [value if isinstance(value, str) else f"{abs(value):.2f}" for value in values if value]


def missing_values(values, lines):
    text = plain("".join(lines))
    return [value for value in values if plain(value) not in text]


def kind_of(data):
    if file_type(data) == "image":
        return "scans and photos"
    sources = Counter(line.source for page in read_document(data, ReadOptions()).pages for line in page.lines)
    return "digital PDFs" if sources["text"] > sources["ocr"] else "scans and photos"


def documents_by_kind(folders, sample):
    kinds = defaultdict(list)
    paths = sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())
    random.Random(0).shuffle(paths)
    for path in paths:
        if sum(map(len, kinds.values())) == 2 * sample:
            break
        data = path.read_bytes()
        if file_type(data) in ("pdf", "image") and len(kinds[kind := kind_of(data)]) < sample:
            kinds[kind].append(path)
    return kinds


def compare(kind, paths, readers):
    seconds, found, pages, values = Counter(), Counter(), 0, 0
    for path in paths:
        data, expected = path.read_bytes(), key_values(path)
        pages, values = pages + len(page_images(data)), values + len(expected)
        for name, read in readers.items():
            start = cpu_seconds()
            lines = read(data)
            seconds[name] += cpu_seconds() - start
            found[name] += len(expected) - len(missing_values(expected, lines))
    print(f"\n{kind}: {len(paths)} documents, {pages} pages")
    for name in readers:
        ratio = f"{seconds['stock RapidOCR'] / seconds[name]:7.1f}x" if "stock RapidOCR" in readers else ""
        print(f"  {name:15}{seconds[name] / pages:8.3f} s a page{ratio}  {found[name]} of {values} key values")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=10**6, help="at most this many documents of each kind")
    parser.add_argument("--only", choices=["scans", "digital"], help="one kind of document")
    parser.add_argument("--alone", action="store_true", help="run our reader only")
    arguments = parser.parse_args()
    models()
    readers = {"ours": ours}
    if not arguments.alone:
        readers["stock RapidOCR"] = stock_rapidocr()
        if shutil.which("tesseract"):
            readers["Tesseract"] = tesseract
    for kind, paths in sorted(documents_by_kind(arguments.folders, arguments.sample).items()):
        if kind.startswith(arguments.only or ""):
            compare(kind, paths, readers)


if __name__ == "__main__":
    main()
