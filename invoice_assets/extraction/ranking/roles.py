"""What a candidate may be to its document, by the kind of candidate that can be it."""

TITLES = ("invoice_title", "credit_title", "other_title")
# `goods` is what the lines come to, and `subtotal` the last sum before tax. `tax` is all of it; `tax_part` is some.
SUMS = ("gross", "due", "subtotal", "goods", "tax", "tax_part", "tax_base", "tax_rate")
CHANGES = ("shipping", "fee", "discount", "rounding", "withholding", "paid", "previous")
LINE_FIGURES = ("line_amount", "line_gross", "line_tax", "line_rate", "quantity", "unit_price")
# A `name_end` goes on with the name above. A part of an `item` that `leads` belongs to an amount further down.
# The first cell of a page `starts` a document.
CELLS = (*TITLES, "name_end", "supplier_block", "buyer_block", "heading", "item", "description", "leads", "starts")
ROLES_BY_KIND = {
    "is_cell": CELLS,
    "number": (*SUMS, *CHANGES, *LINE_FIGURES),
    "date": ("invoice_date", "due_date"),
    "is_code": ("invoice_id", "item_code", "position"),
    "is_name": ("supplier", "buyer"),
}
ROLES = {role: index for index, role in enumerate(role for roles in ROLES_BY_KIND.values() for role in roles)}
