"""Documents with answer keys. Each is read once, and its reading is kept."""

import gzip
import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from fixtures.typeset import typed_pages, typeset
from invoice_assets.evaluation.gold import AnswerKey, Expected, ExpectedLine, load_gold
from invoice_assets.model.errors import UserError
from invoice_assets.model.limits import ReadOptions
from invoice_assets.model.pages import Content, Reading
from invoice_assets.reading.line_rows import line_rows, reading_from_rows
from invoice_assets.reading.version import reader_key
from invoice_assets.reading.workers import ReaderPool, core_count
from tools.drawing.resetting import reset

WRITTEN = Path(__file__).parents[1] / "drawing" / "written"
# Where a folder keeps its keys, and where their documents' paths start.
ARRANGEMENTS = {"answers": ".", "gold": "inbox"}


class Keyed(NamedTuple):
    source: str
    layout: str
    reading: Reading
    answer: AnswerKey

    @property
    def is_written(self) -> bool:
        return self.source == "written"


def read_folders(folders: Sequence[Path], cache: Path) -> list[Keyed]:
    """Only the pages of a file count, not its XML or further attachments; and only its first invoice."""
    options, answers = ReadOptions(), [found for folder in folders for found in _answers(folder)]
    cache = cache / reader_key(options)
    cache.mkdir(parents=True, exist_ok=True)
    kept = {path: cache / f"{hashlib.sha256(path.read_bytes()).hexdigest()}.json.gz" for _, path, _ in answers}
    unread = ((path, path.read_bytes()) for path, saved in kept.items() if not saved.exists())
    with ReaderPool(options, core_count()) as pool:
        for path, reading in pool.map(unread):
            if reading.is_machine_fault:
                raise UserError(f"{path}: {reading.contents[0].error}")
            printed = Reading((Content(next((content.pages for content in reading.contents if content.pages), ())),))
            kept[path].write_bytes(gzip.compress(json.dumps(line_rows(printed)).encode()))
    documents = []
    for folder, path, answer in answers:
        reading = reading_from_rows([_Row(row) for row in json.loads(gzip.decompress(kept[path].read_bytes()))])
        layout = answer.layout or (folder.name if answer.is_benchmark else answer.expected.get("supplier_name"))
        if any(page.lines for page in reading.pages):
            documents.append(Keyed(folder.name, layout or answer.document_id, reading, answer))
    return documents


class _Row(dict):
    """As in a table, a column that a row lacks is null."""

    def __missing__(self, _: str) -> None:
        return None


def _answers(folder: Path) -> Iterator[tuple[Path, Path, AnswerKey]]:
    found = [(start, answer) for keys, start in ARRANGEMENTS.items() for answer in load_gold(folder / keys)]
    if not found:
        raise UserError(f"{folder} has no answer keys in {' or '.join(f'{keys}/' for keys in ARRANGEMENTS)}")
    for start, answer in found:
        if not (path := folder / start / answer.document_id).is_file():
            raise UserError(f"{path} has an answer key, but does not exist")
        if answer.part == 1:
            yield folder, path, answer


def typed_documents(folder: Path) -> Iterator[Keyed]:
    """The tests' pages, as the tests set them. Their keys leave the type out where it is an invoice."""
    for name, text, key in typed_pages(folder):
        is_invoice = not key.get("holds") and key.get("gross", 1) > 0
        answer = _typed_answer(name, {"document_type": "invoice"} | key if is_invoice else key)
        yield Keyed("typed", name, Reading((typeset(text),)), answer)


def written_documents(seed: int, is_clean: bool = False) -> Iterator[Keyed]:
    """The pages that a model wrote from its knowledge of real ones. Each seed sets them in other type."""
    for name, text, key in typed_pages(WRITTEN):
        pages = reset(text, crc32(f"{seed} {name}".encode()), is_clean)
        answer = replace(_typed_answer(name, key), is_benchmark=True, document_type=key["document_type"])
        answer.remarks.update(amount_due=key.get("amount_due"), is_one_document=True)
        yield Keyed("written", name, Reading((Content(pages),)), answer)


def _typed_answer(name: str, key: dict[str, Any]) -> AnswerKey:
    """`false` stands for a value that the page does not give."""
    expected = {field: key[field] or None for field in (*Expected.model_fields, "fees") if field in key}
    expected |= {field: date.fromisoformat(key[field]) for field in expected if field.endswith("_date") and key[field]}
    if key.get("lines"):
        expected["lines"] = tuple(ExpectedLine(description=text or "", amount=amount) for text, amount in key["lines"])
    return AnswerKey(
        name,
        1,
        expected,
        should_hold=bool(key.get("holds")),
        is_bookable=key.get("is_sound", True),
        supplier_aliases=tuple(key.get("supplier_aliases", ())),
        remarks={"quantities": key.get("quantities", ()), "buyer_name": key.get("buyer_name", "")},
    )
