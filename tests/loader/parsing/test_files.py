import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from apps.loader.parsing.files import open_sheets
from tests.loader.parsing.utils import parse_file, parse_valid_rows
from tests.support.sample_files import CLEAN_OFFER_CSV, OFFER_CELLS, build_workbook

OFFER_FILE_VARIANTS = {
    "byte-order mark and CRLF": "\ufeff" + CLEAN_OFFER_CSV.replace("\n", "\r\n"),
    "CR": CLEAN_OFFER_CSV.replace("\n", "\r"),
    "tabs": CLEAN_OFFER_CSV.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN_OFFER_CSV.replace(",", ";").replace("1250.50", "1.250,50 €"),
    "sep line": "sep=;\n" + CLEAN_OFFER_CSV.replace(",", ";"),
    "title rows": 'Spring offers\n"Exported, today"\n\n' + CLEAN_OFFER_CSV,
    "empty rows and trailing separators": CLEAN_OFFER_CSV.replace("\n", ",,\n,,,\n  \n"),
    "headers as words": CLEAN_OFFER_CSV.replace("offerId,merchantId", "OFFER ID , merchant_id"),
    "spaces and quotes": CLEAN_OFFER_CSV.replace(",", " , ").replace("Café", '"Café"'),
    "combining accent": CLEAN_OFFER_CSV.replace("é", "e\u0301"),
    "choices in any case": CLEAN_OFFER_CSV.replace("PERCENTAGE", "Percentage").replace("true", "YES"),
    "id with decimals": CLEAN_OFFER_CSV.replace("\n12,", "\n12.0,"),
    "percent sign": CLEAN_OFFER_CSV.replace(",10,", ",10%,"),
    "currency and thousands": CLEAN_OFFER_CSV.replace("1250.50", '"$1,250.50"'),
    "accounting format": CLEAN_OFFER_CSV.replace("1250.50", '" $   1,250.50 "'),
    "text formula": CLEAN_OFFER_CSV.replace("\n12,", '\n="12",').replace("Café", '"=""Café"""'),
    "spaces for thousands": CLEAN_OFFER_CSV.replace("1250.50", "1\u202f250.5"),
    "exponent": CLEAN_OFFER_CSV.replace("1250.50", "1.2505E+03"),
    "float rounding error": CLEAN_OFFER_CSV.replace("1250.50", "1250.4999999999998"),
    "day first": CLEAN_OFFER_CSV.replace("2027-03-14", "14.03.2027").replace(
        "2027-04-25T18:30:00Z", "25/04/2027 18:30"
    ),
    "month first": CLEAN_OFFER_CSV.replace("2027-03-14", "3/14/27").replace(
        "2027-04-25T18:30:00Z", "4/25/2027 6:30 PM"
    ),
    "month names": CLEAN_OFFER_CSV.replace("2027-03-14", '"March 14, 2027"').replace(
        "2027-04-25T18:30:00Z", "25-Apr-2027 20:30 +0200"
    ),
    "unknown column": CLEAN_OFFER_CSV.replace("stackable", "stackable,owner").replace("true", "true,Ann"),
    "workbook": build_workbook(OFFER_CELLS, {0.1: "0%"}),
    "workbook with a margin and notes": build_workbook(OFFER_CELLS, {0.1: "0.0%"}, 3, 2, Notes=[["Read me"]]),
}


@pytest.mark.parametrize("variant", OFFER_FILE_VARIANTS)
def test_read_returns_same_values_for_each_file_variant(variant):
    [offer] = parse_valid_rows("offers", OFFER_FILE_VARIANTS[variant])

    assert offer["offer_id"] == "12"
    assert offer["merchant_id"] == "1"
    assert offer["title"] == "Café"
    assert offer["reward_type"] == "PERCENTAGE"
    assert Decimal(offer["reward_value"]) == 10
    assert Decimal(offer["min_spend"]) == Decimal("1250.50")
    assert datetime.fromisoformat(offer["start_date"]) == datetime(2027, 3, 14, tzinfo=UTC)
    assert datetime.fromisoformat(offer["end_date"]) == datetime(2027, 4, 25, 18, 30, tzinfo=UTC)
    assert offer["stackable"] == "true"


