"""How a function from tables to tables becomes an asset that is reused while its code and inputs stand."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import dagster as dg
import pyarrow as pa
from pyspark.sql import DataFrame

from invoice_assets.model.schema import Table
from invoice_assets.orchestration.metadata import check_result, described
from invoice_assets.orchestration.naming import NO_FETCHING, Naming
from invoice_assets.orchestration.resources import DECLARED, LockedCompany
from invoice_assets.orchestration.step import Step
from invoice_assets.publishing.freshness import code_version
from invoice_assets.storage.files import digest_of
from invoice_assets.storage.tables import Origin, StoredTable


@dataclass(frozen=True)
class TableCheck:
    name: str
    description: str
    faults: Callable[[StoredTable], list[str]]


@dataclass(frozen=True)
class TableAsset:
    """`compute` takes a `Step`, and then its upstream tables by name, each as it is annotated."""

    compute: Callable[..., Any]
    tables: Sequence[Table]
    group: str
    reads: Sequence[str] = ()
    """What it reads from outside the graph, as `Survey` names it."""
    state: Callable[[LockedCompany], object] = lambda company: None
    """Anything else that the rows depend on. The asset may change it itself, as it does the records."""
    fetch: Callable[[Step], object] = lambda step: None
    """Brings what it reads from the network, before that is surveyed. A run tagged `NO_FETCHING` leaves it out."""
    checks: Sequence[TableCheck] = field(default=())
    """Of its first table. They warn, and stop nothing."""

    def __post_init__(self) -> None:
        DECLARED.update({table.name: table for table in self.tables})

    @property
    def upstream(self) -> dict[str, Any]:
        _, *parameters = inspect.signature(self.compute).parameters.values()
        return {parameter.name: parameter.annotation for parameter in parameters}

    def definition(self, naming: Naming) -> dg.AssetsDefinition:
        first = naming.key(self.tables[0].name)
        shared: dict[str, Any] = {
            "group_name": naming(self.group),
            "code_version": code_version(),
            "is_required": False,
        }

        @dg.multi_asset(
            name=naming(self.tables[0].name),
            ins={name: dg.AssetIn(naming.key(name), dagster_type=StoredTable) for name in self.upstream},
            outs={
                table.name: dg.AssetOut(
                    key=naming.key(table.name), io_manager_key=naming("tables"), **shared, **described(table)
                )
                for table in self.tables
            },
            check_specs=[
                dg.AssetCheckSpec(each.name, asset=first, description=each.description) for each in self.checks
            ],
            required_resource_keys={naming("company"), naming("tables")},
            can_subset=True,
        )
        def materialize(context: dg.AssetExecutionContext, **inputs: StoredTable) -> Iterator[Any]:
            step = Step(*(getattr(context.resources, naming(name)) for name in ("company", "tables")))
            selected = [table for table in self.tables if naming.key(table.name) in context.selected_asset_keys]
            if selected and not NO_FETCHING.items() <= context.run.tags.items():
                self.fetch(step)
            for stored in self._materialized(step, selected, inputs) if selected else ():
                version = dg.DataVersion(stored.origin.version[:16])
                yield dg.MaterializeResult(
                    asset_key=naming.key(stored.table.name), value=stored, metadata=step.metadata, data_version=version
                )
            for check in self.checks:
                if dg.AssetCheckKey(first, check.name) in context.selected_asset_check_keys:
                    faults = check.faults(step.io.sound(self.tables[0].name))
                    yield check_result(faults, check_name=check.name, severity=dg.AssetCheckSeverity.WARN)

        return materialize

    def _materialized(
        self, step: Step, wanted: Sequence[Table], inputs: Mapping[str, StoredTable]
    ) -> list[StoredTable]:
        origin = Origin(
            observed=step.survey.digests(["product version", *self.reads]),
            inputs={name: stored.origin.version for name, stored in inputs.items()},
        )

        def key() -> str:
            return digest_of(origin.observed, origin.inputs, self.state(step.locked))

        found, wanted_key = [step.io.store.find(table) for table in wanted], key()
        reused = [each for each in found if each and each.origin.key == wanted_key and each.is_sound]
        step.metadata["reused"] = len(reused) == len(wanted)
        if step.metadata["reused"]:
            return reused
        with step:
            made = self.compute(
                step, **{name: step.io.opened(inputs[name], kind) for name, kind in self.upstream.items()}
            )
            drafts = made if isinstance(made, list) else [self._draft(step, made)]
        origin = replace(origin, key=key() if step.is_final else None)
        return [_with_origin(draft, origin) for draft in drafts if draft.table in wanted]

    def _draft(self, step: Step, rows: pa.Table | DataFrame | StoredTable | None) -> StoredTable:
        if isinstance(rows, DataFrame):
            return step.workspace.write(self.tables[0], rows)
        return rows if isinstance(rows, StoredTable) else step.io.store.draft(self.tables[0], rows)


def table_asset(*tables: Table, **options: Any) -> Callable[[Callable[..., Any]], TableAsset]:
    return lambda compute: TableAsset(compute, tables, **options)


def _with_origin(draft: StoredTable, origin: Origin) -> StoredTable:
    """The engine writes rows in no fixed order, so their version is that of what they came from."""
    version = (
        draft.origin.version or origin.key or digest_of(origin.observed, origin.inputs, sorted(draft.files.values()))
    )
    return replace(draft, origin=replace(origin, version=version))
