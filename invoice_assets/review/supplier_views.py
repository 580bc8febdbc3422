"""The screen of a supplier, which is named by one of its invoices."""

from typing import Any

from flask import Blueprint, render_template, request

from invoice_assets.review.case import Case
from invoice_assets.review.desk import requested_page, snapshot
from invoice_assets.review.queue import PAGE_SIZE
from invoice_assets.review.suppliers import Supplier

views = Blueprint("supplier", __name__, url_prefix="/supplier")


@views.get("")
def show() -> str:
    case = Case.find(snapshot(), request.args["of"], request.args.get("of_part", 1, type=int))
    case.check_has_supplier()
    supplier = Supplier(case)
    page, page_count = requested_page(len(supplier.history))
    rows = supplier.history.slice((page - 1) * PAGE_SIZE, PAGE_SIZE).to_pylist()
    return render_template("supplier.html", case=case, supplier=supplier, rows=rows, page=page, page_count=page_count)


def supplier_query() -> dict[str, Any]:
    """A decision that is made on this screen carries it along, and so leads back here."""
    return {name: request.args[name] for name in ("of", "of_part") if name in request.args}
