import sys

import anyio
from mcp import Client, StdioServerParameters

from tests.questions.expected import LINES


async def use_tools(company, calls):
    server = StdioServerParameters(command=sys.executable, args=["-m", "invoice_assets", "mcp", str(company.root)])
    async with Client(server) as client:
        tools = (await client.list_tools()).tools
        return tools, [(await client.call_tool(name, arguments)).structured_content for name, arguments in calls]


def test_a_real_client_asks_queries_and_looks_up(ledger_company):
    calls = [
        ("ask", {"question": "How many invoices are there?"}),
        ("sql", {"query": "SELECT line FROM invoice_lines"}),
        ("sql", {"query": "DROP VIEW invoices"}),
        ("invoice", {"identifier": "inv-1003"}),
        ("invoice", {"identifier": "' OR '' = '"}),
        ("tables", {}),
    ]
    tools, (counted, many, dropped, found, none, tables) = anyio.run(use_tools, ledger_company, calls)
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {"ask", "sql", "invoice", "tables"}
    assert counted["rows"] == [{"invoice_count": 240}]
    assert (len(many["rows"]), many["is_cut"]) == (500, True)
    assert dropped["refused"]
    copy, original = found["rows"]
    assert (copy["duplicate_of"], copy["holds"][0]["hold"]) == (original["document_id"], "duplicate_invoice")
    assert len(original["invoice_lines"]) == len(LINES.having(invoice_id="INV-1003"))
    assert (none["rows"], none["refused"]) == ([], None)
    assert "gross_minor" in tables["invoices"]["columns"]
