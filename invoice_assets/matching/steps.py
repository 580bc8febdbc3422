"""The three steps of matching. Each reads tables from the workspace, applies the rules, and writes tables back."""

from pyspark.sql import DataFrame

from invoice_assets.matching import (
    balances,
    bills,
    canonical,
    citations,
    claims,
    details,
    duplicates,
    likeness,
    order_reports,
    order_rules,
    orders,
    pairing,
    suppliers,
    verdicts,
)
from invoice_assets.matching.expressions import stack
from invoice_assets.matching.findings import worded
from invoice_assets.matching.invoice_rules import invoice_findings
from invoice_assets.matching.shares import order_shares, unpaired_lines
from invoice_assets.matching.workspace import Workspace
from invoice_assets.model import published_tables as published
from invoice_assets.model.document_tables import DOCUMENTS, EXTRACTED_INVOICES
from invoice_assets.model.input_tables import (
    GOODS_RECEIPTS,
    POSTED_INVOICES,
    PURCHASE_ORDERS,
    STRUCTURED_INVOICES,
    SUPPLIERS,
)
from invoice_assets.model.matching_tables import (
    CANONICAL_INVOICES,
    CANONICAL_LINES,
    DUPLICATE_CHECK,
    DUPLICATE_FINDINGS,
    SUPPLIER_DIRECTORY,
)
from invoice_assets.model.record_tables import DECISIONS, EXPORTS, LEARNT_ALIASES


def canonicalize(workspace: Workspace) -> None:
    """Writes invoice_details, canonical_invoices and canonical_lines."""
    read, write, keep = workspace.read, workspace.write, workspace.keep
    documents, structured, decisions = read(DOCUMENTS), read(STRUCTURED_INVOICES), read(DECISIONS)
    stated = details.stated_invoices(documents, read(EXTRACTED_INVOICES), structured)
    write(published.INVOICE_DETAILS, details.corrected_invoices(stated, decisions))
    write(SUPPLIER_DIRECTORY, suppliers.supplier_directory(read(SUPPLIERS), read(LEARNT_ALIASES)))

    stated = read(published.INVOICE_DETAILS).drop("evidence", "page_views", "taxes")
    invoices = keep(
        "stated", canonical.with_sender(details.with_circumstances(stated, documents, structured, decisions))
    )
    senders = keep("senders", suppliers.distinct_senders(invoices))
    resolved = suppliers.resolved_senders(
        senders, read(SUPPLIER_DIRECTORY), read(LEARNT_ALIASES), workspace.has(SUPPLIERS)
    )
    settled = keep("settled", canonical.settled_invoices(invoices, keep("resolved", resolved)))
    write(CANONICAL_LINES, canonical.canonical_lines(settled))
    write(CANONICAL_INVOICES, canonical.canonical_invoices(settled, read(CANONICAL_LINES)))


def check_duplicates(workspace: Workspace) -> None:
    """Writes duplicate_check and duplicate_findings."""
    read, write, keep = workspace.read, workspace.write, workspace.keep
    invoices, exports, directory = read(CANONICAL_INVOICES), read(EXPORTS), read(SUPPLIER_DIRECTORY)
    known = bills.keyed_bills(
        bills.document_bills(invoices, bills.exported_parts(invoices, exports)),
        bills.export_bills(exports, read(DECISIONS), directory),
        bills.register_bills(read(POSTED_INVOICES), directory),
    )
    known = keep("bills", known)
    members = keep("members", likeness.block_members(known))
    alike = keep("alike", likeness.likenesses(known, likeness.candidate_pairs(known, members)))
    links = keep("links", duplicates.described_links(known, likeness.both_ways(alike)))
    write(DUPLICATE_CHECK, duplicates.standings(known, links))
    write(DUPLICATE_FINDINGS, duplicates.duplicate_findings(known, links, read(DUPLICATE_CHECK)))


def reconcile(workspace: Workspace) -> None:
    """Writes reconciliation, invoices, invoice_lines, holds, order_usage and po_balances."""
    read, write, keep = workspace.read, workspace.write, workspace.keep
    invoices, check = read(CANONICAL_INVOICES), read(DUPLICATE_CHECK)
    findings = stack(invoice_findings(invoices), read(DUPLICATE_FINDINGS))
    if workspace.has(PURCHASE_ORDERS):
        holds, cited, billed = _match_orders(workspace, findings)
    else:
        holds, cited, billed = worded(findings), None, None
    holds = keep("all_holds", holds)
    judged = keep("verdicts", verdicts.verdicts(invoices, check, holds, cited))
    write(published.RECONCILIATION, judged)
    write(published.INVOICES, judged.where("is_real"))
    write(published.INVOICE_LINES, verdicts.published_lines(judged, read(CANONICAL_LINES), billed))
    write(published.HOLDS, verdicts.published_holds(judged, holds))


def _match_orders(workspace: Workspace, findings: DataFrame) -> tuple[DataFrame, DataFrame, DataFrame]:
    """Writes order_usage and po_balances. Gives every hold, each invoice's orders, and each line's order line."""
    read, write, keep = workspace.read, workspace.write, workspace.keep
    invoices, check = read(CANONICAL_INVOICES), read(DUPLICATE_CHECK)
    lines = pairing.with_figures(read(CANONICAL_LINES))
    receipts = read(GOODS_RECEIPTS) if workspace.has(GOODS_RECEIPTS) else None
    order_lines = keep("order_lines", orders.order_lines(read(PURCHASE_ORDERS), receipts))
    headers = keep("headers", orders.order_headers(order_lines, read(SUPPLIER_DIRECTORY)))
    slotted = orders.with_slot_totals(order_lines, keep("shared_slots", orders.shared_slots(order_lines)))
    slots = orders.slots_of(slotted)
    resolved = keep("resolved_orders", citations.resolved_orders(check, headers))
    cited = keep("citations", citations.citations(resolved, check, invoices, headers, workspace.settings.tolerances))

    joined = keep("joined", pairing.joined_pairs(lines, cited, slots))
    pairs = stack(joined.where("slot IS NOT NULL"), pairing.alike_pairs(joined, lines, cited, slots))
    billed = keep("billed", pairing.billed_lines(pairs, lines, cited, slots))
    unpaired = keep("unpaired", unpaired_lines(lines, billed, cited))
    shares = keep("shares", order_shares(cited, billed, unpaired))
    findings = stack(
        findings,
        order_rules.bad_row_findings(cited, read(PURCHASE_ORDERS), read(GOODS_RECEIPTS), read(POSTED_INVOICES)),
        order_rules.missing_order_findings(invoices, cited, headers),
        order_rules.header_findings(shares),
        order_rules.line_findings(billed, unpaired, shares),
    )
    holds = keep("early_holds", worded(findings))

    frozen = keep("frozen", claims.frozen_usage(read(EXPORTS), cited, order_lines))
    claimants = keep("claimants", balances.claimants(check, invoices, holds))
    claimed = claims.slot_claims(shares, billed, frozen, slots)
    postings = keep("postings", balances.postings(claimed, claimants, orders.limits(slotted, headers), shares))
    ledger = keep("ledger", balances.ledger(postings))
    write(published.ORDER_USAGE, order_reports.order_usage(ledger, check, slots))
    write(published.PO_BALANCES, order_reports.po_balances(ledger, slotted, headers))
    holds = stack(balances.unexcused(holds, ledger), worded(balances.balance_findings(ledger, shares)))
    return holds, citations.orders_by_invoice(cited), billed
