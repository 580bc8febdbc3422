"""The child process that reads documents: requests arrive on stdin and replies leave on stdout, both pickled."""

import gc
import os
import pickle
import pkgutil
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from typing import IO, Any, NamedTuple

from invoice_assets.model.limits import ReadOptions
from invoice_assets.model.pages import Reading
from invoice_assets.model.process import tune_process
from invoice_assets.reading import progress
from invoice_assets.reading.failures import ModelError

Source = bytes | Callable[[], Reading]
"""A file to read, or what gives a reading that was made before."""


class Request(NamedTuple):
    source: Source
    options: ReadOptions
    threads: int
    then: Callable[[Reading], Any] | None


def serve() -> None:
    """Replies are pairs: any number of ("alive", extra seconds), then ("done", result) or ("raised", exception)."""
    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    replies, sending = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)  # a library that prints must not corrupt the replies

    def send(kind: str, value: object) -> None:
        message = pickle.dumps((kind, value))
        with sending:
            replies.write(message)
            replies.flush()

    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=receive, args=(sys.stdin.buffer, requests), daemon=True).start()
    progress.listeners.append(lambda seconds: send("alive", seconds))
    for needed in map(pkgutil.resolve_name, sys.argv[1:]):
        if callable(needed):
            needed()
    while True:
        try:
            send("done", _answer(pickle.loads(requests.get())))
        except ModelError as error:
            send("raised", error)
        except Exception:  # noqa: BLE001 - a bug, which the parent raises
            send("raised", RuntimeError(f"A reading process failed:\n{traceback.format_exc()}"))
        gc.collect(1)  # of what this document left, so it is quick


def receive(stream: IO[bytes], requests: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends, and so ends this process, even in the middle of a page."""
    try:
        while True:
            requests.put(pickle.load(stream))
    finally:
        os._exit(0)


def rows_or_fault(rows_of: Callable[[Reading], list[Any]], reading: Reading) -> list[Any] | str:
    if reading.is_machine_fault:
        return str(reading.contents[0].error)
    try:
        return rows_of(reading)
    except Exception as error:  # noqa: BLE001 - one odd document must not stop every other from being paid
        return f"A fault in Invoice Assets stopped the work on it: {error!r}"


def _answer(request: Request) -> object:
    from invoice_assets.reading.document import read_document

    progress.restart_clock()
    source = request.source
    reading = source() if callable(source) else read_document(source, request.options, request.threads)
    if request.then is None:
        return reading
    progress.restart_clock(request.options.limits.page_seconds * len(reading.pages))
    return request.then(reading)
