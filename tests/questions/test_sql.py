import json

import psutil
import pytest
from click.testing import CliRunner

from invoice_assets.cli import main
from invoice_assets.publishing.generations import DamagedOutputError
from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.guard import check_query
from invoice_assets.questions.query_process import QueryProcess
from invoice_assets.questions.service import QuestionService
from tests.questions.expected import TABLES
from tests.questions.ledger import publish_tables


@pytest.mark.parametrize(
    "sql",
    [
        "",
        "SELECT 1; SELECT 2",
        "DROP VIEW invoices",
        "SET spark.sql.ansi.enabled = false",
        "WITH a AS (SELECT 1) INSERT INTO invoices SELECT * FROM a",
        "CREATE TABLE a AS SELECT * FROM invoices",
        "SELECT * INTO a FROM invoices",
        "SELECT * FROM parquet.`notes.parquet`",
        "SELECT * FROM 'notes.csv'",
        "SELECT * FROM read_parquet('notes.parquet')",
        "SELECT * FROM invoices, LATERAL read_csv('notes.csv')",
        "SELECT (SELECT max(a) FROM csv.`notes.csv`) FROM invoices",
        "SELECT * FROM IDENTIFIER('invoice_details')",
        "SELECT * FROM invoice_details",
        "SELECT * FROM other.invoices",
        "SELECT * FROM a, (WITH a AS (SELECT 1) SELECT * FROM a)",
        "SELECT TRANSFORM(part) USING 'cat' FROM invoices",
        "SELECT reflect('a', 'b')",
        "SELECT repeat('a', 2000000000)",
        "WITH RECURSIVE a AS (SELECT 1 UNION ALL SELECT * FROM a) SELECT * FROM a",
        "SELECT 'unclosed",
        pytest.param("SELECT " + "(" * 5000 + "1" + ")" * 5000, id="deep"),
    ],
)
def test_the_guard_refuses(sql):
    with pytest.raises(Refusal):
        check_query(sql)


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("select count(*) from INVOICES; -- all", 240),
        ("WITH a AS (SELECT part FROM invoices) SELECT max(part) FROM a", 1),
        ("SELECT min(year(invoice_date)) FROM invoices WHERE part IN (SELECT part FROM holds)", 2025),
        ("SELECT count(*) FROM table_problems", 0),
        ("SELECT 'drop table; --' UNION SELECT 'drop table; --'", "drop table; --"),
    ],
)
def test_queries_run(questions, sql, value):
    assert [list(row.values()) for row in questions.query(sql).rows] == [[value]]


def test_columns_of_one_name_are_both_kept(questions):
    assert questions.query("SELECT 1 AS a, 2 AS a").rows == [{"a": 1, "a#2": 2}]


def test_limits_hold_and_the_next_query_runs(company, service):
    publish_tables(company, TABLES)
    company.settings_file.write_text("[questions]\nseconds = 0.3")
    tables = ", ".join(f"invoice_lines {name}" for name in "abcde")
    endless = f"SELECT max(a.line * b.line + c.line * d.line + e.line) FROM {tables}"
    assert "stopped after 0.3 s" in service.query(endless).refused
    company.settings_file.write_text("[questions]\nrow_limit = 3")
    cut, whole = service.query("SELECT part FROM invoices"), service.query("SELECT part FROM invoices LIMIT 3")
    assert (len(cut.rows), cut.is_cut, len(whole.rows), whole.is_cut) == (3, True, 3, False)


def test_a_query_on_an_engine_that_was_closed_meanwhile_says_so():
    (engine := QueryProcess()).close()
    assert engine.collect("SELECT 1", {}, 1, 30) == "the engine stopped"


def test_a_changed_table_is_not_read(company, service):
    (publish_tables(company, TABLES).path / "holds.parquet").write_bytes(b"")
    with pytest.raises(DamagedOutputError):
        service.query("SELECT * FROM holds")


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_sql_prints_an_object_a_line(ledger_company):
    result = run("sql", ledger_company.root, "SELECT 7 AS a_minor, 1.50 AS b, DATE '2026-01-02' AS c", "--json")
    assert result.stdout == '{"a_minor": 7, "b": "1.50", "c": "2026-01-02"}\n'


def test_a_failed_query_is_one_message_and_status_2(ledger_company, shared_engine):
    result = run("sql", ledger_company.root, "SELECT nope FROM invoices")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr == "Error: There is no column nope here, or more than one table has it.\n"


def test_a_refused_question_is_a_result(ledger_company, shared_engine):
    result = run("ask", ledger_company.root, "total for Quillon", "--json")
    reply = json.loads(result.stdout)
    assert (result.exit_code, reply["rows"], reply["sql"], reply["reading"]) == (0, [], None, None)
    assert "Quillon" in reply["refused"]


def test_a_document_cannot_control_the_terminal(company, shared_engine):
    row = {"supplier_name": "Acme\x1b]0;x\x07\u202e\r", "currency": "USD", "gross_minor": 150}
    publish_tables(company, {"invoices": [row], "reconciliation": [row]})
    shown = run("ask", company.root, "spend by supplier for Acme").stdout
    assert "1.50" in shown
    assert shown.replace("\n", "").isprintable()


def test_no_port_serves_the_tables(ledger_company):
    before = set(psutil.Process().children(recursive=True))
    with QuestionService(ledger_company) as service:
        assert service.query("SELECT part FROM invoices").rows
        [engine] = set(psutil.Process().children(recursive=True)) - before
        assert psutil.CONN_LISTEN not in {each.status for each in engine.net_connections()}
