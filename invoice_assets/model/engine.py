"""A Spark session on Sail."""

import os
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, cast

import grpc
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.connect.client import DefaultChannelBuilder
from pyspark.sql.connect.client.retries import DefaultPolicy
from pyspark.sql.connect.session import SparkSession as ConnectSession
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from invoice_assets.model.ports import closed_port
from invoice_assets.model.schema import Table

# Otherwise PySpark records a stack trace for every column expression, which is most of the cost of planning.
SESSION_DEFAULTS = {"spark.python.sql.dataFrameDebugging.enabled": "false"}
# Sail ends a session that is idle for 900 s. It also pings a client that is silent for 60 s, and hangs up if it is
# itself too busy to read the reply within 10 s.
HEARTBEAT_SECONDS = 20
# Each spares a small query some of its fixed cost. Apache Spark stores them, and takes no notice.
SAIL_SETTINGS = ("execution.minimum_parallel_output_files = 1", "optimizer.enable_dynamic_filter_pushdown = false")
FOREVER = 2**31 - 1


@contextmanager
def spark_session(url: str | None = None, config: Mapping[str, Any] | None = None) -> Iterator[SparkSession]:
    """Connects to an `sc://` URL, or else to a Sail server that lives in this process and serves no other client."""
    # Where the whole of PySpark is installed, this keeps its functions from looking for Java.
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    with ExitStack() as stack:
        channels = DefaultChannelBuilder(url) if url else stack.enter_context(_embedded_server())
        spark = ConnectSession.builder.channelBuilder(channels).create()
        stack.callback(spark.stop)
        # The default policy keeps calling a dead server for ten minutes, so it goes before the first call.
        spark.client.set_retry_policies([DefaultPolicy(max_retries=3)])
        if not url:  # there is no connection to make again, and providing for one costs further calls on each query
            spark.client.disable_reattachable_execute()
        for name, value in (SESSION_DEFAULTS | dict(config or {})).items():
            with suppress(AnalysisException):  # Apache Spark fixes some as it starts
                spark.conf.set(name, value)
        for setting in SAIL_SETTINGS:
            spark.sql(f"SET datafusion.{setting}")
        stack.enter_context(_heartbeat(spark))
        yield cast(SparkSession, spark)


def spark_schema(table: Table) -> StructType:
    return from_arrow_schema(table.schema)


class _OneChannel(DefaultChannelBuilder):
    """A connection that is made at once and kept, as it cannot be made again."""

    def __init__(self, host: str, port: int) -> None:
        options = [("grpc.client_idle_timeout_ms", FOREVER), ("grpc.enable_http_proxy", 0)]
        super().__init__(f"sc://{host}:{port}", options)
        self.channel = self._insecure_channel(self.endpoint)
        self.channel.unary_unary("/grpc.health.v1.Health/Check")(b"")

    def toChannel(self) -> grpc.Channel:
        return self.channel


@contextmanager
def _embedded_server() -> Iterator[_OneChannel]:
    """Sail listens only on TCP, has no authentication, and runs any Python that a client sends."""
    from pysail.spark import SparkConnectServer

    # A process that is suspended sends no heartbeat.
    os.environ["SAIL_SPARK__SESSION_TIMEOUT_SECS"] = str(FOREVER)
    with ExitStack() as stack:
        server = SparkConnectServer()
        server.start()
        stack.callback(server.stop)
        address = server.listening_address
        assert address
        channels = _OneChannel(*address)
        stack.callback(channels.channel.close)
        if sys.platform == "linux":
            stack.enter_context(closed_port(address))
        yield channels


@contextmanager
def _heartbeat(spark: ConnectSession) -> Iterator[None]:
    is_over = threading.Event()

    def beat() -> None:
        while not is_over.wait(HEARTBEAT_SECONDS):
            with suppress(PySparkException, ValueError):  # the run's own next call reports a lost engine
                spark.conf.get("spark.sql.session.timeZone")

    threading.Thread(target=beat, name="engine heartbeat", daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


def read_parquet(spark: SparkSession, urls: Sequence[str], schema: StructType) -> DataFrame:
    """Without files, the limit tells the planner that there are no rows, so it drops whatever is joined to them."""
    reader = spark.read.schema(ddl(schema))
    return reader.parquet(*urls) if urls else reader.parquet("file:///no-rows/").limit(0)


def ddl(schema: StructType) -> str:
    """Given a StructType, Sail tags each field with empty metadata, and then fails on some unions with other fields."""
    return ", ".join(f"`{field.name}` {field.dataType.simpleString()}" for field in schema)
