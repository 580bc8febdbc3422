"""Times the assets of matching on made-up invoices of three lines each, against orders and receipts.

One supplier sends a fifth of the invoices, and a tenth of its totals are the same. Each step runs in a process of
its own, so that its peak memory is its own. The statuses are checked against the faults that were planted.
"""

import argparse
import json
import resource
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.matching.workspace import workspace
from invoice_assets.model.document_tables import DOCUMENTS, EXTRACTED_INVOICES
from invoice_assets.model.engine import spark_session
from invoice_assets.model.input_tables import GOODS_RECEIPTS, POSTED_INVOICES, PURCHASE_ORDERS, SUPPLIERS
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.model.record_tables import DECISIONS, EXPORTS
from invoice_assets.model.schema import NUMBER
from invoice_assets.model.settings import Settings
from invoice_assets.orchestration.assets import matching
from invoice_assets.storage.tables import TableStore
from tests.matching.books import INPUTS, apply_rules

STEPS = [asset.compute.__name__ for asset in matching.ASSETS]
TABLES = INPUTS | {table.name: table for asset in matching.ASSETS for table in asset.tables}
LINES = 3
# An invoice's index modulo 100 says what is special about it.
COPY, DEAR, UNRECEIVED, UNORDERED, REWORDED, RESPELT = 1, 2, 3, 4, 6, 7


def texts(*pieces):
    parts = (piece if isinstance(piece, str) else pa.array(piece).cast(pa.string()) for piece in pieces)
    return pc.binary_join_element_wise(*parts, "")


def money(cents):
    return pc.divide(pa.array(cents).cast(pa.decimal128(19, 0)), pa.scalar(100, pa.decimal128(3, 0))).cast(NUMBER)


def table(declared, count, **given):
    return pa.table(cells(declared.schema, count, given), schema=declared.schema)


def nested(declared, name, count, **given):
    fields = list(declared.schema.field(name).type.value_type)
    lines = pa.StructArray.from_arrays(cells(fields, count * LINES, given), fields=fields)
    return pa.ListArray.from_arrays(np.arange(count + 1) * LINES, lines)


def cells(fields, count, given):
    def filled(field):
        value = given.get(field.name)
        if isinstance(value, pa.Array | np.ndarray):
            return pa.array(value).cast(field.type)
        return pa.repeat(pa.scalar(value, field.type), count)

    return [filled(field) for field in fields]


