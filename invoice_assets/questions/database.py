"""Guarded queries on a generation's tables, within limits of time and rows."""

import re
import threading
from collections import Counter
from contextlib import ExitStack, closing

import pyarrow as pa

from invoice_assets.model.schema import Table
from invoice_assets.model.settings import QuestionSettings
from invoice_assets.publishing.generations import Generation
from invoice_assets.questions.answer import Answer, Refusal
from invoice_assets.questions.guard import check_query
from invoice_assets.questions.sail_process import SailProcess

MAX_MESSAGE_CHARACTERS = 600


class Database:
    """Runs one query at a time. The engine starts with the first, and again after it has been stopped."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._engine: _Engine | None = None

    def close(self) -> None:
        with self._lock:
            self._close_engine()

    def run(self, sql: str, generation: Generation, limits: QuestionSettings) -> Answer:
        checked = check_query(sql)
        with self._lock:
            if self._engine and not self._engine.is_usable:
                self._close_engine()
            self._engine = self._engine or _Engine()
            for table in checked.tables:
                self._engine.register(table, generation)
            result = self._engine.collect(checked.sql, limits.row_limit + 1, limits.seconds)
        columns = _distinct_names(result.column_names)
        try:
            rows = result.rename_columns(columns).slice(0, limits.row_limit).to_pylist()
        except (OverflowError, ValueError) as error:
            raise Refusal(f"The query's result cannot be shown: {error}") from error
        return Answer(sql=sql, columns=tuple(columns), rows=rows, is_cut=len(result) > limits.row_limit)

    def _close_engine(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            engine.close()


class _Engine:
    """A server, its session and the views that the session has."""

    def __init__(self) -> None:
        with ExitStack() as resources:
            self._server = resources.enter_context(closing(SailProcess()))
            from invoice_assets.model.engine import spark_session  # slow to import; the server starts meanwhile

            self._spark = resources.enter_context(spark_session(self._server.read_url()))
            # A server on this machine that does not answer has been stopped.
            self._spark.client.set_retry_policies([])  # type: ignore[operator]
            self._resources = resources.pop_all()
        self._views: dict[str, tuple[object, ...]] = {}
        self._is_late = False

    @property
    def is_usable(self) -> bool:
        return not self._is_late and self._server.is_running

    def close(self) -> None:
        self._resources.close()

    def register(self, table: Table, generation: Generation) -> None:
        from invoice_assets.model.engine import spark_schema

        # Numbers start again when output/ is rebuilt, so the path alone does not name the contents.
        version = (generation.path, generation.files.get(f"{table.name}.parquet"))
        if self._views.get(table.name) != version:
            frame = self._spark.read.schema(spark_schema(table)).parquet(generation.table_file(table).as_uri())
            frame.createOrReplaceTempView(table.name)
            self._views[table.name] = version

    def collect(self, sql: str, row_limit: int, seconds: float) -> pa.Table:
        from pyspark.errors import PySparkException

        timer = threading.Timer(seconds, self._stop_late_query)
        timer.start()
        try:
            return self._spark.sql(sql).limit(row_limit).toArrow()
        except (PySparkException, pa.ArrowException) as error:
            if self._is_late:
                reason = f"The query was stopped after {seconds:g} s: seconds in [questions] of settings.toml."
                raise Refusal(reason) from error
            raise Refusal(_explanation(str(error))) from error
        finally:
            timer.cancel()
            timer.join()

    def _stop_late_query(self) -> None:
        self._is_late = True
        self._server.kill()


def _explanation(message: str) -> str:
    if message.startswith("attribute") and (names := re.findall(r'Identifier\("(.*?)"\)', message)):
        return f"There is no column {'.'.join(names)} here, or more than one table has it."
    return f"The query failed: {message.strip()[:MAX_MESSAGE_CHARACTERS]}"


def _distinct_names(names: list[str]) -> list[str]:
    """A row is a mapping, in which a second column of the same name would hide the first."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return distinct
