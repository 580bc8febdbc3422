"""The last step: every remaining rule, the balances, and each invoice's status."""

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import DataFrame

from invoice_assets.matching import verdicts
from invoice_assets.matching.canonical.accounts import account_findings
from invoice_assets.matching.canonical.details import bound_to
from invoice_assets.matching.canonical.rules import invoice_findings
from invoice_assets.matching.canonical.usual_amounts import unusual_amount_findings
from invoice_assets.matching.duplicates.replacements import without_cancelled
from invoice_assets.matching.expressions import pick, stack
from invoice_assets.matching.findings import as_holds
from invoice_assets.matching.orders import balances, citations, claims, pairing, reports, rules, strays
from invoice_assets.matching.orders.balance_rules import balance_findings, unexcused
from invoice_assets.matching.orders.requirement import with_requirement
from invoice_assets.matching.orders.shares import order_shares
from invoice_assets.matching.orders.slots import limits
from invoice_assets.matching.orders.taught_pairs import with_taught_pairs
from invoice_assets.matching.workspace import Workspace
from invoice_assets.model import published_tables as published
from invoice_assets.model.matching_tables import DUPLICATE_FINDINGS, WORDED_FINDINGS
from invoice_assets.model.record_tables import BINDING_KEY
from invoice_assets.model.settings import Settings
from invoice_assets.storage.tables import StoredTable

Files = Callable[[], list[str]]
"""Waits for them to be written."""
IS_LOOKALIKE = "hold = 'possible_duplicate'"


@dataclass(frozen=True)
class Reconciliation:
    work: Workspace
    invoices: DataFrame
    lines: DataFrame
    check: DataFrame
    duplicate_findings: StoredTable
    decisions: StoredTable

    def without_orders(self) -> list[StoredTable]:
        holds = self.work.keep(self._holds([*self._own_findings(), self._unusual_amounts(None)]))
        unordered = [self.work.write(table) for table in (published.PO_BALANCES, published.ORDER_USAGE)]
        return [*self._published(holds, self._lookalikes(holds, None), None, None), *unordered]

    def with_orders(
        self,
        order_lines: DataFrame,
        headers: DataFrame,
        problems: DataFrame,
        exports: DataFrame,
        posted: DataFrame,
        conversions: pa.Table,
        settings: Settings,
    ) -> list[StoredTable]:
        """This thread follows the bills from their orders to the ledger, while the second looks for findings."""
        work, invoices, lines, check = self.work, self.invoices, self.lines, self.check
        found, slots = self._own_findings(), order_lines.where("is_first")

        required = with_requirement(check, headers, settings.company.po_required, self._decided("exempts_supplier"))
        respelt = work.keep(citations.respelt_orders(required, headers))
        cited = work.keep(citations.citations(check, respelt, invoices, headers, settings.tolerances))
        frozen = work.meanwhile(lambda: work.keep(claims.frozen_usage(exports, cited, order_lines)))
        found.append(work.spill_meanwhile(lambda: rules.missing_order_findings(required, cited, headers)))
        found.append(self._unusual_amounts(cited.select("entry")))
        found.append(work.spill_meanwhile(lambda: rules.bad_row_findings(cited, problems, posted)))

        pairs = pairing.joined_pairs(lines, cited, slots)
        if (taught := self._decided("pairs")) is not None:
            pairs = with_taught_pairs(pairs, taught, lines, cited, slots)
        pairs = pairing.with_alike_pairs(work.keep(pairs), lines, cited, slots)
        billed = work.keep(pairing.billed_lines(pairs, lines, cited, slots, conversions))
        found.append(work.spill_meanwhile(lambda: rules.line_findings(billed)))
        shares = work.keep(order_shares(cited, billed))
        found.append(work.spill_meanwhile(lambda: rules.share_findings(shares)))
        holds = work.meanwhile(lambda: work.keep(self._holds(found)))
        claimants = work.meanwhile(lambda: work.keep(balances.claimants(check, holds())))

        loose = work.keep_any(strays.strays(billed, frozen(), shares, exports))
        placed = [work.keep(strays.placed_strays(each, slots)) for each in loose]
        claimed = work.keep(claims.slot_claims(shares, billed, [*placed, frozen()], check, slots))
        ledger = work.keep(*balances.ledger(work.keep(balances.postings(claimed, claimants(), limits(slots, headers)))))

        lookalikes = work.meanwhile(lambda: self._lookalikes(holds(), ledger))
        writes = (
            work.meanwhile(lambda: work.write(published.PO_BALANCES, *reports.po_balances(ledger, order_lines))),
            work.meanwhile(
                lambda: work.write(published.ORDER_USAGE, reports.order_usage(ledger, check, slots, headers))
            ),
        )
        exceeded = work.spill(self._holds([lambda: work.spill(*balance_findings(ledger, shares))]))
        return [*self._published(holds(), exceeded + lookalikes(), cited, billed), *(write() for write in writes)]

    def _own_findings(self) -> list[Files]:
        """Those that need no order."""
        return [
            lambda: self.duplicate_findings.urls,
            self.work.spill_meanwhile(lambda: invoice_findings(self.invoices)),
            self.work.spill_meanwhile(lambda: account_findings(self.invoices, self.check)),
        ]

    def _unusual_amounts(self, ordered: DataFrame | None) -> Files:
        return self.work.spill_meanwhile(lambda: unusual_amount_findings(self.invoices, self.check, ordered))

    def _decided(self, column: str) -> DataFrame | None:
        """The invoices whose decisions have that column, with their party. None spares the rules a query."""
        if not self.decisions.arrow([column]).drop_null():
            return None
        decided = self.decisions.frame(self.work.spark).where(f"{column} IS NOT NULL")
        return bound_to(pick(self.invoices, *BINDING_KEY, "entry party set_aside"), decided, column)

    def _holds(self, found: list[Files]) -> DataFrame:
        return as_holds(self.work.read(DUPLICATE_FINDINGS, [url for files in found for url in files()]), self.invoices)

    def _lookalikes(self, holds: DataFrame, ledger: DataFrame | None) -> list[str]:
        """The possible duplicates that neither a credit note nor the order lifts."""
        if (lookalikes := holds.where(IS_LOOKALIKE)).isEmpty():
            return []
        lookalikes = without_cancelled(lookalikes, holds)
        lookalikes = lookalikes if ledger is None else unexcused(lookalikes, holds, ledger)
        return self.work.spill(lookalikes.select(*WORDED_FINDINGS.names))

    def _published(
        self, holds: DataFrame, later: list[str], cited: DataFrame | None, billed: DataFrame | None
    ) -> list[StoredTable]:
        work = self.work
        holds = stack(holds.where(f"NOT ({IS_LOOKALIKE})"), work.read(WORDED_FINDINGS, later))
        judged = work.keep(verdicts.verdicts(self.invoices, self.check, holds, cited))
        return work.together(
            lambda: work.write(published.HOLDS, verdicts.published_holds(judged, holds)),
            lambda: work.write(published.RECONCILIATION, judged),
            lambda: work.write(published.INVOICES, judged.where("is_real")),
            lambda: work.write(published.INVOICE_LINES, verdicts.published_lines(judged, self.lines, billed)),
        )
