"""`invoice-assets review`, as another account on the machine meets it."""

import os
import re
import stat
from pathlib import Path
from urllib.request import url2pathname

import requests
from playwright.sync_api import expect

from invoice_assets.publishing.export import export_cleared
from invoice_assets.records.batches import list_batches
from invoice_assets.review.app import create_app
from invoice_assets.review.desk import Desk
from tests.companies import wait_until
from tests.review.browsing import served
from tests.review.literal_reports import invoice, publish_invoices
from tests.servers import review_command


def test_no_route_answers_without_the_secret_of_its_own_server(company):
    publish_invoices(company, [invoice("a")])
    export_cleared(company, "ap")
    routes = create_app(Desk(company, "ap", lambda: None, questions=None)).url_map.iter_rules()
    values = {"int:number": "1", "name": "batch-0001-invoices.csv", "action": "reject", "path:filename": "review.js"}
    paths = {re.sub("<(.*?)>", lambda found: values.get(found[1], "undo"), route.rule) for route in routes}
    with served(company, lambda: None) as link, served(company, lambda: None) as other_link:
        origin, secret, _ = link.rsplit("/", 2)
        assert origin.startswith("http://127.0.0.1:")
        assert "N-a" in requests.get(f"{link}batches/1/batch-0001-invoices.csv").text
        for start in ("", f"/{other_link.split('/')[3]}", f"/{secret[:-1]}", "/é"):
            for method, path in ((method, path) for method in ("GET", "POST") for path in paths):
                answer = requests.request(method, f"{origin}{start}{path}?document_id=a", data={"reason": "Any"})
                assert (answer.status_code, secret in answer.text) == (403, False)
        assert requests.get(link.removesuffix("/")).url == link
    assert list_batches(company)[0].voided_at is None


def test_the_browser_gets_the_link_from_a_private_file(company, browser, tmp_path):
    publish_invoices(company, [invoice("a", "missing_po")])
    program, arguments = tmp_path / "browser", tmp_path / "arguments"
    program.write_text(f'#!/bin/sh\necho "$@" > {arguments}.new && mv {arguments}.new {arguments}\n')
    program.chmod(0o700)
    with review_command(company, env=os.environ | {"BROWSER": str(program)}, umask=0) as link:
        wait_until(arguments.exists)
        opened = arguments.read_text().strip()
        assert link.split("/")[3] not in opened
        assert stat.S_IMODE(Path(url2pathname(opened.removeprefix("file://"))).parent.stat().st_mode) == 0o700
        page = browser.new_page()
        page.goto(opened)
        expect(page.locator("[data-row]")).to_contain_text("Acme Tools", timeout=60_000)
        assert page.url == link
        page.close()
