import pytest

from apps.offers.models import Attribute, Customer
from tests.support.data import MERCHANTS_CSV
from tests.support.loading import assert_run_succeeded, get_change_counts, get_problem_messages, read_export_rows
from tests.support.sample_files import CLEAN_OFFER_CSV, OFFER_CELLS, build_workbook

EXPECTED_OFFER = {
    "offerId": "12",
    "title": "Café",
    "rewardType": "PERCENTAGE",
    "rewardValue": "10.00",
    "minSpend": "1250.50",
    "startDate": "2027-03-14T00:00:00Z",
    "endDate": "2027-04-25T18:30:00Z",
    "stackable": "true",
}


@pytest.mark.parametrize("offers", [CLEAN_OFFER_CSV, build_workbook(OFFER_CELLS, {0.1: "0%"})], ids=["csv", "xlsx"])
def test_load_stores_parsed_values(load_files, offers):
    assert_run_succeeded(load_files(merchants=MERCHANTS_CSV, offers=offers))

    [offer] = read_export_rows("offers")
    assert {name: offer[name] for name in EXPECTED_OFFER} == EXPECTED_OFFER


def test_load_stores_inferred_attributes(load_files):
    customers = "customerId,Member since,ZIP,score\n1,25/12/2020,08123,1.5\n2,01/02/2021,90210,"

    file_report = assert_run_succeeded(load_files(customers=customers))["customers"]

    assert Attribute.objects.get_types() == {"memberSince": "DATE", "zip": "TEXT", "score": "NUMBER"}
    assert Customer.objects.get(pk=1).attributes == {"memberSince": "2020-12-25", "zip": "08123", "score": 1.5}
    assert Customer.objects.get(pk=2).attributes == {"memberSince": "2021-02-01", "zip": "90210"}
    assert "New attribute: memberSince (date)." in file_report["notes"]


@pytest.mark.parametrize(
    ("customers", "expected_message"),
    [
        ("customerId,name\n1,Ann\n2,#N/A", "line 3, name"),
        ("customerId,name\n1,Ann\n2,Smith, Bo", "line 3: The row has 3 cells"),
        ("externalId,walletBalance\nA,5\nTotal,5", "totals row"),
        ('email\na@example.com\n"b@example.com', "line 3: A quoted value is not closed"),
        (b"PK\x03\x04 truncated", "not a readable XLSX"),
    ],
)
def test_load_reports_parsing_problem_once_and_writes_nothing(load_files, customers, expected_message):
    [problem] = get_problem_messages(load_files(customers=customers))

    assert expected_message in problem
    assert not Customer.objects.exists()


def test_load_reads_several_file_types_from_one_workbook(load_files):
    merchant_cells = [line.split(",") for line in MERCHANTS_CSV.splitlines()]
    workbook = build_workbook([["Notes"]], Merchants=merchant_cells, Offers=OFFER_CELLS)

    change_counts = get_change_counts(load_files(merchants=workbook, offers=workbook))

    assert change_counts == {"merchants": (2, 0), "offers": (1, 0)}
