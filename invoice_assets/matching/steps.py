"""The steps of matching. Each takes tables, applies the rules, and gives tables."""

from dataclasses import dataclass

from pyspark.sql import DataFrame

from invoice_assets.matching import verdicts
from invoice_assets.matching.canonical import accounts, details, suppliers
from invoice_assets.matching.canonical import invoices as canonical
from invoice_assets.matching.canonical.rules import invoice_findings
from invoice_assets.matching.duplicates import bills, likeness, replacements
from invoice_assets.matching.duplicates import standings as duplicates
from invoice_assets.matching.expressions import stack
from invoice_assets.matching.findings import worded
from invoice_assets.matching.orders import balances, citations, claims, pairing, strays
from invoice_assets.matching.orders import reports as order_reports
from invoice_assets.matching.orders import rules as order_rules
from invoice_assets.matching.orders import slots as orders
from invoice_assets.matching.orders.shares import order_shares, unpaired_lines
from invoice_assets.matching.workspace import Workspace
from invoice_assets.model import published_tables as published
from invoice_assets.model.matching_tables import (
    CANONICAL_INVOICES,
    CANONICAL_LINES,
    DUPLICATE_CHECK,
    DUPLICATE_FINDINGS,
)
from invoice_assets.model.settings import Tolerances
from invoice_assets.storage.tables import StoredTable


def canonicalize(
    work: Workspace,
    invoice_details: DataFrame,
    documents: DataFrame,
    structured: DataFrame,
    decisions: DataFrame,
    directory: DataFrame,
    aliases: DataFrame,
    *,
    has_list: bool,
) -> list[StoredTable]:
    circumstances = work.keep(details.circumstances(invoice_details, documents, structured, decisions))
    invoices = canonical.with_sender(circumstances.join(invoice_details, list(published.INVOICE_KEY)))
    senders = suppliers.resolved_senders(work.keep(suppliers.distinct_senders(invoices)), directory, aliases, has_list)
    settled = work.keep(canonical.settled_invoices(invoices, work.keep(senders)))
    lines = work.write(CANONICAL_LINES, canonical.canonical_lines(settled, invoice_details))
    return [work.write(CANONICAL_INVOICES, canonical.canonical_invoices(settled, lines.frame(work.spark))), lines]


def check_duplicates(
    work: Workspace,
    invoices: DataFrame,
    exports: DataFrame,
    posted: DataFrame,
    decisions: DataFrame,
    directory: DataFrame,
) -> list[StoredTable]:
    sources = (
        bills.document_bills(invoices, bills.exported_parts(invoices, exports)),
        bills.export_bills(exports, decisions, directory),
        bills.register_bills(posted, directory),
    )
    known = work.keep(bills.keyed_bills(*sources))
    pairs = likeness.candidate_pairs(known, work.keep(likeness.block_members(known)))
    alike = likeness.both_ways(work.keep(likeness.likenesses(known, pairs)))
    links = work.keep(duplicates.described_links(known, stack(alike, replacements.replacement_links(known))))
    check = work.write(DUPLICATE_CHECK, duplicates.standings(known, links))
    return [check, work.write(DUPLICATE_FINDINGS, duplicates.duplicate_findings(known, links, check.frame(work.spark)))]


@dataclass(frozen=True)
class Billing:
    """The bills, and what the check for duplicates made of them."""

    invoices: DataFrame
    lines: DataFrame
    check: DataFrame
    duplicate_findings: DataFrame
    exports: DataFrame
    posted: DataFrame


@dataclass(frozen=True)
class Ordering:
    orders: DataFrame
    receipts: DataFrame | None
    directory: DataFrame
    tolerances: Tolerances


