"""Running the rules again in the background."""

import threading
import traceback
from collections.abc import Callable
from concurrent import futures

from invoice_assets.model.errors import UserError


class Reruns:
    """Requests that come during a run are all served by one more run."""

    def __init__(self, run: Callable[[], object]) -> None:
        self._run, self._worker, self._lock = run, futures.ThreadPoolExecutor(1, "reruns"), threading.Lock()
        self._last: futures.Future | None = None
        self._ended = threading.Condition()
        self.error: str | None = None

    @property
    def is_running(self) -> bool:
        return self._last is not None and not self._last.done()

    def request(self) -> None:
        with self._lock:
            earlier, self._last = self._last, self._worker.submit(self._work)
            self._last.add_done_callback(self._announce)
            if earlier:
                earlier.cancel()  # which stops only one that has not begun

    def wait(self) -> None:
        while self._last and self.is_running:
            futures.wait([self._last])

    def wait_for_one(self, seconds: float) -> None:
        """Until the run that is under way has ended, though another may follow."""
        with self._ended:
            if self.is_running:
                self._ended.wait(seconds)

    def _announce(self, _: futures.Future) -> None:
        with self._ended:
            self._ended.notify_all()

    def _work(self) -> None:
        try:
            self._run()
            self.error = None
        except UserError as error:
            self.error = str(error)
        except Exception as error:
            self.error = f"{type(error).__name__}: {error}"
            traceback.print_exc()
            raise
