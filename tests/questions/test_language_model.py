import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.questions.expected import INVOICES, TABLES, verdict
from tests.questions.ledger import ITEMS, SUPPLIERS, publish_tables

QUESTION = "Combien devons-nous ?"


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append((self.headers, self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": self.server.reply}}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(company):
    publish_tables(company, TABLES)
    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.requests, server.status, server.reply = [], 200, ""
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        company.settings_file.write_text(f'[questions.model]\nurl = "{url}"\nname = "small"')
        yield server
        server.shutdown()


def total_where(**chosen):
    return json.dumps({"query": {"figures": [{"aggregate": "sum", "of": "gross"}], "filters": [chosen]}})


def test_a_models_answer_is_labelled_and_it_sees_no_rows(endpoint, service, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-endpoint")
    endpoint.reply = total_where(field="supplier", values=["alder"])
    answer = service.ask(QUESTION)
    assert verdict(answer, INVOICES.of("Alder").total()) == "right"
    assert answer.model == "small"
    assert answer.reading.startswith("Read by the model small")
    [(headers, body)] = endpoint.requests
    assert json.loads(body)["messages"][-1]["content"] == QUESTION
    assert not any(text in body for text in (*SUPPLIERS, *ITEMS, "INV-"))
    assert "for-another-endpoint" not in str(headers)


def test_the_vocabulary_comes_first(endpoint, service):
    assert service.ask("how many invoices").rows == [{"invoice_count": 240}]
    assert not endpoint.requests


@pytest.mark.parametrize(
    "reply",
    [
        "DROP TABLE invoices",
        '{"query": null, "refusal": "Departments are not known."}',
        '{"query": {}}',
        '{"query": {"figures": [{"aggregate": "sum", "of": "gross"}], "department": "sales"}}',
        '{"query": {"figures": [{"aggregate": "sum", "of": "supplier"}]}}',
        total_where(field="supplier", values=["Dunmore"]),
        total_where(field="supplier", values=["Quillon"]),
        total_where(field="supplier", values=[]),
        total_where(field="state", values=["x' OR '1' = '1"]),
        total_where(spans=[{"first": None, "last": None}]),
        total_where(spans=[]),
    ],
)
def test_a_reply_that_does_not_fit_is_refused(endpoint, service, reply):
    endpoint.reply = reply
    assert "The model small did not help" in service.ask(QUESTION).refused


def test_a_failing_endpoint_is_a_refusal(endpoint, service):
    endpoint.status = 500
    assert "gave no answer" in service.ask(QUESTION).refused