def reconcile(work: Workspace, billing: Billing, ordering: Ordering | None) -> list[StoredTable]:
    invoices, check = billing.invoices, billing.check
    write = work.write_meanwhile
    findings = stack(invoice_findings(invoices), accounts.account_findings(invoices, check), billing.duplicate_findings)
    if ordering:
        matched = _match_orders(work, billing, ordering)
        holds = work.keep(worded(findings, _order_findings(billing, ordering, matched)))
        ledger = _run_balances(work, billing, matched, holds)
        writes = [
            write(published.PO_BALANCES, order_reports.po_balances(ledger, matched.order_lines, matched.headers)),
            write(published.ORDER_USAGE, order_reports.order_usage(ledger, check, matched.slots, matched.headers)),
        ]
        holds = balances.unexcused(replacements.without_cancelled(holds, invoices), ledger)
        holds = stack(holds, worded(balances.balance_findings(ledger, matched.shares)))
        invoice_orders, billed = citations.orders_by_invoice(matched.citations), matched.billed
    else:
        holds = replacements.without_cancelled(work.keep(worded(findings)), invoices)
        writes, invoice_orders, billed = [], None, None
    holds = work.keep(holds)
    judged = work.keep(verdicts.verdicts(invoices, check, holds, invoice_orders))
    writes += [
        write(published.INVOICE_LINES, verdicts.published_lines(judged, billing.lines, billed)),
        write(published.RECONCILIATION, judged),
        write(published.INVOICES, judged.where("is_real")),
        write(published.HOLDS, verdicts.published_holds(judged, holds)),
    ]
    unordered = () if ordering else (published.PO_BALANCES, published.ORDER_USAGE)
    return [*(each.result() for each in writes), *(work.store.of_files(table, []) for table in unordered)]


@dataclass(frozen=True)
class Matched:
    """The orders, and how bills and their lines fall on them."""

    order_lines: DataFrame
    slots: DataFrame
    headers: DataFrame
    citations: DataFrame
    billed: DataFrame
    unpaired: DataFrame
    shares: DataFrame


def _match_orders(work: Workspace, billing: Billing, ordering: Ordering) -> Matched:
    order_lines = work.keep(orders.order_lines(ordering.orders, ordering.receipts))
    headers = work.keep(orders.order_headers(order_lines, ordering.directory))
    order_lines = orders.with_slot_totals(order_lines, work.keep(orders.shared_slots(order_lines)))
    slots = orders.slots_of(order_lines)

    resolved = work.keep(citations.resolved_orders(billing.check, headers))
    cited = work.keep(citations.citations(resolved, billing.check, billing.invoices, headers, ordering.tolerances))

    lines = pairing.with_figures(billing.lines)
    joined = work.keep(pairing.joined_pairs(lines, cited, slots))
    pairs = stack(joined.where("slot IS NOT NULL"), pairing.alike_pairs(joined, lines, cited, slots))
    billed = work.keep(pairing.billed_lines(pairs, lines, cited, slots))
    unpaired = work.keep(unpaired_lines(lines, billed, cited))
    return Matched(
        order_lines, slots, headers, cited, billed, unpaired, work.keep(order_shares(cited, billed, unpaired))
    )


def _order_findings(billing: Billing, ordering: Ordering, matched: Matched) -> DataFrame:
    return stack(
        order_rules.bad_row_findings(matched.citations, ordering.orders, ordering.receipts, billing.posted),
        order_rules.missing_order_findings(billing.invoices, matched.citations, matched.headers),
        order_rules.header_findings(matched.shares),
        order_rules.line_findings(matched.billed, matched.unpaired, matched.shares),
    )


def _run_balances(work: Workspace, billing: Billing, matched: Matched, holds: DataFrame) -> DataFrame:
    frozen = work.keep(claims.frozen_usage(billing.exports, matched.citations, matched.order_lines))
    claimants = work.keep(balances.claimants(billing.check, billing.invoices, holds))
    unpaired = strays.unpaired_strays(matched.unpaired, matched.shares, billing.exports)
    placed = work.keep(strays.placed_strays(frozen, unpaired, matched.slots, matched.headers))
    claimed = claims.slot_claims(matched.shares, matched.billed, frozen, placed, matched.slots)
    on_no_line = stack(placed.select("po_id"), frozen.where(f"po_line = '{orders.UNPLACED_LINE}'").select("po_id"))
    limits = orders.limits(matched.slots, matched.headers, on_no_line)
    return work.keep(balances.ledger(work.keep(balances.postings(claimed, claimants, limits, matched.shares))))