def make_inputs(url, count, exported_share=0.0):
    """Gives the number of invoices that should have each status."""
    random, store = np.random.default_rng(7), TableStore(url)

    def put(declared, rows):
        store.commit(store.draft(declared, rows))

    for declared in INPUTS.values():
        put(declared, declared.from_rows([]))
    index = np.arange(count)
    kind = index % 100
    order = np.where(kind == COPY, index - 1, index)
    suppliers = np.arange(max(count // 200, 5))
    supplier = np.where(order % 5 == 0, 0, order % len(suppliers))
    standing = np.repeat(index % 50 == 0, LINES)
    items = np.where(standing, np.tile(np.arange(LINES), count), random.integers(0, 20_000, count * LINES) * LINES)
    items = items - items % LINES + np.tile(np.arange(LINES), count)
    quantity = np.where(standing, 10, random.integers(1, 90, count * LINES))
    price = 100 + items % 9000
    code, description = texts("K", items), texts("Hex bolt zinc plated, pattern ", items)
    po_id, line = texts("PO-", 4_500_000 + np.repeat(index, LINES)), texts(np.tile(np.arange(LINES) + 1, count))
    ordered = {"po_id": po_id, "line": line, "quantity": money(quantity * 100)}
    listed = {"name": texts("Supplier ", suppliers, " Ltd"), "tax_id": texts("GB", 100_000_000 + suppliers)}
    put(SUPPLIERS, table(SUPPLIERS, len(suppliers), supplier_id=texts("S", suppliers), **listed))
    header = {"supplier_id": texts("S", np.repeat(supplier, LINES)), "currency": "EUR"}
    goods = {"item_code": code, "description": description, "unit_price": money(price)}
    put(PURCHASE_ORDERS, table(PURCHASE_ORDERS, count * LINES, **ordered, **header, **goods))
    line_kind = np.repeat(kind, LINES)
    put(GOODS_RECEIPTS, table(GOODS_RECEIPTS, count * LINES, **ordered).filter(line_kind != UNRECEIVED))

    billed = np.repeat(order, LINES) * LINES + np.tile(np.arange(LINES), count)
    billed_price = price[billed] + (line_kind == DEAR)
    amount = quantity[billed] * billed_price
    reworded = texts("Zinc plated hex bolt pattern ", items[billed])
    printed = {
        "item_code": pc.if_else((line_kind == REWORDED) | (line_kind >= 80), None, code.take(billed)),
        "description": pc.if_else(line_kind == REWORDED, reworded, description.take(billed)),
        "quantity": money(quantity[billed] * 100),
        "unit_price": money(billed_price),
        "amount": money(amount),
    }
    net = amount.reshape(count, LINES).sum(axis=1)
    prefix = np.select([kind == UNORDERED, kind == RESPELT], ["PO-9", "PO "], "PO-")
    sha256 = pc.utf8_lpad(texts(random.permutation(count)), 64, "0")
    stated = table(
        EXTRACTED_INVOICES,
        count,
        **{"sha256": sha256, "part": 1, "first_page": 1, "last_page": 1, "document_type": "invoice"},
        supplier_name=listed["name"].take(supplier),
        supplier_tax_id=listed["tax_id"].take(supplier),
        invoice_id=texts("INV-", 1_000_000 + order),
        invoice_date=(20_000 + order * 700 // count).astype(np.int32),
        currency="EUR",
        po_ids=pa.ListArray.from_arrays(np.arange(count + 1), texts(prefix, 4_500_000 + order)),
        **{"subtotal": money(net), "tax": money(net // 5), "gross": money(net + net // 5)},
        lines=nested(EXTRACTED_INVOICES, "lines", count, **printed),
        has_all_lines=True,
    )
    put(EXTRACTED_INVOICES, stated)
    arrivals = {"document_id": texts("inbox/", index, ".pdf"), "sha256": sha256, "arrival": 1 + index * 500 // count}
    put(DOCUMENTS, table(DOCUMENTS, count, **arrivals))
    planted = {"price_mismatch": DEAR, "awaiting_receipt": UNRECEIVED, "missing_po": UNORDERED}
    held = {status: int((kind == fault).sum()) for status, fault in planted.items()}
    held["duplicate_invoice"] = 2 * int((kind == COPY).sum())
    is_exported = (kind > RESPELT) & (index < exported_share * count)
    if exported := int(is_exported.sum()):
        held["exported"] = exported
        used = {**ordered, **goods, "po_line": line, "amount_minor": amount, "net_minor": amount}
        frozen = {
            **{name: stated[name].combine_chunks() for name in EXPORTS.names if name in stated.column_names},
            **{"document_id": arrivals["document_id"], "supplier_id": texts("S", supplier), "batch": 1},
            **{"po_id": texts("PO-", 4_500_000 + order), "gross_minor": net + net // 5, "tax_minor": net // 5},
            "lines": nested(EXPORTS, "lines", count, **used | {"line": None}),
            "usage": nested(EXPORTS, "usage", count, **used),
        }
        put(EXPORTS, table(EXPORTS, count, **frozen).filter(is_exported))
        posted = table(POSTED_INVOICES, count, row_id=texts(index), gross_amount=money(net + net // 5), **frozen)
        put(POSTED_INVOICES, posted.filter(is_exported))
    return held | {"match": count - sum(held.values())}


def time_step(url, name):
    with spark_session() as spark:
        spark.range(1).collect()
        timing = timed(spark, TableStore(url), [name])
    return timing | {"peak_gb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, 2)}


def time_corrections(url, count):
    """The median, in a warm process, of the assets that follow a decision."""
    store, timings = TableStore(url), []
    last = store.find(DOCUMENTS).arrow()[-1:].to_pylist()[0] | {"first_page": 1, "last_page": 1}
    for day in range(count + 1):
        corrections = json.dumps({"due_date": str(date(2027, 1, 1) + timedelta(day))})
        store.commit(store.draft(DECISIONS, DECISIONS.from_rows([last | {"corrections": corrections}])))
        with spark_session() as spark:
            timings.append(timed(spark, store, STEPS[STEPS.index("invoice_details") :]))
    return {name: median(each[name] for each in timings[1:]) for name in timings[0]}


def timed(spark, store, names):
    wall, cpu = time.perf_counter(), time.process_time()
    for asset in (getattr(matching, name) for name in names):
        tables = {name: store.find(TABLES[name]) for name in asset.upstream}
        with workspace(spark, store) as work:
            for stored in apply_rules(asset, tables, work, Settings()).values():
                store.commit(stored)
    return {"seconds": round(time.perf_counter() - wall, 2), "cpu_seconds": round(time.process_time() - cpu, 2)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="*", default=[100_000, 1_000_000], help="invoices in each trial")
    parser.add_argument("--exported", type=float, default=0, help="share of the history that is exported and posted")
    parser.add_argument("--corrections", type=int, default=0, help="how many corrections to time afterwards")
    arguments = parser.parse_args()
    for count in arguments.counts:
        with tempfile.TemporaryDirectory() as folder:
            url = Path(folder).as_uri()
            with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
                expected = pool.submit(make_inputs, url, count, arguments.exported).result()
                timings = {name: pool.submit(time_step, url, name).result() for name in STEPS}
                if arguments.corrections:
                    timings["correction"] = pool.submit(time_corrections, url, arguments.corrections).result()
            found = Counter(TableStore(url).find(RECONCILIATION).arrow()["status"].to_pylist())
        print(json.dumps({"invoices": count, **timings, "statuses": found}))
        if found != Counter(expected):
            raise SystemExit(f"The statuses should be {expected}")


if __name__ == "__main__":
    main()
