"""Whether an e-invoice is addressed to the company."""

import re

from rapidfuzz import fuzz, utils

from invoice_assets.extraction.einvoice.tree import Node
from invoice_assets.model.invoice import Buyer


def misaddressing(document: Node, company: Buyer) -> str | None:
    """Whom it bills, where that is someone else or the company is its seller."""
    supplier, buyer = document.first("supplier"), document.first("buyer")
    billed = buyer.text("party.name") or buyer.text("party.tax_id") if buyer else None
    if buyer and is_company(buyer, company):
        return None
    if supplier and is_company(supplier, company):
        return billed or "a customer of ours"
    return billed if buyer and is_company(buyer, company) is False else None


def is_company(party: Node, company: Buyer) -> bool | None:
    """None where the party and the company have no kind of identifier in common."""
    theirs, ours = ({re.sub(r"\D", "", i) for i in ids} for ids in (party.texts("party.tax_id"), company.tax_ids))
    names = (*party.texts("party.name"), *party.texts("party.trading_name"))
    if theirs & ours or any(
        fuzz.ratio(name, our, processor=utils.default_process) >= 85 for name in names for our in company.names
    ):
        return True
    return False if (theirs and ours) or (names and company.names) else None
