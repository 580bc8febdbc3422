"""The engine and the company, as Dagster resources."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, cast

import dagster as dg
from dagster_pyspark import LazyPySparkResource
from pydantic import Field, PrivateAttr
from tqdm import tqdm

from invoice_assets.model.company import Company
from invoice_assets.model.engine import spark_session
from invoice_assets.model.limits import OcrMode
from invoice_assets.orchestration.steps import Run

LOG_SECONDS = 10


class SailResource(LazyPySparkResource):
    """A Spark session on Sail, started when a step first needs it."""

    url: str | None = Field(default=None, description="An sc:// URL. Without one, Sail runs inside the run's process.")
    spark_config: dict[str, Any] = Field(default={}, description="Settings of the Spark session.")
    _cleanup: ExitStack = PrivateAttr(default_factory=ExitStack)

    def _init_session(self) -> None:
        if self._spark_session is None:
            self._spark_session = self._cleanup.enter_context(spark_session(self.url, self.spark_config))  # type: ignore[assignment]

    def teardown_after_execution(self, context: dg.InitResourceContext) -> None:
        self._cleanup.close()


class CompanyRun(dg.ConfigurableResource):
    """Gives assets the `Run` of one company, and holds the company's lock while it lasts."""

    sail: SailResource
    folder: str = Field(description="The company's folder.")
    ocr: str | None = Field(
        default=None, pattern="^(auto|always)$", description="Overrides [reading] ocr in settings.toml."
    )
    shows_bar: bool = Field(default=False, description="Whether long steps draw a progress bar on a terminal.")
    _run: Run = PrivateAttr()

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["CompanyRun"]:
        ocr = cast(OcrMode | None, self.ocr)
        self._run = Run(Company.open(self.folder), lambda: self.sail.spark_session, ocr, self._progress)
        with self._run.holding_lock():
            yield self

    @property
    def run(self) -> Run:
        return self._run

    def _progress(self, items: Iterable[Any], label: str, total: int) -> Iterator[Any]:
        logged_at = time.monotonic()
        # None draws the bar only on a terminal.
        bar = tqdm(items, label, total, unit=" files", leave=False, disable=None if self.shows_bar and total else True)
        for done, item in enumerate(bar, 1):
            if done == total or time.monotonic() - logged_at >= LOG_SECONDS:
                dg.get_dagster_logger().info(f"{label}: {done:,} of {total:,} files")
                logged_at = time.monotonic()
            yield item
