"""The rules on duplicates and balances once more, as loops over one supplier's bills on one order."""

from dataclasses import dataclass, field

PRICE = 5


@dataclass
class Bill:
    name: str
    number: int
    arrival: int
    day: int
    quantities: dict[int, int]
    """By order line; negative on a credit note."""
    price: int = PRICE
    is_paid: bool = False
    is_rejected: bool = False
    is_exported: bool = False

    @property
    def total(self):
        return self.price * sum(self.quantities.values())

    @property
    def is_credit(self):
        return self.total < 0


@dataclass
class Account:
    ordered: list[int]
    received: list[int]
    bills: list[Bill] = field(default_factory=list)


def are_twins(a, b):
    is_restart = a.total != b.total and abs(a.day - b.day) > 300
    return a is not b and (a.number, a.is_credit) == (b.number, b.is_credit) and not is_restart


def statuses(account):
    """Credit notes here cite no invoice, so they give back from whatever is used."""
    live = [bill for bill in account.bills if not bill.is_rejected]
    live.sort(
        key=lambda bill: (not bill.is_exported, bill.is_exported and bill.is_credit, bill.arrival, bill.day, bill.name)
    )
    found = {bill.name: "rejected" for bill in account.bills if bill.is_rejected}
    used = [0] * len(account.ordered)
    for place, bill in enumerate(live):
        found[bill.name] = _status(bill, live, used, account)
        is_copy = not bill.is_exported and any(are_twins(bill, earlier) for earlier in live[:place])
        uses = found[bill.name] in ("match", "exported") if bill.is_credit else bill.price == PRICE
        if uses and not is_copy and bill.price == PRICE:
            for line, quantity in bill.quantities.items():
                used[line] = max(0, used[line] + quantity)
    return found


def _status(bill, live, used, account):
    def exceeds(limits):
        return any(used[line] + quantity > limits[line] for line, quantity in bill.quantities.items())

    rules = {
        "exported": bill.is_exported,
        "duplicate_invoice": any(are_twins(bill, other) for other in live),
        "already_paid": bill.is_paid,
        "price_mismatch": not bill.is_credit and bill.price != PRICE,
        "po_overbilled": not bill.is_credit and exceeds(account.ordered),
        "awaiting_receipt": not bill.is_credit and exceeds(account.received),
    }
    return next((status for status, applies in rules.items() if applies), "match")
