import sqlite3
from contextlib import closing

import pytest

from invoice_assets.model.errors import UserError
from invoice_assets.records.arrivals import latest_arrival, open_arrival
from invoice_assets.records.database import FORMAT_VERSION
from invoice_assets.records.originals import store_original


@pytest.fixture
def database(company):
    open_arrival(company)
    store_original(company, b"an invoice")
    return company.records / "records.sqlite"


@pytest.mark.parametrize("content", [None, b"", b"not a database" * 100])
def test_lost_records_are_never_taken_for_a_new_company(company, database, content):
    database.unlink() if content is None else database.write_bytes(content)
    for _ in range(2):
        with pytest.raises(UserError, match="from a backup"):
            latest_arrival(company)


def test_a_later_format_is_refused(company, database):
    with closing(sqlite3.connect(database)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(UserError, match="later version"):
        latest_arrival(company)
