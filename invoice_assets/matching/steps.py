"""The steps before reconciliation. Each takes tables, runs its rules' queries in order, and gives tables."""

from pyspark.sql import DataFrame

from invoice_assets.matching.canonical import invoices, senders
from invoice_assets.matching.duplicates import bills, likeness, replacements
from invoice_assets.matching.duplicates.rules import bill_findings, link_findings, open_links
from invoice_assets.matching.duplicates.standings import standings
from invoice_assets.matching.orders import slots
from invoice_assets.matching.workspace import Workspace
from invoice_assets.model import matching_tables as tables
from invoice_assets.storage.tables import StoredTable


def canonicalize(
    work: Workspace, stated: DataFrame, known: DataFrame, directory: DataFrame, aliases: DataFrame, *, has_list: bool
) -> list[StoredTable]:
    """`known` are the circumstances of what is `stated`."""
    known = work.keep(known)
    distinct = work.keep(senders.distinct_senders(known, aliases))
    resolved = work.keep(senders.resolved_senders(distinct, directory, has_list))
    settled = invoices.settled_invoices(stated, known, resolved)
    lines = work.meanwhile(lambda: work.write(tables.CANONICAL_LINES, invoices.canonical_lines(settled)))
    canonical = invoices.canonical_invoices(work.keep(settled.drop("lines")), lines().frame(work.spark))
    return [work.write(tables.CANONICAL_INVOICES, canonical), lines()]


def check_duplicates(
    work: Workspace, canonical: DataFrame, settled: StoredTable, decisions: DataFrame
) -> list[StoredTable]:
    documents = work.spill(bills.document_bills(canonical, settled.frame(work.spark)))
    known = work.read(settled.table, documents + settled.urls)
    replacing = work.spill_meanwhile(lambda: replacements.replacement_links(known, decisions))
    alone = work.spill_meanwhile(lambda: bill_findings(known))
    pairs = likeness.candidate_pairs(known, work.keep(likeness.shared_blocks(known)))
    links = work.read(tables.LINKS, work.spill(likeness.likeness_links(known, pairs, decisions)) + replacing())
    described = work.meanwhile(lambda: work.keep(open_links(known, links, decisions)))
    stored = work.write(tables.DUPLICATE_CHECK, standings(known, links))
    check = stored.frame(work.spark)
    linked = work.spill_meanwhile(lambda: [link_findings(described(), check)])
    cancelled = work.keep_any(replacements.cancellations(known, check))
    found = work.read(tables.DUPLICATE_FINDINGS, linked() + alone())
    if cancelled:
        found = found.drop("credits").join(cancelled[0], "cancellation", "left")
    return [stored, work.write(tables.DUPLICATE_FINDINGS, found)]


def prepare_orders(
    work: Workspace, orders: DataFrame, receipts: DataFrame | None, directory: DataFrame
) -> list[StoredTable]:
    problems = work.meanwhile(lambda: work.write(tables.ORDER_PROBLEMS, slots.order_problems(orders, receipts)))
    lines = work.keep(slots.stated_lines(orders, receipts))
    shared = work.meanwhile(lambda: work.keep(slots.shared_slots(lines)))
    headers = work.write(tables.ORDER_HEADERS, slots.order_headers(lines, directory))
    lines = slots.order_lines(lines, shared(), headers.frame(work.spark))
    return [work.write(tables.ORDER_LINES, lines), headers, problems()]
