import shutil
import subprocess
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from invoice_assets.model.company import Company
from invoice_assets.records.arrivals import latest_arrival

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spark():
    from invoice_assets.model.engine import spark_session

    with spark_session() as session:
        yield session


@pytest.fixture
def company(tmp_path):
    (tmp_path / "company" / "inbox").mkdir(parents=True)
    company = Company.open(tmp_path / "company")
    latest_arrival(company)  # makes the database, as a run does before it stores any original
    return company


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The command's one run. Its tests are in the xdist group "demo", and any that changes the company takes a copy."""
    from tests.companies import COMMAND
    from tests.network import traced

    folder = tmp_path_factory.mktemp("demo")
    arguments = [*traced(trace := folder / "demo.trace"), *COMMAND, "demo"]
    run = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, check=True, umask=0)
    company = Company.open(folder / "invoice-assets-demo")
    return SimpleNamespace(company=company, trace=trace, stdout=run.stdout, stderr=run.stderr)


@pytest.fixture(scope="module")
def browser():
    """Chromium from the PATH, or else the one that `playwright install chromium` fetched."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="session")
def dovecot():
    from tests.mail import mail_server

    with mail_server() as server:
        yield server


@pytest.fixture
def account(dovecot, company, monkeypatch):
    """The company's mailbox, with its password in the environment."""
    from tests.mail import PASSWORD, PASSWORD_VARIABLE, Account

    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)
    (account := Account(dovecot)).configure(company)
    return account