def test_read_returns_names_and_padded_mccs_for_excel_csv():
    rows = parse_valid_rows("merchants", "\ufeffBusiness Name,MCC Code\r\nCafé,0742\r\nVet,742\r\n")

    assert [row["business_name"] for row in rows] == ["Café", "Vet"]
    assert [row["mcc_code"] for row in rows] == ["0742", "0742"]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("customerId,walletBalance\n1,NaN", "spreadsheet error"),
        ("customerId,name\n1,#N/A", "spreadsheet error"),
        ("customerId,score\n1,5\n2,n/a", '"n/a" is not a number'),
        ("customerId,walletBalance\n1,10.50\n2,10.005", "more than two decimals"),
        ("customerId,walletBalance\n1,1e15", "too large"),
        ('customerId,walletBalance\n1,1.5\n2,2.5\n3,"3,5"', "does not have this column's decimal mark"),
        ("externalId,walletBalance\nA,5\nTotal,5", "totals row"),
        ("externalId,walletBalance\nA,5\nTotal (1 customer),5", "totals row"),
        ("externalId,walletBalance\nA,5\nGold Total,5", "totals row"),
        ("customerId,walletBalance\n1,5\nGrand Total,5", "totals row"),
        ("customerId;name\n1;#WERT!", "spreadsheet error"),
        ("customerId,score\n1,5\n2,#SPILL!", "spreadsheet error"),
        ("customerId,tier\n1,gold\n2,nan", "spreadsheet error"),
        ("externalId\n1.23457E+15", "shortened"),
        ("customerId\n1.23457E+15", "shortened"),
        ("customerId,name\n1,Smith, Ann", "3 cells, and the header has 2"),
        ("customerId,name,tier\n1,Ann", "cut short"),
        ('customerId,name\n1,"Ann\n2,Bo\n3,Cy\n', "line 2: A quoted value is not closed"),
        ('customerId,name\n1,"Ann\n2,"Bo"\n3,Cy\n', "line 2: A quoted value is not closed"),
        ("customerId,name\n1,A\x1b[31mnn", "control character"),
        ("customerId,name\n1," + "x" * 300, "longer than 255"),
        ("customerId,name\n1," + "x" * 2_000_000, "longer than 1,048,576"),
        ("customerId," + ",".join(f"c{n}" for n in range(300)), "more than 250 columns"),
        ("customerId,name\n1,Ann\n2,Café\n".encode("cp1252"), "line 3: The file is not UTF-8"),
        ("customerId,name\n1,Ann\n".encode("utf-16"), "not UTF-8"),
        (build_workbook([["customerId"], [1]], has_distant_cell=True), "far to the right"),
        (b"PK\x03\x04 cut short", "not a readable XLSX"),
        (build_workbook([["customerId", "name"], [1, "#DIV/0!"]]), "spreadsheet error"),
        (build_workbook([["customerId", "walletBalance"], [1, "=A2*5"]]), "formula without a result"),
        (build_workbook([["customerId"], [1]], More=[["customerId"], [2]]), 'Name one "customers"'),
    ],
    ids=range(30),
)
def test_read_reports_invalid_content(content, expected_message):
    [problem] = parse_file("customers", content).problems

    assert expected_message in problem


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_read_decodes_file_with_encoding_option(encoding):
    [offer] = parse_valid_rows("offers", CLEAN_OFFER_CSV.encode(encoding), encoding=encoding)

    assert offer["title"] == "Café"


def test_open_sheets_returns_expected_rows_for_csv_spectrum(third_party_data_directory):
    directory = third_party_data_directory / "csv-spectrum"
    paths = sorted((directory / "csvs").iterdir())

    assert len(paths) == 11
    for path in paths:
        with path.open("rb") as file:
            comma_sheet = open_sheets(file, "")[0]
            header, *rows = (cells for _, cells in comma_sheet.read_rows())
        expected_rows = json.loads((directory / "json" / f"{path.stem}.json").read_text())
        assert [dict(zip(header, row, strict=True)) for row in rows] == expected_rows, path.name
