from invoice_assets.model.settings import TableSettings
from invoice_assets.orchestration import table_cache


def test_a_table_is_parsed_again_only_if_its_file_settings_or_cache_change(company, monkeypatch):
    parsed, load_table = [], table_cache.load_table
    monkeypatch.setattr(table_cache, "load_table", lambda *arguments: parsed.append(1) or load_table(*arguments))
    path = company.root / "purchase_orders.csv"

    def load(amount, decimal_mark):
        path.write_text(f"po_id;supplier_id;currency;gross_amount\nPO-1;S1;KWD;{amount}\nPO-2;S1;KWD;ten\n")
        loaded = table_cache.load_cached_table(
            company, "purchase_orders", path, TableSettings(decimal_mark=decimal_mark)
        )
        assert loaded.problems["row"].to_pylist() == [3]
        return float(loaded.rows["gross_amount"][0].as_py()), len(parsed)

    assert [load("1.250", "."), load("1.250", "."), load("1.250", ","), load("2.250", ",")] == [
        (1.25, 1),
        (1.25, 1),
        (1250, 2),
        (2250, 3),
    ]
    for stored in company.output.rglob("*.parquet"):
        stored.write_bytes(b"damaged")
    assert load("2.250", ",") == (2250, 4)
