"""Sail and its only client in a child process, which takes queries through a pipe. No port serves the tables.

Sail does not interrupt a query that is busy computing, such as a large cross join. Only a process can be stopped.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress

import pyarrow as pa

from invoice_assets.model.schema import Table

SETTINGS = {
    # By default, memory is unbounded.
    "SAIL_RUNTIME__MEMORY_POOL__TYPE": "greedy",
    "SAIL_RUNTIME__MEMORY_POOL__GREEDY__MAX_SIZE": str(2 * 1024**3),
    "SAIL_RUNTIME__TEMPORARY_FILES__MAX_SIZE": "0",
    "SAIL_MODE": "local",
    # A failed query is reported through its answer.
    "RUST_LOG": "off",
}


class QueryProcess:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", __name__]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | SETTINGS
        )
        self._is_ready = False

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def collect(self, sql: str, views: Mapping[Table, str], row_limit: int, seconds: float) -> pa.Table | str:
        """The rows, or the engine's complaint. `views` are the files of tables to register first."""
        assert self._process.stdin and self._process.stdout
        timer = threading.Timer(seconds, self._process.kill)
        try:
            self._is_ready = self._is_ready or pickle.load(self._process.stdout)
            timer.start()
            pickle.dump((sql, views, row_limit), self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError, ValueError) as error:  # the last if it was closed meanwhile
            self.close()
            if timer.finished.wait(0.1):
                raise TimeoutError from error
            return "the engine stopped"
        finally:
            timer.cancel()

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


def _serve() -> None:
    from pyspark.errors import PySparkException

    from invoice_assets.model.engine import spark_schema, spark_session
    from invoice_assets.reading.worker_process import receive

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=receive, args=(sys.stdin.buffer, requests), daemon=True).start()
    with spark_session() as spark:
        reply: object = True
        while True:
            pickle.dump(reply, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            sql, views, row_limit = requests.get()
            try:
                for table, url in views.items():
                    spark.read.schema(spark_schema(table)).parquet(url).createOrReplaceTempView(table.name)
                reply = spark.sql(sql).limit(row_limit).toArrow()
            except (PySparkException, pa.ArrowException) as error:
                reply = str(error)


if __name__ == "__main__":
    _serve()
