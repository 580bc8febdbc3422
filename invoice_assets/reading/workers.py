"""Reading in child processes, so that a crash or a hang costs one document.

`multiprocessing` is not used: it runs the parent's main module again, and cannot safely fork Sail's threads.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import IO, Any, Self, TypeVar

from invoice_assets.model.limits import ReadOptions
from invoice_assets.model.pages import Content, Reading
from invoice_assets.reading.worker_process import Request, Source

Key = TypeVar("Key")

PROCESS_SECONDS = 300
START_SECONDS = 120.0
MAX_PAGE_THREADS = 2
_SERVE = "from invoice_assets.reading.worker_process import serve; serve()"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def core_count() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _ProcessEndedError(Exception):
    pass


class _Process:
    def __init__(self, *needs: str) -> None:
        environment = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE, *needs], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        self.started_at = time.monotonic()
        self.replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(self.child.stdout,), daemon=True).start()

    def _listen(self, stream: IO[bytes]) -> None:
        try:
            with stream, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self.replies.put(pickle.load(stream))
        finally:
            self.replies.put(("raised", _ProcessEndedError()))

    def ask(self, request: Request) -> Any:
        """Raises queue.Empty when a page runs out of time."""
        assert self.child.stdin
        message = pickle.dumps(request)
        try:
            pickle.dump(message, self.child.stdin)
            self.child.stdin.flush()
        except (OSError, ValueError) as error:
            raise _ProcessEndedError from error
        value: Any
        kind, value = "alive", START_SECONDS
        while kind == "alive":
            kind, value = self.replies.get(timeout=request.options.limits.page_seconds + value)
        if kind == "raised":
            raise value
        return value

    def end(self) -> None:
        assert self.child.stdin
        self.child.kill()
        self.child.wait()
        with suppress(OSError):
            self.child.stdin.close()


_READY: list[_Process] = []


@contextmanager
def started_ahead(*needs: Sequence[str]) -> Iterator[None]:
    """For each, a process that imports those modules and calls those `module:function`s. Pools take them in turn."""
    try:
        _READY.extend(_Process(*names) for names in needs)
        yield
    finally:
        while process := _take_ready():
            process.end()


def _take_ready() -> _Process | None:
    with suppress(IndexError):
        return _READY.pop(0)
    return None


class ReaderPool:
    """Up to `workers` processes, each started when it is first needed. Any thread may own a pool."""

    def __init__(self, options: ReadOptions, workers: int) -> None:
        self.options = options
        self.workers = max(1, workers)
        self._supervisors = ThreadPoolExecutor(self.workers, thread_name_prefix="reader")
        self._processes: dict[int, _Process] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
            processes = list(self._processes.values())
        for process in processes:
            process.end()
        self._supervisors.shutdown(cancel_futures=True)

    def map(
        self, items: Iterable[tuple[Key, Source]], then: Callable[[Reading], Any] | None = None
    ) -> Iterator[tuple[Key, Any]]:
        """Yields each key with its reading, or with `then(reading)` worked out in the child, as documents finish."""
        running: dict[Future[Any], Key] = {}

        def finished() -> Iterator[tuple[Key, Any]]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

        threads = min(self.workers, MAX_PAGE_THREADS)
        for key, data in items:
            running[self._supervisors.submit(self._read, Request(data, self.options, threads, then))] = key
            if len(running) >= 2 * self.workers:
                yield from finished()
        while running:
            yield from finished()

    def _read(self, request: Request) -> Any:
        # A first death may be the machine's doing, or the previous document's, so a fresh process tries again.
        for _ in range(2):
            process = self._own_process()
            try:
                return process.ask(request)
            except _ProcessEndedError:
                process.end()
            except queue.Empty:
                process.end()
                seconds = self.options.limits.page_seconds
                return _fault(
                    request, f"A page took longer to read than the limit of {seconds:g} s (limits.page_seconds)"
                )
        return _fault(request, "The process that read the file crashed or was killed, twice")

    def _own_process(self) -> _Process:
        """Each supervising thread has one, replaced now and then so that no leak can grow."""
        with self._lock:
            if self._is_closed:
                raise RuntimeError("The pool of readers is closed")
            process = self._processes.get(threading.get_ident())
            if process and time.monotonic() - process.started_at >= PROCESS_SECONDS:
                process.end()
            if process is None or process.child.returncode is not None:
                process = self._processes[threading.get_ident()] = _take_ready() or _Process()
            return process


def _fault(request: Request, error: str) -> Any:
    reading = Reading((Content(error=error),), is_machine_fault=True)
    return request.then(reading) if request.then else reading
