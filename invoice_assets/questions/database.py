"""Guarded queries on a generation's tables, on a Sail server inside this process."""

import threading
import time
from collections import Counter
from contextlib import ExitStack
from typing import TYPE_CHECKING

from invoice_assets.model.schema import Table
from invoice_assets.model.settings import QuestionSettings
from invoice_assets.publishing.generations import Generation
from invoice_assets.questions.answer import Answer, Refusal
from invoice_assets.questions.guard import check_query

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import SparkSession

# Sail ends a session for good once it has been idle for 900 s.
IDLE_SECONDS = 600
MAX_MESSAGE_CHARACTERS = 600


class Database:
    """Runs one query at a time. The engine starts with the first, so a refusal costs nothing."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._resources = ExitStack()
        self._spark: SparkSession | None = None
        self._used_at = 0.0
        self._views: dict[str, tuple[object, ...]] = {}

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def run(self, sql: str, generation: Generation, limits: QuestionSettings) -> Answer:
        checked = check_query(sql)
        with self._lock:
            spark = self._session()
            for table in checked.tables:
                self._register(spark, table, generation)
            result = _collect(spark, checked.sql, limits)
        columns = _distinct_names(result.column_names)
        rows = result.rename_columns(columns).slice(0, limits.row_limit).to_pylist()
        return Answer(sql=sql, columns=tuple(columns), rows=rows, is_cut=len(result) > limits.row_limit)

    def _session(self) -> "SparkSession":
        from invoice_assets.model.engine import spark_session

        if time.time() - self._used_at > IDLE_SECONDS:
            self._disconnect()
        if self._spark is None:
            self._spark = self._resources.enter_context(spark_session())
        self._used_at = time.time()
        return self._spark

    def _disconnect(self) -> None:
        self._spark = None
        self._views.clear()
        self._resources.close()

    def _register(self, spark: "SparkSession", table: Table, generation: Generation) -> None:
        from invoice_assets.model.engine import spark_schema

        # Numbers start again when output/ is rebuilt, so the path alone does not name the contents.
        version = (generation.path, generation.files.get(f"{table.name}.parquet"))
        if self._views.get(table.name) != version:
            frame = spark.read.schema(spark_schema(table)).parquet(generation.table_file(table).as_uri())
            frame.createOrReplaceTempView(table.name)
            self._views[table.name] = version


def _collect(spark: "SparkSession", sql: str, limits: QuestionSettings) -> "pa.Table":
    """One row more than the limit, if there is one."""
    from pyspark.errors import PySparkException

    is_late = threading.Event()

    def interrupt() -> None:
        is_late.set()
        spark.interruptAll()

    timer = threading.Timer(limits.seconds, interrupt)
    timer.start()
    try:
        result = spark.sql(sql).limit(limits.row_limit + 1).toArrow()
    except PySparkException as error:
        if not is_late.is_set():
            raise Refusal(f"The query failed: {str(error).strip()[:MAX_MESSAGE_CHARACTERS]}") from error
    finally:
        timer.cancel()
        timer.join()
    if is_late.is_set():
        raise Refusal(f"The query was stopped after {limits.seconds:g} s, the limit in [questions] of settings.toml.")
    return result


def _distinct_names(names: list[str]) -> list[str]:
    """A row is a mapping, in which a second column of the same name would hide the first."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return distinct
