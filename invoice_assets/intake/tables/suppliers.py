"""Folds the rows of a supplier list into one for each supplier, with all its bank accounts."""

import re
from collections import defaultdict
from itertools import cycle

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.intake.tables.presets import COMMON, Preset
from invoice_assets.intake.tables.rows import (
    FOR_EXPORT,
    Indices,
    InputRows,
    Mask,
    any_in_group,
    is_first,
    replaced,
    to_mask,
)
from invoice_assets.model.schema import TEXTS
from invoice_assets.values.accounts import BANK_LAST, compact, is_iban

OWN_COLUMNS = ("supplier_id", "name", "aliases", "tax_id", "currency", "payment_method", "po_required")
BIC = re.compile(r"[A-Z]{6}[A-Z\d]{2}(?:[A-Z\d]{3})?")
FEWEST_DIGITS_AFTER_CODE = 4


def fold_suppliers(rows: InputRows, preset: Preset) -> InputRows:
    accounts = "bank_account" if "bank_account" in rows.columns else "iban"
    _join_accounts(rows, accounts)
    # Odoo, and merged cells, name a supplier beside its first account only.
    continues = rows.is_blank(*OWN_COLUMNS)
    rows.fill_down(continues, *OWN_COLUMNS, *FOR_EXPORT)
    if "due_day" in rows.columns:
        terms = pc.binary_join_element_wise(rows["due_day"], rows["payment_terms"], " ")
        rows["payment_terms"] = pc.coalesce(terms, rows["due_day"], rows["payment_terms"])
    rows.require("supplier_id", "name")
    firsts = rows.first_with_key("supplier_id")
    # Other ERPs repeat the supplier for each account. In a list kept by hand, that may be an old row and a new one.
    _share_accounts(rows, accounts, firsts, continues if preset is COMMON else ~is_first(firsts))
    suppliers = rows.merged(firsts)
    _add_conflicting_names(suppliers, rows)
    suppliers["ibans"] = suppliers[accounts].fill_null([])
    return suppliers


def _join_accounts(rows: InputRows, name: str) -> None:
    """Puts each bank code before its account, and leaves all accounts in the one column."""
    ibans = rows["iban"] if name != "iban" else pa.nulls(len(rows), TEXTS)
    is_joined = to_mask(ibans.is_valid()) | (rows.has(name) & rows.has("bank_code"))
    cells = (column.filter(is_joined).fill_null([]).to_pylist() for column in (ibans, rows["bank_code"], rows[name]))
    joined = []
    for number, own_ibans, codes, accounts in zip(rows.numbers[is_joined].tolist(), *cells, strict=True):
        if len(codes) in (1, len(accounts)):
            accounts = list(map(_with_bank, cycle(codes), accounts))
        elif codes and accounts:
            rows.findings.causes[number].append("it needs one bank_code, or one for each account")
        joined.append(list(dict.fromkeys(own_ibans + accounts)))
    accounts = replaced(rows[name], is_joined, joined)
    rows.clear("iban", "bank_code")
    rows[name] = accounts


def _with_bank(code: str, account: str) -> str:
    rest = compact(account).removeprefix(compact(code))
    has_code = FEWEST_DIGITS_AFTER_CODE <= len(rest) < len(compact(account))
    is_whole = has_code or is_iban(account) or BANK_LAST.fullmatch(account)
    return account if is_whole or BIC.fullmatch(code) else f"{code} {account}"


def _share_accounts(rows: InputRows, name: str, firsts: Indices, adds_account: Mask) -> None:
    """Gives each of a supplier's rows the accounts of all."""
    is_shared = any_in_group(adds_account, firsts)
    owners, accounts = firsts[is_shared].tolist(), defaultdict[int, dict[str, None]](dict)
    for owner, own in zip(owners, rows[name].filter(is_shared).to_pylist(), strict=True):
        accounts[owner] |= dict.fromkeys(own or ())
    rows[name] = replaced(rows[name], is_shared, [list(accounts[owner]) for owner in owners])


def _add_conflicting_names(suppliers: InputRows, rows: InputRows) -> None:
    """An invoice under a conflicting row's name must still find this supplier, and so its problem."""
    merged, names = rows.findings.merged, rows["name"].to_pylist()
    has_conflict = np.isin(suppliers.numbers, list(merged))
    conflicting, aliases = suppliers.where(has_conflict), []
    for number, own in zip(conflicting.numbers.tolist(), conflicting["aliases"].to_pylist(), strict=True):
        name, *others = (names[index] for index in np.searchsorted(rows.numbers, [number, *merged[number]]))
        aliases.append([*(own or ()), *(other for other in others if other not in (None, name))])
    suppliers["aliases"] = replaced(suppliers["aliases"], has_conflict, aliases).fill_null([])
