"""Running the rules again in the background."""

import threading
from collections.abc import Callable

from invoice_assets.model.errors import UserError


class Reruns:
    """Requests that come during a run are all served by one more run."""

    def __init__(self, run: Callable[[], object]) -> None:
        self._run = run
        self._changed = threading.Condition()
        self._is_requested = False
        self.is_running = False
        self.error: str | None = None

    def request(self) -> None:
        with self._changed:
            self._is_requested = True
            if not self.is_running:
                self.is_running = True
                threading.Thread(target=self._work, name="reruns", daemon=True).start()

    def wait(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.is_running)

    def _work(self) -> None:
        try:
            while self._take_request():
                try:
                    self._run()
                    self.error = None
                except UserError as error:
                    self.error = str(error)
        except Exception as error:
            self.error = f"{type(error).__name__}: {error}"
            self._stop()
            raise

    def _take_request(self) -> bool:
        with self._changed:
            was_requested, self._is_requested = self._is_requested, False
            if not was_requested:
                self._stop()
            return was_requested

    def _stop(self) -> None:
        with self._changed:
            self.is_running = False
            self._changed.notify_all()
