"""The sensor and the schedule that start a company's job."""

import json
import time
from dataclasses import asdict, dataclass

import dagster as dg

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.settings import ScheduleSettings
from invoice_assets.orchestration.mail_poller import MailPoller
from invoice_assets.orchestration.naming import JOB, NO_FETCHING, Naming
from invoice_assets.publishing.freshness import Survey
from invoice_assets.publishing.generations import last_generation
from invoice_assets.storage.files import digest_of

# The daemon looks at its sensors every 5 s. Asked for just that, it finds every other look a moment too early.
TICK_SECONDS = 4
# An inbox that never rests must not put the run off for good. A file caught half-written is read again when whole.
LONGEST_WAIT_SECONDS = 300
# A run that was killed or failed is tried again, though nothing has changed.
RETRY_SECONDS = 900
# A run holds the company's lock from just after it starts until just before it ends.
DEAD_AFTER_SECONDS = 15
UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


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


def inbox_sensor(company: Company, naming: Naming, *, owns_instance: bool) -> dg.SensorDefinition:
    """Where the Dagster instance is the company's own, so is every run, such as one from "Materialize all"."""
    job_name = None if owns_instance else naming(JOB)
    poller = MailPoller(company)

    @dg.sensor(
        name=naming("new_files"),
        job_name=naming(JOB),
        minimum_interval_seconds=TICK_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Takes new mail, and starts one run when any input has changed and come to rest.",
    )
    def new_files(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        poller.tick(time.monotonic())
        unfinished = context.instance.get_runs(dg.RunsFilter(job_name=job_name, statuses=UNFINISHED))
        if dead := [run for run in unfinished if _is_dead(context.instance, run, company)]:
            for run in dead:
                context.instance.report_run_failed(run, "Its process is gone: nothing holds the company's lock.")
            context.update_cursor(None)
        if unfinished:
            return dg.SkipReason("A run is under way.")
        last = context.instance.get_runs(dg.RunsFilter(job_name=naming(JOB)), limit=1)
        state = _unpublished_state(company, has_failed=any(run.is_failure for run in last))
        if state is None:
            context.update_cursor(None)
            return dg.SkipReason("The report is current.")
        watch = Watch(**json.loads(context.cursor or "{}"))
        reason = watch.reason_to_wait(state, time.time())
        context.update_cursor(json.dumps(asdict(watch)))
        return dg.SkipReason(reason) if reason else dg.RunRequest(tags=NO_FETCHING)

    return new_files


def daily_schedule(settings: ScheduleSettings, naming: Naming) -> dg.ScheduleDefinition:
    return dg.ScheduleDefinition(
        name=naming("daily_run"),
        job_name=naming(JOB),
        cron_schedule=settings.cron,
        execution_timezone=settings.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description="Keeps ages and due dates current, and tries failed downloads again.",
    )


def _is_dead(instance: dg.DagsterInstance, run: dg.DagsterRun, company: Company) -> bool:
    """Dagster does not watch local processes, so a run that was killed with it would stay started for good."""
    if run.status not in (dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING) or company.is_locked():
        return False
    events = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
    return all(time.time() - event.timestamp > DEAD_AFTER_SECONDS for event in events)


def _unpublished_state(company: Company, *, has_failed: bool) -> str | None:
    """After a failure, a run is due even if the inputs are put back as they were, or the graph would stay red."""
    published = last_generation(company)
    try:
        digests = Survey(company, published.ocr if published else None).digests()
    except UserError as error:  # the run that this starts fails with the same message, where people look
        digests = {"error": str(error)}
    return None if published and digests.items() <= published.inputs.items() and not has_failed else digest_of(digests)
