import subprocess
import sys
from pathlib import Path

import dagster as dg
import pytest
from dagster._daemon.sensor import MIN_INTERVAL_LOOP_TIME

from invoice_assets import orchestration
from invoice_assets.orchestration import automation
from invoice_assets.orchestration.automation import LONGEST_WAIT_SECONDS, RETRY_SECONDS, Watch, inbox_sensor
from invoice_assets.orchestration.naming import JOB, Naming
from invoice_assets.publishing.freshness import Survey
from invoice_assets.publishing.generations import publish
from tests.companies import CHECKOUT, wait_until

HOLDS_LOCK = """
import sys
from invoice_assets.model.company import Company
with Company.open(sys.argv[1]).lock():
    sys.stdin.read()
"""


@pytest.fixture
def instance():
    with dg.DagsterInstance.ephemeral() as instance:
        yield instance


@pytest.fixture
def asks_for_run(company, instance):
    """Ticks the sensor of a company whose report is current."""
    publish(company, [], inputs=Survey(company).digests(), table_dates={})
    sensor, context = inbox_sensor(company, Naming(), owns_instance=True), dg.build_sensor_context(instance=instance)
    return lambda: isinstance(sensor(context), dg.RunRequest)


def test_a_run_whose_process_is_gone_is_failed_and_made_again(company, instance, asks_for_run, monkeypatch):
    monkeypatch.setattr(automation, "DEAD_AFTER_SECONDS", 0)
    run = instance.add_run(dg.DagsterRun(JOB, status=dg.DagsterRunStatus.STARTED))
    with subprocess.Popen([sys.executable, "-c", HOLDS_LOCK, company.root], stdin=subprocess.PIPE):
        wait_until(company.is_locked)
        assert not asks_for_run() and instance.get_run_by_id(run.run_id).status == dg.DagsterRunStatus.STARTED
    assert [asks_for_run() for _ in range(4)] == [False, False, True, False]
    assert instance.get_run_by_id(run.run_id).is_failure


def test_a_batch_gets_one_run_once_it_has_stopped_changing(company, asks_for_run):
    ticks = [asks_for_run()]
    for content in (b"half", b"half and the rest"):
        (company.inbox / "a.pdf").write_bytes(content)
        (company.inbox / "b.pdf").write_bytes(content)
        ticks.append(asks_for_run())
    assert [*ticks, asks_for_run(), asks_for_run()] == [False, False, False, True, False]


@pytest.mark.parametrize(
    ("name", "wants_run"),
    [
        ("inbox/.DS_Store", False),
        ("~$suppliers.xlsx", False),
        ("suppliers.csv", True),
        ("misnamed.csv", True),
        ("gold/a.json", True),
    ],
)
def test_tables_count_and_litter_does_not(company, asks_for_run, name, wants_run):
    company.gold.mkdir()
    (company.root / name).write_text("x")
    assert [asks_for_run(), asks_for_run()] == [False, wants_run]


def test_an_inbox_that_never_rests_still_gets_a_run():
    watch = Watch()
    due = [now for now in range(5, 500, 5) if watch.reason_to_wait(str(now), now) is None]
    assert due == [5 + LONGEST_WAIT_SECONDS]


def test_a_run_that_did_not_publish_is_tried_again_later():
    watch = Watch()
    due = [now for now in range(5, 1500, 5) if watch.reason_to_wait("same", now) is None]
    assert due == [10, 10 + RETRY_SECONDS]


def test_the_sensor_is_due_at_every_round_of_the_daemon(company):
    assert inbox_sensor(company, Naming(), owns_instance=True).minimum_interval_seconds < MIN_INTERVAL_LOOP_TIME


def test_the_checkout_and_the_dev_command_use_the_same_instance_settings():
    packaged = Path(orchestration.__file__).with_name("dagster.yaml")
    assert (CHECKOUT / "dagster_home" / "dagster.yaml").read_text() == packaged.read_text()
