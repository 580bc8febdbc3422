import itertools
import shutil
import subprocess
import sys
from functools import partial

import pytest

from invoice_assets.model.limits import Limits, ReadOptions
from invoice_assets.orchestration.running import WORKERS_NEED
from invoice_assets.reading import workers
from invoice_assets.reading.failures import ModelError
from invoice_assets.reading.ocr import models
from invoice_assets.reading.ocr.recognition import text_of
from invoice_assets.reading.ocr.samples import sample_strips
from invoice_assets.reading.ocr.strips import read_fast
from invoice_assets.reading.workers import ReaderPool
from tests.companies import CHECKOUT
from tests.reading import mishaps
from tests.reading.pages import invoice, pdf, picture, read, saved

PDF, XML = pdf(invoice), b"<Invoice/>"


def results(documents, then=None, count=1, **limits):
    with ReaderPool(ReadOptions(limits=Limits(**limits)), count) as pool:
        return dict(pool.map(enumerate(documents), then))


def test_workers_read_what_this_process_reads():
    assert results([PDF, XML, b""], count=2) == {0: read(PDF), 1: read(XML), 2: read(b"")}


def test_input_is_taken_only_as_it_is_needed():
    numbers = itertools.count()
    with ReaderPool(ReadOptions(), 2) as pool:
        next(pool.map((number, XML) for number in numbers))
    assert next(numbers) <= 5


def test_a_process_started_ahead_is_used_or_else_ended():
    with workers.started_ahead(*WORKERS_NEED, ()):
        ahead = [process.child for process in workers._READY]
        assert [results([XML], mishaps.process_id)[0] for _ in WORKERS_NEED] == [child.pid for child in ahead[:-1]]
    assert None not in [child.poll() for child in ahead]


def test_a_crash_costs_one_document():
    found = results([XML, PDF, XML], mishaps.crash)
    assert found[1] == ("The process that read the file crashed or was killed, twice", True)
    assert found[0] == found[2] == (None, False)


def test_a_worker_that_is_killed_once_is_tried_again(tmp_path):
    assert results([PDF], partial(mishaps.crash_once, tmp_path / "crashed")) == {0: (None, False)}
    assert (tmp_path / "crashed").exists()


def test_a_hang_costs_one_document():
    found = results([PDF, XML], mishaps.hang, page_seconds=1.5)
    assert found == {
        0: ("A page took longer to read than the limit of 1.5 s (limits.page_seconds)", True),
        1: (None, False),
    }


def test_workers_are_replaced_now_and_then(monkeypatch):
    monkeypatch.setattr(workers, "PROCESS_SECONDS", 0)
    assert len(set(results([XML] * 5, mishaps.process_id).values())) == 5


def test_a_bug_is_raised_in_the_caller():
    with pytest.raises(RuntimeError, match="a slip in the extractor"):
        results([XML], mishaps.bug)


def test_a_busy_worker_dies_with_a_parent_that_is_killed():
    script = (
        "from tests.reading.mishaps import announce_and_hang\n"
        "from invoice_assets.reading.workers import ReaderPool, ReadOptions\n"
        "list(ReaderPool(ReadOptions(), 1).map([(0, b'')], announce_and_hang))"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=CHECKOUT, stderr=subprocess.PIPE) as parent:
        assert int(parent.stderr.readline()) != parent.pid
        parent.kill()
        parent.communicate(timeout=60)  # the worker shares the pipe, which closes only when it has gone


def test_a_model_that_does_not_load_is_raised_in_the_caller(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("INVOICE_ASSETS_CACHE", str(tmp_path / "file"))
    with pytest.raises(ModelError, match="INVOICE_ASSETS_CACHE"):
        results([saved(picture())])


def test_damaged_models_are_derived_again(tmp_path):
    models.models()
    folder = shutil.copytree(models.models_folder(), tmp_path / "models")
    (folder / "recognizer.onnx").write_bytes(b"half a model")
    recognizer = models.load_models(folder).recognizer
    strips = list(sample_strips(10, seed=9))
    assert sum(text_of(read_fast(recognizer, strip)) == text for text, strip in strips) >= 8
