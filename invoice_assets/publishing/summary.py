"""The headline of a run, for the terminal, the Dagster UI and the top of the report."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import pyarrow as pa

from invoice_assets.model.document_tables import MAILBOX
from invoice_assets.model.holds import CLEARED_CODES, HOLD_CODES, STATUSES
from invoice_assets.model.money import to_major
from invoice_assets.model.published_tables import INVOICES, RECONCILIATION, TABLE_PROBLEMS
from invoice_assets.model.wording import counted, text_table
from invoice_assets.publishing.aggregates import among, counts, totals
from invoice_assets.publishing.figures import untouched
from invoice_assets.publishing.generations import Generation

LONGEST_BAR = 30
MARKDOWN_MARK = re.compile(r"[!-+/:-@\[-`{-~]")
CURRENCY_HEADINGS = ("Currency", "Cleared", "Amount", "Held", "Amount")


class CurrencyTotals(NamedTuple):
    """Real invoices only: a copy or a statement is held, but nobody is owed its amount."""

    currency: str
    cleared_count: int
    cleared: Decimal
    held_count: int
    held: Decimal


@dataclass(frozen=True)
class Summary:
    statuses: dict[str, int]
    """Documents and parts, by status."""
    currencies: tuple[CurrencyTotals, ...]
    untouched_count: int
    """Cleared or exported with no decision by a person."""
    unordered_count: int
    """Held because they give no order at all."""
    problem_count: int
    """Bad rows in the company's tables."""
    mailbox_problem: str

    @property
    def document_count(self) -> int:
        return sum(self.statuses.values())

    @property
    def cleared_count(self) -> int:
        return sum(self.statuses.get(code, 0) for code in CLEARED_CODES)

    @property
    def held_count(self) -> int:
        return sum(self.held_by_status.values())

    @property
    def held_by_status(self) -> dict[str, int]:
        held = [code for code in HOLD_CODES if code in self.statuses]
        return {code: self.statuses[code] for code in sorted(held, key=lambda code: -self.statuses[code])}

    @property
    def lacks_orders(self) -> bool:
        """Once anything has been exported, the company has found its way."""
        return self.unordered_count * 2 > self.document_count and "exported" not in self.statuses

    @property
    def untouched_pct(self) -> int:
        """Rounded down, so that 100 means all."""
        return 100 * self.untouched_count // max(self.document_count, 1)

    @property
    def headline(self) -> str:
        if not self.document_count:
            return "No invoices yet. Put some in inbox/ and run again."
        decided = [f"{self.statuses[code]:,} {code}" for code in ("exported", "rejected") if code in self.statuses]
        parts = ", ".join([f"{self.cleared_count:,} cleared", f"{self.held_count:,} held", *decided])
        return f"{counted(self.document_count, 'document')}: {parts}. {self.untouched_pct}% cleared without a touch."


def summarize(generation: Generation) -> Summary:
    documents = generation.read(RECONCILIATION, ["status", "is_touched", "po_id"])
    return Summary(
        statuses=counts(documents["status"]),
        currencies=_currency_totals(generation),
        untouched_count=len(untouched(documents)),
        unordered_count=among(documents, "status", ["missing_po"])["po_id"].null_count,
        problem_count=len(generation.read(TABLE_PROBLEMS, ["file"])),
        mailbox_problem=mailbox_problem(generation.read(MAILBOX, ["problem"])),
    )


def mailbox_problem(mailbox: pa.Table) -> str:
    return "".join(mailbox["problem"].drop_null().to_pylist())


def summary_text(summary: Summary) -> str:
    """Without the report's path, which the caller adds."""
    blocks = [summary.headline]
    if summary.currencies:
        blocks.append(text_table(CURRENCY_HEADINGS, _currency_rows(summary), range(1, 5)))
    if summary.held_count:
        causes = [f"{count:>7,}  {STATUSES[code].label} ({code})" for code, count in summary.held_by_status.items()]
        blocks.append("\n".join(["Held, by first cause:", *causes]))
    return "\n\n".join([*blocks, *_remarks(summary)])


def summary_markdown(summary: Summary) -> str:
    blocks = [f"**{summary.headline}**"]
    if summary.currencies:
        blocks.append(_markdown_table(CURRENCY_HEADINGS, _currency_rows(summary), range(1, 5)))
    if held := summary.held_by_status:
        longest = max(held.values())
        bars = [
            [STATUSES[code].label, f"{count:,}", "█" * max(LONGEST_BAR * count // longest, 1)]
            for code, count in held.items()
        ]
        blocks.append(_markdown_table(("Held, by first cause", "Documents", ""), bars, range(1, 2)))
    return "\n\n".join([*blocks, *map(_escaped, _remarks(summary))])


def _currency_totals(generation: Generation) -> tuple[CurrencyTotals, ...]:
    invoices = generation.read(INVOICES, ["currency", "status", "gross_minor"])
    cleared, held = (
        {row["currency"]: row for row in totals(among(invoices, "status", codes), []).to_pylist()}
        for codes in (CLEARED_CODES, HOLD_CODES)
    )

    def figures(rows: dict, currency: str | None) -> tuple[int, Decimal]:
        row = rows.get(currency, {})
        return row.get("count", 0), to_major(int(row.get("minor") or 0), currency)

    currencies = sorted(cleared.keys() | held.keys(), key=lambda currency: (currency is None, currency))
    return tuple(
        CurrencyTotals(code or "Unknown", *figures(cleared, code), *figures(held, code)) for code in currencies
    )


def _currency_rows(summary: Summary) -> list[list[str]]:
    return [[currency, *(f"{figure:,}" for figure in figures)] for currency, *figures in summary.currencies]


def _remarks(summary: Summary) -> list[str]:
    remarks = [summary.mailbox_problem] if summary.mailbox_problem else []
    if summary.currencies and (count := summary.held_count - sum(row.held_count for row in summary.currencies)):
        left_out = counted(count, "held document")
        remarks.append(f"The amounts leave out {left_out}: copies, non-invoices and unreadable files.")
    if summary.lacks_orders:
        remarks.append(
            "Most invoices are held for want of an order. If only some suppliers are ordered from, "
            'set po_required = "if_ordered" under [company] in settings.toml.'
        )
    if summary.problem_count:
        remarks.append(f"The tables have {counted(summary.problem_count, 'bad row')}, listed in the report.")
    return remarks


def _markdown_table(headings: tuple[str, ...], rows: list[list[str]], right: range) -> str:
    return text_table(headings, ([*map(_escaped, row)] for row in rows), right, "pipe")


def _escaped(text: str) -> str:
    return MARKDOWN_MARK.sub(r"\\\g<0>", " ".join(text.split()))
