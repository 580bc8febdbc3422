"""Whose invoices need an order."""

from pyspark.sql import DataFrame

from invoice_assets.matching.expressions import derive, pick, stack
from invoice_assets.model.settings import OrderRequirement


def with_requirement(
    check: DataFrame, headers: DataFrame, setting: OrderRequirement, exempted: DataFrame | None
) -> DataFrame:
    """A person's exemption outranks the supplier list, and that the setting. Once forgotten, it covers its own invoice.

    An export of orders may leave out finished ones, so the orders of exported and posted bills count too.
    """
    usual = "true" if setting else "false"
    if setting == "if_ordered":
        settled = check.where("source <> 'document' AND size(po_ids) > 0").select("party")
        ordered = stack(pick(headers, party="order_party"), settled).distinct()
        check, usual = derive(ordered, is_ordered="true").join(check, "party", "right"), "is_ordered IS TRUE"
    check = derive(check, po_required=f"coalesce(po_required, {usual})")
    if exempted is None:
        return check
    for key, rows in (("party", exempted.where("exempts_supplier")), ("entry", exempted)):
        check = pick(rows, key, is_exempt="true").distinct().join(check, key, "right")
        check = derive(check, po_required="po_required AND is_exempt IS NULL").drop("is_exempt")
    return check
