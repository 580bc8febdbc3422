"""Dropping files on the page, in Chromium, from a company's first day."""

from playwright.sync_api import expect

from fixtures.drawing import Bill, draw_pdf
from tests.companies import statuses
from tests.review.browsing import window
from tests.servers import review_command


def drag(page, paths, *stages):
    """As the desktop does it, which a script's own events would only imitate."""
    browser = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for stage in stages:
        browser.send("Input.dispatchDragEvent", {"type": stage, "x": 700, "y": 500, "data": data})


def test_dropped_and_chosen_files_are_saved_checked_and_accounted_for(company, browser, tmp_path):
    company.settings_file.write_text("[limits]\nfile_megabytes = 0.1")
    first, second = draw_pdf(Bill()), draw_pdf(Bill(number="INV-2002", tax_rate=5))
    files = {"scan.pdf": first, "copy.pdf": first, "large.pdf": bytes(200_000), "<img src=x>.part": b"%PDF"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    paths = [tmp_path / name for name in (*files, "company")]

    with review_command(company, "--no-browser") as link, window(browser, link) as context:
        page = context.new_page()
        page.goto("./")
        expect(page.get_by_role("heading", name="No invoices yet")).to_be_visible()
        drag(page, paths, "dragEnter", "dragOver")
        expect(page.locator("#drop-target")).to_be_visible()
        drag(page, paths, "drop")
        expect(page.locator("#uploads li")).to_contain_text(
            [
                "company Not saved. It is empty, or is a folder",
                "<img src=x>.part Not saved. Its name is that of a hidden, temporary or unfinished file",
                "large.pdf Not saved. The file is 0.2 MB; the limit is 0.1 MB",
                "copy.pdf Already here, so not saved again. Validated INV-1001",
                "scan.pdf Saved. Validated INV-1001",
            ]
        )
        expect(page.locator("#drop-target")).to_be_hidden()
        page.locator("#dismiss-uploads").click()
        expect(page.locator("#uploads")).to_be_hidden()

        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Add files").click()
        chosen = {"again.pdf": first, "scan.pdf": second}
        chooser.value.set_files([{"name": name, "mimeType": "", "buffer": data} for name, data in chosen.items()])
        expect(page.locator("#uploads li")).to_contain_text(["Saved as scan (2).pdf.", "Already here"])
        page.locator("#uploads").get_by_role("link", name="INV-2002").click()
        expect(page.locator("#field-invoice_id")).to_have_value("INV-2002")

    assert statuses(company) == {"scan.pdf": "validated", "scan (2).pdf": "validated"}
    assert {path.name: path.read_bytes() for path in company.inbox.iterdir()} == {
        "scan.pdf": first,
        "scan (2).pdf": second,
    }
