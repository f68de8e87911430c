import io

import pytest

from apps.loader.file_types import MERCHANTS
from apps.loader.parsing.files import open_sheets
from apps.loader.parsing.headers import find_header, sample_columns
from apps.loader.parsing.mapping import ColumnMapping
from tests.loader.parsing.utils import parse_file, parse_valid_rows


@pytest.mark.parametrize(
    ("content", "expected_labels"),
    [
        ("Kunde;Adresse;Saldo\nA;Weg 1, Haus 2, Bonn, DE;1,50\nB;Platz 3;2\n", ["Kunde", "Adresse", "Saldo"]),
        (",Shop,Code\n0,Cafe,5814\n1,Books,5942\n", ["Shop", "Code"]),
        ("Report\nShop,Code\nCafe,5814\n", ["Shop", "Code"]),
    ],
)
def test_sample_columns_returns_unrecognized_labels(content, expected_labels):
    sheets = open_sheets(io.BytesIO(content.encode()), "")

    assert list(sample_columns(sheets, MERCHANTS)) == expected_labels


def test_find_header_counts_constants_of_mapping():
    mapping = ColumnMapping(columns={"business_name": "Shop", "merchant_id": "No"}, constants={"mcc_code": "5814"})
    sheets = open_sheets(io.BytesIO(b"Shop,Code\nCafe,1\nNo,2\n"), "")

    assert find_header(sheets, MERCHANTS, mapping).line == 1


def test_read_skips_title_that_contains_column_name():
    rows = parse_valid_rows("customers", "Name:,Spring list\nemail,tier\na@example.com,gold")

    assert rows == [{"email": "a@example.com", "tier": "gold"}]


def test_read_reports_label_prefixed_with_model_name():
    offers = "merchantId,rewardType,rewardValue,startDate,Offer End Date\n1,FLAT,5,2020-01-01,2020-02-01"

    [problem] = parse_file("offers", offers).problems

    assert "Did you mean endDate?" in problem
