"""The names of one company's definitions, which a key prefix keeps apart from others in a deployment."""

from dataclasses import dataclass

import dagster as dg

from invoice_assets.model.published_tables import RECONCILIATION

JOB = "process_invoices"
# Commands and the sensor take mail before a run starts, so that no run of theirs holds the lock while a server hangs.
NO_FETCHING = {"invoice_assets/fetch": "false"}
# Every other asset has the name of its table.
ASSET_NAMES = {RECONCILIATION.name: "po_reconciliation"}


@dataclass(frozen=True)
class Naming:
    prefix: tuple[str, ...] = ()

    def key(self, name: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, ASSET_NAMES.get(name, name)])

    def __call__(self, name: str) -> str:
        """For an op, a resource, a job or a group, whose names take fewer characters than keys do."""
        return "_".join([*self.prefix, name]).replace("-", "_").replace(".", "_")
