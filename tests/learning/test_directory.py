from itertools import combinations

from invoice_assets.learning.directory import Directory, folded_name
from invoice_assets.matching import keys

NAMES = (
    *("Müller & Söhne GmbH", "MUELLER AND SOEHNE", "Muller&Sohne GmbH & Co. KG", "Mü11er & S0hne", "Miller & Sons"),
    *("The Corvane Tools Ltd", "Corvane Tools Limited", "CorvaneTools", "Corvane Hire Ltd", "Depot 2", "Depot 3"),
)


def test_names_are_the_same_here_as_in_matching(spark):
    rows = spark.createDataFrame([(name,) for name in NAMES], "name string")
    in_sql = dict(rows.selectExpr("name", keys.name_key("name")).collect())
    for one, other in combinations(NAMES, 2):
        assert (folded_name(one) == folded_name(other)) == (in_sql[one] == in_sql[other]), (one, other)


def test_a_name_that_a_person_gave_to_a_supplier_finds_it():
    listed = dict.fromkeys(("tax_id", "currency", "aliases", "ibans")) | {"supplier_id": "S1", "name": "Corvane Ltd"}
    directory = Directory([listed], [{"alias": "FastFix Direct", "supplier_id": "S1"}])
    assert directory.find("Fastfix direct", None).supplier_id == "S1"
    assert directory.listed_digest != Directory([listed]).listed_digest
