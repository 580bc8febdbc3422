"""Fits the model that reads invoices, on drawn and written documents and on folders of documents with answer keys.

    python -m tools.fit FOLDER...

It prints cross-validated figures, in which no layout is tested by a model that was fitted on it.
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from invoice_assets.evaluation.scores import judge, summarize
from invoice_assets.extraction.invoices import extract_invoices
from invoice_assets.extraction.ranking.model import MODEL_FILE, Model, save_model
from invoice_assets.model.errors import UserError
from invoice_assets.model.invoice import Buyer
from tools.fitting.calibration import calibrate, trials
from tools.fitting.corpus import Keyed, read_folders, written_documents
from tools.fitting.recipe import FOLDS, NETWORKS, fit_network, fold_of, is_set_apart

# One thread each gives the same sums on any number of cores. Freed memory is kept, which saves a tenth of the time.
WORKER_SETTINGS = {
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false",
    "OPENBLAS_NUM_THREADS": "1",
    "JAX_PLATFORMS": "cpu",
    "MALLOC_TOP_PAD_": str(2**28),
    "PYTHONHASHSEED": "0",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, help="each with documents/ and answers/, or inbox/ and gold/")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=MODEL_FILE, help="by default, the package's own model")
    parser.add_argument(
        "--cache", type=Path, default=user_cache_path("invoice-assets") / "fitting", help="for readings and --resume"
    )
    parser.add_argument("--effort", type=float, default=1.0, help="scales the drawn documents and the steps")
    parser.add_argument("--resume", action="store_true", help="reuse the last run's fit on drawn documents")
    options, start = parser.parse_args(), time.monotonic()
    try:
        documents = read_folders(options.folders, options.cache)
    except UserError as error:
        parser.error(str(error))
    documents += filter(is_set_apart, written_documents(options.seed))
    print(f"Read {len(documents)} documents in {time.monotonic() - start:.0f} s", flush=True)
    os.environ.update(WORKER_SETTINGS)
    seeds = range(options.seed * NETWORKS, (options.seed + 1) * NETWORKS)
    with ProcessPoolExecutor(NETWORKS, multiprocessing.get_context("spawn")) as pool:
        fitting = partial(fit_network, documents, options.effort, options.cache, options.resume)
        final, *held_back = zip(*pool.map(fitting, seeds), strict=True)
    trust = cross_validate(documents, [Model(networks, {}) for networks in held_back])
    save_model(Model(final, trust), options.out)
    print(f"Wrote {options.out} after {(time.monotonic() - start) / 60:.1f} minutes. Now raise EXTRACTOR_VERSION.")


def cross_validate(documents: Sequence[Keyed], models: Sequence[Model]) -> dict[str, np.ndarray]:
    """Prints the figures, with each fold trusted as the others suggest, and gives the trust that all of them do."""
    tried = [(fold_of(each), trial) for each in documents for trial in trials(each, models[fold_of(each)])]
    outcomes: dict[str, list] = {document.source: [] for document in documents}
    for fold in range(FOLDS):
        model = models[fold]._replace(trust=calibrate([trial for other, trial in tried if other != fold]))
        for document in (document for document in documents if fold_of(document) == fold):
            invoices = extract_invoices(document.reading, Buyer(), model=model)
            outcomes[document.source].append(judge(document.answer, invoices))
    for source, own in outcomes.items():
        print(f"{source}:", ", ".join(f"{name} {value}" for name, value in summarize(own).items()))
    return calibrate([trial for _, trial in tried])


if __name__ == "__main__":
    main()
