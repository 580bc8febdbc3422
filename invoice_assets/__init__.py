"""Read supplier invoices, check them, find duplicates and reconcile them with purchase orders."""

import os

# Each library reads its switch when it is imported, so these must be set first, in every worker too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("RUST_LOG", "error")
