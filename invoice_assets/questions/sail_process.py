"""A Sail server in a child process, on loopback.

Sail does not interrupt a query that is busy computing, such as a large cross join. Only a process can be stopped.
"""

import os
import signal
import subprocess
import sys

SETTINGS = {
    # By default a session ends for good after 900 idle seconds, and memory is unbounded.
    "SAIL_SPARK__SESSION_TIMEOUT_SECS": str(10 * 365 * 24 * 3600),
    "SAIL_RUNTIME__MEMORY_POOL__TYPE": "greedy",
    "SAIL_RUNTIME__MEMORY_POOL__GREEDY__MAX_SIZE": str(2 * 1024**3),
    "SAIL_RUNTIME__TEMPORARY_FILES__MAX_SIZE": "0",
    "SAIL_MODE": "local",
    # A failed query is reported through its answer.
    "RUST_LOG": "off",
}


class SailProcess:
    def __init__(self) -> None:
        command = [sys.executable, "-P", __file__]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | SETTINGS, text=True
        )

    def read_url(self) -> str:
        """Waits until the server listens."""
        assert self._process.stdout
        if url := self._process.stdout.readline().strip():
            return url
        raise RuntimeError("The query engine did not start.")

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        with self._process:
            self.kill()


def _serve_until_parent_ends() -> None:
    from pysail.spark import SparkConnectServer

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    server = SparkConnectServer()
    server.start()
    print("sc://{}:{}".format(*server.listening_address or ()), flush=True)
    sys.stdin.read()
    os._exit(0)  # an orderly exit would wait for a running query


if __name__ == "__main__":
    _serve_until_parent_ends()
