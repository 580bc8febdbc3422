"""Every status, declared once and in order of precedence."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Status:
    code: str
    label: str
    meaning: str
    remedy: str = ""
    owner: str = "payables"
    is_releasable: bool = True


HOLDS = (
    Status(
        "on_hold",
        "On hold",
        "A person has put it on hold, as for a dispute.",
        "Once the matter is settled, lift the hold by undoing that decision, or release or reject the invoice.",
    ),
    Status(
        "extraction_error",
        "Could not be read",
        "Blank, corrupt, locked, over a limit, without a number or a total, or with a total too large to store.",
        "Key the invoice in, or reject it and ask the supplier for another copy.",
        is_releasable=False,
    ),
    Status(
        "not_an_invoice",
        "Not an invoice",
        "A statement, reminder, quotation, pro forma, order or delivery note.",
        "Reject it, or correct its type if it is an invoice.",
        is_releasable=False,
    ),
    Status(
        "already_posted",
        "Already posted",
        "The ERP's bill register has it.",
        "Reject it, or mark it as not a duplicate if the register's entry is another invoice.",
        is_releasable=False,
    ),
    Status(
        "duplicate_invoice",
        "Duplicate",
        "Another document has the same bytes, or the same supplier, type and number.",
        "Reject the copies, which frees the original.",
        is_releasable=False,
    ),
    Status(
        "needs_review",
        "Needs a look",
        "A supplier, number, total, currency, type or date that the reader cannot vouch for, a total of zero, "
        "a date a year or more ahead, an amount due that nothing explains, "
        "or a bad row in a table that the invoice depends on.",
        "Compare the value with the page, then correct it or release the invoice.",
    ),
    Status(
        "total_mismatch",
        "Does not add up",
        "Lines, subtotal, charges, tax rate and total disagree by 0.05 or more, beyond what rounding explains; or "
        "tax or rounding is past its ceiling.",
        "Correct a misread figure, or ask the supplier for a corrected invoice.",
    ),
    Status(
        "wrong_buyer",
        "Billed to someone else",
        "The page clearly bills another company, or is the company's own invoice.",
        "Reject it, or add the name to [company] in settings.toml if it is yours.",
    ),
    Status(
        "already_paid",
        "Already paid",
        "The page says that it is paid, is collected by direct debit or card, or has a payment or deposit against it.",
        "Check the payment. Reject the invoice, or release it if the ERP will set the payment against it. If the "
        "supplier is always paid that way, give its payment_method in the supplier list.",
    ),
    Status(
        "unknown_supplier",
        "Unknown supplier",
        "No entry of the supplier list wins clearly by tax ID, name or alias.",
        "Choose the supplier, or add it to the supplier list.",
        owner="supplier records",
    ),
    Status(
        "supplier_mismatch",
        "Another supplier than expected",
        "The page contradicts the supplier given in intake.",
        "Choose the right supplier.",
    ),
    Status(
        "bank_account_changed",
        "Bank account changed",
        "The printed account differs from the supplier's, or the payee is not the seller.",
        "Confirm the account by calling a number that you already hold, never one from the invoice.",
        owner="supplier records",
    ),
    Status(
        "possible_duplicate",
        "Possible duplicate",
        "An earlier invoice looks like the same bill, or one of the two replaces or cites the other.",
        "Compare the two. Reject this one, or mark it as not a duplicate.",
    ),
    Status(
        "missing_po",
        "No order",
        "No order is given, or it is not in the export, or it is closed or not approved.",
        "Choose the order, ask the buyer for one, or exempt a supplier that never has one.",
        owner="purchasing",
    ),
    Status(
        "po_supplier_mismatch",
        "Another supplier's order",
        "The order belongs to another supplier.",
        "Choose the right order or supplier.",
        owner="purchasing",
    ),
    Status(
        "currency_mismatch",
        "Another currency",
        "The currency differs from the order's or from intake.",
        "Correct the currency, or ask the supplier to bill in the order's.",
        owner="purchasing",
    ),
    Status(
        "line_not_on_po",
        "Line not ordered",
        "A line pairs with no order line, by item code, description or the order line that it names.",
        "Pair or correct the line, have the order amended, or ask for a credit note.",
        owner="purchasing",
    ),
    Status(
        "price_mismatch",
        "Price differs",
        "A net unit price differs from the order's.",
        "Release it if the buyer accepts the price; otherwise ask for a corrected invoice. If it bills in another "
        "unit, such as boxes for pieces, pair the line with a factor.",
        owner="purchasing",
    ),
    Status(
        "unexpected_charge",
        "Unexpected charge",
        "Shipping or fees are above the order's allowance.",
        "Release it if the buyer accepts the charge; otherwise ask for a corrected invoice.",
        owner="purchasing",
    ),
    Status(
        "amount_mismatch",
        "Amount differs",
        "The amount differs, up or down, from that of an order that is billed once.",
        "Release it if the buyer accepts the amount; otherwise ask for a corrected invoice.",
        owner="purchasing",
    ),
    Status(
        "po_overbilled",
        "Order overbilled",
        "With earlier invoices, it bills more than the ordered quantity or amount.",
        "Have the order raised, or ask for a credit note.",
        owner="purchasing",
    ),
    Status(
        "awaiting_receipt",
        "Awaiting goods",
        "A line that needs a receipt is billed beyond what was received.",
        "Wait: it clears by itself once the receipt is booked.",
        owner="goods in",
    ),
    Status(
        "unusual_amount",
        "Unusual amount",
        "It has no order, and is for many times what its supplier usually bills.",
        "Check the amount with whoever uses the supplier, then release or reject it.",
    ),
)

PASSES = (
    Status("match", "Matches its order", "Cleared against its order."),
    Status("no_po_required", "No order needed", "Cleared: the supplier needs no order, and none is given."),
    Status("validated", "Validated", "Cleared: the company has no orders table."),
)

DECIDED = (
    Status("exported", "Exported", "Handed to the ERP in a batch. Final, unless it is recalled."),
    Status("rejected", "Rejected", "A person decided that it is not to be paid."),
    Status("released", "Released", "Cleared by a person, for the holds and values that were shown."),
)

STATUSES = {status.code: status for status in (*DECIDED, *HOLDS, *PASSES)}
HOLD_CODES = tuple(hold.code for hold in HOLDS)
CLEARED_CODES = (*(status.code for status in PASSES), "released")

# A date this many days after the invoice's arrival needs a look, whoever vouches for it.
DAYS_TOO_FAR_AHEAD = {"invoice_date": 365, "due_date": 5 * 365}
