from pathlib import Path

import dagster as dg
import pytest

from invoice_assets import orchestration
from invoice_assets.orchestration.automation import LONGEST_WAIT_SECONDS, RETRY_SECONDS, Watch, inbox_sensor
from invoice_assets.publishing.freshness import survey_inputs
from invoice_assets.publishing.generations import publish
from tests.companies import CHECKOUT


@pytest.fixture
def asks_for_run(company):
    """Ticks the sensor of a company whose report is current."""
    publish(company, [], survey_inputs(company).digests, {})
    sensor = inbox_sensor(company)
    with dg.DagsterInstance.ephemeral() as instance:
        context = dg.build_sensor_context(instance=instance)
        yield lambda: isinstance(sensor(context), dg.RunRequest)


def test_a_batch_gets_one_run_once_it_has_stopped_changing(company, asks_for_run):
    ticks = [asks_for_run()]
    for content in (b"half", b"half and the rest"):
        (company.inbox / "a.pdf").write_bytes(content)
        (company.inbox / "b.pdf").write_bytes(content)
        ticks.append(asks_for_run())
    assert [*ticks, asks_for_run(), asks_for_run()] == [False, False, False, True, False]


@pytest.mark.parametrize(
    ("name", "wants_run"),
    [("inbox/.DS_Store", False), ("~$suppliers.xlsx", False), ("suppliers.csv", True), ("misnamed.csv", True)],
)
def test_tables_count_and_litter_does_not(company, asks_for_run, name, wants_run):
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


def test_the_checkout_and_the_dev_command_use_the_same_instance_settings():
    packaged = Path(orchestration.__file__).with_name("dagster.yaml")
    assert (CHECKOUT / "dagster_home" / "dagster.yaml").read_text() == packaged.read_text()
