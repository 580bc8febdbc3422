"""The mailbox in runs and under the sensor."""

import socket

import dagster as dg
import pytest
from click.testing import CliRunner

from invoice_assets.cli import main
from invoice_assets.intake.mailbox.collecting import collect_mail
from invoice_assets.intake.mailbox.failures import MailboxError, RefusedLoginError
from invoice_assets.orchestration import mail_poller
from invoice_assets.orchestration.automation import inbox_sensor
from invoice_assets.orchestration.naming import NO_FETCHING, Naming
from invoice_assets.publishing.freshness import stale_inputs
from invoice_assets.publishing.generations import REPORT, current_generation
from invoice_assets.records.mail import last_problem
from tests.companies import drop_invoice, materialize, statuses, wait_until
from tests.mail import HOST, PASSWORD, PASSWORD_VARIABLE, invoice_mail

pytestmark = pytest.mark.xdist_group("mail")


def succeeded(name, company, *arguments):
    result = CliRunner().invoke(main, [name, str(company.root), *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_refused_login_is_said_everywhere_and_stops_nothing_else(company, account, monkeypatch):
    account.deliver(invoice_mail("INV-2002", tax_rate=5))
    drop_invoice(company, "a.pdf")
    monkeypatch.setenv(PASSWORD_VARIABLE, "outdated")
    refusal = f"127.0.0.1 refused the password of {account.user}"
    assert refusal in succeeded("run", company)
    assert refusal in current_generation(company).file(REPORT).read_text()
    [check] = materialize(company, "mailbox", tags=NO_FETCHING)[0].get_asset_check_evaluations()
    assert refusal in check.metadata["faults"].value[0]

    with socket.create_server((HOST, 0)) as silent:
        account.configure(company, port=silent.getsockname()[1])
        assert "batch-0001-invoices.csv" in succeeded("export", company)
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()
    collect_mail(company, company.settings())
    assert "Connection refused" in last_problem(company)
    assert stale_inputs(company, current_generation(company)) == []

    account.configure(company)
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)
    assert materialize(company, "mailbox")[1]["mailbox"].metadata["dagster/row_count"].value == 1
    assert stale_inputs(company, current_generation(company)) == ["mail"]
    account.deliver(b"From: a@supplier.example\r\nSubject: Hello\r\n\r\nHow are you?")
    assert "mailbox" not in succeeded("run", company).partition("Report:")[0]
    assert sorted(statuses(company).values()) == ["exported", "extraction_error", "validated"]
    published = current_generation(company)
    succeeded("run", company)
    assert current_generation(company) == published


def test_a_tick_does_not_wait_for_the_server(company, account):
    with socket.create_server((HOST, 0)) as silent, dg.DagsterInstance.ephemeral() as instance:
        account.configure(company, port=silent.getsockname()[1])
        sensor = inbox_sensor(company, Naming(), owns_instance=True)
        context = dg.build_sensor_context(instance=instance)
        sensor(context)
        with silent.accept()[0]:
            assert (sensor(context).tags, last_problem(company), company.is_locked()) == (NO_FETCHING, "", False)
    wait_until(lambda: "cannot be reached" in last_problem(company))


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [(None, [0, 60, 120, 180]), (MailboxError(), [0, 60, 120, 180]), (RefusedLoginError(), [0, 60, 300, 1200])],
)
def test_logins_are_a_minute_apart_and_rarer_when_refused(company, account, monkeypatch, outcome, expected):
    poller, polls = mail_poller.MailPoller(company), []
    monkeypatch.setattr(mail_poller, "collect_mail", lambda *_: polls.append(now) or outcome)
    for now in range(0, 1500, 20):
        poller.tick(now)
        poller.thread.join()
    assert polls[:4] == expected
