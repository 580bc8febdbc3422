"""`invoice-assets evaluate`: extraction against answer keys."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import click

from invoice_assets.cli.extract import extract_files, with_progress
from invoice_assets.evaluation.gold import AnswerKey, load_gold
from invoice_assets.evaluation.scores import Outcome, judge, summarize
from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.limits import OcrMode
from invoice_assets.model.settings import Settings
from invoice_assets.records.arrivals import load_documents
from invoice_assets.records.originals import original_path

MEANINGS = {
    "documents": "answer keys compared",
    "all_right": "have every header field right",
    "fields": "of header fields are right",
    "line_f1": "mean F1 of the lines",
    "wrongly_trusted": "have no hold, but a wrong number, currency, total or type",
    "silently_wrong": "have no hold, but a wrong header field",
    "touchless": "of sound invoices are all right and not held",
    "held": "of sound invoices are held",
    "unflagged": "should be held and are not",
}
SHARES = ("all_right", "fields", "touchless", "held")


@dataclass(frozen=True)
class Corpus:
    answers: list[AnswerKey]
    files: dict[str, Path]
    settings: Settings


@click.command()
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON objects, a line each; the last is the summary.")
@click.option("--misses", is_flag=True, help="List each document with a wrong field, a needless hold or a missing one.")
@click.option(
    "--ocr",
    type=click.Choice(["auto", "always"]),
    help="With 'always', read every PDF page from its pixels.  [default: the company's setting, or auto]",
)
def evaluate(corpus: Path, as_json: bool, misses: bool, ocr: OcrMode | None) -> None:
    """Compare extraction with answer keys.

    CORPUS is a company folder with gold/, or a folder with documents/ and answers/.
    """
    outcomes = examine(open_corpus(corpus), ocr)
    if misses:
        for outcome in outcomes:
            if outcome.is_miss:
                click.echo(json.dumps(miss_as_json(outcome)) if as_json else miss_as_text(outcome))
    summary = summarize(outcomes)
    click.echo(json.dumps(summary) if as_json else summary_as_text(summary))


def open_corpus(folder: Path) -> Corpus:
    is_company = not (folder / "answers").is_dir()
    answers = load_gold(folder / ("gold" if is_company else "answers"))
    if not answers:
        raise UserError(f"{folder} has no answer keys: there is no JSON file with any in gold/ or answers/")
    files = {answer.document_id: folder / ("inbox" if is_company else "") / answer.document_id for answer in answers}
    settings = Settings()
    if is_company:
        company = Company.open(folder)
        settings = company.settings()
        files |= {name: path for name, path in stored_documents(company).items() if name in files}
    for document_id, path in files.items():
        if not path.is_file():
            hint = " If it is downloaded, or named in intake, run the company first." if is_company else ""
            raise UserError(f"There is an answer key for {document_id}, but no file {path}.{hint}")
    return Corpus(answers, files, settings)


def stored_documents(company: Company) -> dict[str, Path]:
    """A document's ID is fixed when it arrives, so after a run only `records/` knows which bytes it means."""
    if not (company.root / "records").exists():
        return {}
    return {name: original_path(company, document.sha256) for name, document in load_documents(company).items()}


def examine(corpus: Corpus, ocr: OcrMode | None) -> list[Outcome]:
    options = replace(corpus.settings.read_options, ocr=ocr or corpus.settings.reading.ocr)
    paths = list(dict.fromkeys(corpus.files.values()))
    parts = dict(with_progress(extract_files(paths, options, corpus.settings.company.buyer), len(paths)))
    return [judge(answer, parts[corpus.files[answer.document_id]]) for answer in corpus.answers]


def miss_as_json(outcome: Outcome) -> dict[str, object]:
    return {
        "document_id": outcome.answer.document_id,
        "part": outcome.answer.part,
        "holds": outcome.holds,
        "is_wrongly_trusted": outcome.is_wrongly_trusted,
        "is_unflagged": outcome.is_unflagged,
        "wrong_fields": [asdict(item) for item in outcome.wrong],
    }


def miss_as_text(outcome: Outcome) -> str:
    verdict = f"held as {', '.join(outcome.holds)}" if outcome.holds else "not held"
    if outcome.is_wrongly_trusted:
        verdict = "WRONGLY TRUSTED"
    elif outcome.is_unflagged:
        verdict = "NOT HELD, but should be"
    part = f", part {outcome.answer.part}" if outcome.answer.part > 1 else ""
    # repr() keeps a document's control codes from the terminal.
    rows = [f"  {item.field}: expected {item.expected!r}, found {item.found!r}" for item in outcome.wrong]
    return "\n".join([f"{outcome.answer.document_id}{part}: {verdict}", *rows, ""])


def summary_as_text(summary: dict[str, float | None]) -> str:
    rows = []
    for name, value in summary.items():
        figure = "-" if value is None else f"{value:.1%}" if name in SHARES else f"{value:g}"
        rows.append(f"{name:<16}{figure:>7}  {MEANINGS[name]}")
    return "\n".join(rows)
