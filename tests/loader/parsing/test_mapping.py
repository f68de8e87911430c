import msgspec

from apps.loader.parsing.mapping import ColumnMapping
from tests.loader.parsing.utils import parse_file, parse_valid_rows


def test_read_keeps_decimal_point_of_constant_with_comma_option():
    mapping = ColumnMapping(columns={"external_id": "Kunde"}, constants={"wallet_balance": "2.50"})

    [customer] = parse_valid_rows("customers", "Kunde\nA", mapping=mapping, decimal_mark="comma")

    assert customer["wallet_balance"] == "2.50"


def test_read_returns_only_mapped_attributes():
    mapping = msgspec.convert({"columns": {"external_id": "Id"}, "attributes": ["Tier"]}, ColumnMapping)

    rows = parse_valid_rows("customers", "Id,Tier,Passport,Name\nA,gold,X123,Ann", mapping=mapping)

    assert rows == [{"external_id": "A", "tier": "gold"}]


def test_read_reports_missing_mapped_column():
    mapping = ColumnMapping(name="Shop", columns={"external_id": "Code", "start_date": "Start"})

    problems = parse_file("offers", "Code,Begin\nA,2027-01-01", mapping=mapping).problems

    assert problems == ['offers.csv, line 1, Start: The mapping "Shop" needs this column, and the file lacks it.']
