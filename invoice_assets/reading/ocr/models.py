"""The networks of this process. They are derived from RapidOCR's on first use and kept in the user's cache folder."""

import json
import os
import platform
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import platformdirs

from invoice_assets.reading.failures import ModelError
from invoice_assets.reading.ocr.networks import Alphabet, open_session
from invoice_assets.reading.ocr.recognition import Recognizer
from invoice_assets.reading.progress import loading_models
from invoice_assets.reading.version import model_version

RECIPE_VERSION = 3

_lock = threading.Lock()
_loaded: list["Models"] = []


class Models:
    def __init__(self, folder: Path) -> None:
        alphabet = Alphabet(np.load(folder / "alphabet.npy"), json.loads((folder / "alphabet.json").read_text()))
        self.detector = open_session(folder / "detector.onnx")
        self.recognizer = Recognizer(open_session(folder / "recognizer.onnx"), alphabet)


def models() -> Models:
    with _lock:
        if not _loaded:
            cv2.setNumThreads(1)
            with loading_models():
                _loaded.append(load_models(models_folder()))
        return _loaded[0]


def models_folder() -> Path:
    cache = os.environ.get("INVOICE_ASSETS_CACHE") or platformdirs.user_cache_dir("invoice-assets")
    return Path(cache) / f"ocr-{RECIPE_VERSION}-{model_version()}-{onnxruntime.__version__}-{platform.machine()}"


def load_models(folder: Path) -> Models:
    """Derives them if they are missing or damaged."""
    if found := _try_loading(folder):
        return found
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if found := _try_loading(folder):
                return found
            _derive(folder)
        return Models(folder)
    except Exception as error:
        raise ModelError(
            f"The OCR models could not be prepared in {folder} (INVOICE_ASSETS_CACHE chooses the place): {error}"
        ) from error


def _try_loading(folder: Path) -> Models | None:
    try:
        return Models(folder)
    except Exception:  # noqa: BLE001 - onnxruntime's errors have no other common base
        return None


def _derive(folder: Path) -> None:
    """In a process of its own, which gives back the memory that it needs."""
    for abandoned in folder.parent.glob(f"{folder.name}.draft*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    draft = folder.with_name(f"{folder.name}.draft{os.getpid()}")
    draft.mkdir()
    command = [sys.executable, "-P", "-m", "invoice_assets.reading.ocr.derivation", str(draft)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(result.stderr.strip().rpartition("\n")[2] or f"exit status {result.returncode}")
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)
