"""The job, and the sensor and schedule that start it."""

import hashlib
import json
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass

import dagster as dg

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.settings import ScheduleSettings
from invoice_assets.publishing.freshness import survey_inputs
from invoice_assets.publishing.generations import current_generation

TICK_SECONDS = 5
# An inbox that never rests must not put the run off for good. A file caught half-written is read again when whole.
LONGEST_WAIT_SECONDS = 300
# A run that was killed or failed is tried again, though nothing has changed.
RETRY_SECONDS = 900
UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
]

process_invoices = dg.define_asset_job(
    "process_invoices", description="Takes in what is new, applies the rules and publishes the report."
)


@dataclass
class Watch:
    """The sensor's cursor. It holds digests, never a listing, as Dagster stores it on every tick."""

    seen: str = ""
    changing_since: float | None = None
    requested: str = ""
    requested_at: float = 0

    def reason_to_wait(self, state: str, now: float) -> str | None:
        """Takes note of a state that is not yet published. None means that a run is due."""
        has_changed, self.seen = state != self.seen, state
        if has_changed:
            self.changing_since = self.changing_since or now
            if now - self.changing_since < LONGEST_WAIT_SECONDS:
                return "Waiting for files to stop changing."
        self.changing_since = None
        if state == self.requested and now - self.requested_at < RETRY_SECONDS:
            return "The last run for these files did not publish. See its log."
        self.requested, self.requested_at = state, now
        return None


def inbox_sensor(company: Company) -> dg.SensorDefinition:
    @dg.sensor(
        job=process_invoices,
        minimum_interval_seconds=TICK_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Starts one run when documents, tables, settings or decisions have changed and come to rest.",
    )
    def new_files(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        if context.instance.get_runs_count(dg.RunsFilter(statuses=UNFINISHED)):
            return dg.SkipReason("A run is under way.")
        state = _unpublished_state(company)
        if state is None:
            context.update_cursor(None)
            return dg.SkipReason("The report is current.")
        watch = Watch(**json.loads(context.cursor or "{}"))
        reason = watch.reason_to_wait(state, time.time())
        context.update_cursor(json.dumps(asdict(watch)))
        return dg.SkipReason(reason) if reason else dg.RunRequest()

    return new_files


def daily_schedule(settings: ScheduleSettings) -> dg.ScheduleDefinition:
    return dg.ScheduleDefinition(
        name="daily_run",
        job=process_invoices,
        cron_schedule=settings.cron,
        execution_timezone=settings.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description="Keeps ages and due dates current, and tries failed downloads again.",
    )


def _unpublished_state(company: Company) -> str | None:
    try:
        digests = survey_inputs(company).digests
    except UserError as error:  # the run that this starts fails with the same message, where people look
        digests = {"error": str(error)}
    if digests == _published_digests(company):
        return None
    return hashlib.sha256(json.dumps(digests).encode()).hexdigest()


def _published_digests(company: Company) -> Mapping[str, str]:
    try:
        return current_generation(company).inputs
    except UserError:
        return {}
