"""A Spark session on Sail."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from pyspark.sql import SparkSession
from pyspark.sql.connect.client.retries import DefaultPolicy
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from invoice_assets.model.schema import Table

# Otherwise PySpark records a stack trace for every column expression, which is most of the cost of planning.
SESSION_DEFAULTS = {"spark.python.sql.dataFrameDebugging.enabled": "false"}


@contextmanager
def spark_session(url: str | None = None, config: Mapping[str, Any] | None = None) -> Iterator[SparkSession]:
    """Connects to an `sc://` URL, or else to a Sail server that lives in this process, on loopback."""
    with ExitStack() as stack:
        if url is None:
            from pysail.spark import SparkConnectServer

            server = SparkConnectServer()
            server.start()
            stack.callback(server.stop)
            url = "sc://{}:{}".format(*server.listening_address or ())
        spark = SparkSession.builder.remote(url).config(map=SESSION_DEFAULTS | dict(config or {})).create()
        stack.callback(spark.stop)
        # The default policy keeps calling a dead server for ten minutes.
        spark.client.set_retry_policies([DefaultPolicy(max_retries=3)])
        yield spark


def spark_schema(table: Table) -> StructType:
    return from_arrow_schema(table.schema)
