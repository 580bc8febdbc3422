"""The engine, the company and its tables, as Dagster resources."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import dagster as dg
from dagster_pyspark import LazyPySparkResource
from pydantic import Field, PrivateAttr

from invoice_assets.model.company import Company
from invoice_assets.model.engine import spark_session
from invoice_assets.model.limits import OcrMode
from invoice_assets.model.schema import Table
from invoice_assets.orchestration.metadata import previewed
from invoice_assets.orchestration.naming import Naming
from invoice_assets.publishing.freshness import Survey, locked_survey
from invoice_assets.storage.tables import MissingTableError, StoredTable, TableStore

DECLARED: dict[str, Table] = {}
"""The table of each asset, by name."""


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


@dataclass
class ParquetIOManager(dg.IOManager):
    """Keeps a company's tables as Parquet. An asset gets a pyarrow Table, or a Spark DataFrame if annotated so."""

    store: TableStore
    sail: SailResource
    has_previews: bool = True

    def handle_output(self, context: dg.OutputContext, obj: StoredTable) -> None:
        self.store.commit(obj)
        if self.has_previews:
            context.add_output_metadata(previewed(obj))

    def load_input(self, context: dg.InputContext) -> Any:
        assert context.upstream_output
        stored = self.found(context.upstream_output.definition_metadata["dagster/table_name"])
        kind = context.dagster_type.typing_type
        # An asset of ours opens its inputs only if it is not reused.
        return stored if kind is StoredTable else self.opened(stored, kind)

    def found(self, name: str) -> StoredTable:
        if stored := self.store.find(DECLARED[name]):
            return stored
        raise MissingTableError(name)

    def sound(self, name: str) -> StoredTable:
        return self.opened(self.found(name), StoredTable)

    def opened(self, stored: StoredTable, kind: Any) -> Any:
        return stored.opened(kind, lambda: self.sail.spark_session)


@dataclass(frozen=True)
class LockedCompany:
    survey: Survey
    shows_bar: bool = False
    """Whether long steps draw a progress bar on a terminal. No UI shows such a run."""


def company_resources(
    company: Company, naming: Naming, *, ocr: OcrMode | None = None, shows_bar: bool = False
) -> dict[str, dg.ResourceDefinition]:
    """They take no run config: whoever can start a run must not be able to point it at another folder or engine."""

    @dg.resource(description="One company, whose lock it holds for as long as the run lasts.")
    def locked() -> Iterator[LockedCompany]:
        with locked_survey(company, ocr) as survey:
            yield LockedCompany(survey, shows_bar)

    def tables(context: dg.InitResourceContext) -> Any:
        settings = company.settings()
        sail = SailResource(url=settings.engine.url)
        try:
            yield ParquetIOManager(TableStore(settings.storage.url or company.output.as_uri()), sail, not shows_bar)
        finally:
            sail.teardown_after_execution(context)

    return {
        naming("company"): locked,
        naming("tables"): dg.IOManagerDefinition(tables, description=ParquetIOManager.__doc__),
    }
