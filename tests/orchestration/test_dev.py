"""A real `dagster dev`, in a real browser."""

from playwright.sync_api import expect

from invoice_assets.orchestration.running import run_company
from tests.companies import drop_invoice, statuses, wait_until
from tests.mail import PASSWORD, invoice_mail
from tests.network import assert_only_loopback, traced
from tests.servers import web_command

PATIENCE_MS = 120_000


def test_materialize_all_shows_the_checks_and_a_file_or_a_message_needs_no_click(company, account, browser, tmp_path):
    account.configure(company, poll_seconds=5)
    drop_invoice(company, "a.pdf")
    run_company(company)  # so that the sensor has nothing to do yet
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))

    with web_command("dev", company, prefix=traced(tmp_path / "dev.trace")) as url:
        page.goto(f"{url}/asset-groups")
        page.get_by_role("button", name="Materialize all").click(timeout=PATIENCE_MS)
        expect(page.get_by_text("Launched run").first).to_be_visible(timeout=PATIENCE_MS)
        page.goto("about:blank")  # the live graph would keep a core busy

        account.deliver(invoice_mail("INV-3003", tax_rate=10))
        drop_invoice(company, "b.pdf", number="INV-2002", tax_rate=5)
        wait_until(lambda: len(statuses(company)) == 3)

        page.goto(f"{url}/assets/po_reconciliation?view=checks")
        for text in ("covers_every_input", "has_unique_keys", "Succeeded"):
            expect(page.get_by_text(text).first).to_be_visible(timeout=PATIENCE_MS)

    assert list(statuses(company).values()) == ["validated"] * 3
    stored = b"".join(path.read_bytes() for path in company.root.rglob("*") if path.is_file())
    assert PASSWORD.rpartition("ä")[2].encode() not in stored
    assert [request for request in requests if not request.removeprefix("blob:").startswith((url, "data:"))] == []
    assert_only_loopback(tmp_path / "dev.trace")
