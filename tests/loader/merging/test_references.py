import pytest

from apps.offers.models import Customer, Offer
from tests.support.data import MERCHANTS_CSV, OFFER_TERM_COLUMNS, PAST_DATETIME
from tests.support.loading import assert_run_succeeded, get_change_counts, get_problem_messages

ASSIGNMENTS_CSV = "customerId,customerExternalId,offerId\n1,,1\n7,,1\n,X,1\n,X,2\n9,Y,1"


def test_load_requires_option_for_row_number_that_is_another_merchants_id(load_files):
    assert_run_succeeded(load_files(merchants=MERCHANTS_CSV))
    files = {
        "merchants": "businessName,mccCode\nVet,742\n",
        "offers": f"merchantId,{OFFER_TERM_COLUMNS}\n1,FLAT,1,{PAST_DATETIME}\n1,FLAT,2,{PAST_DATETIME}\n",
    }

    [problem] = get_problem_messages(load_files(**files))

    assert "row 1 of merchants.csv (Vet) or stored merchant 1 (Corner Cafe)" in problem

    assert_run_succeeded(load_files(**files, merchant_ids="rows"))
    assert_run_succeeded(load_files(**files, merchant_ids="stored"))

    merchant_names = [offer.merchant.business_name for offer in Offer.objects.order_by("pk")]
    assert merchant_names == ["Vet", "Vet", "Corner Cafe", "Corner Cafe"]


def test_load_resolves_external_ids_names_and_aliases(api_client, load_files):
    files = {
        "merchants": "externalId,businessName,mccCode\nM-1,Cafe,5814\nM-2,Books,5942\n",
        "aliases": "merchantExternalId,alias\nM-2,BKS #4\n",
        "customers": "externalId\nC-1\nC-2\n",
        "offers": (
            f"externalId,businessName,audience,{OFFER_TERM_COLUMNS}\n"
            f"O-1,cafe,assigned,FLAT,1,{PAST_DATETIME}\nO-2,bks #4,,FLAT,1,{PAST_DATETIME}\n"
        ),
        "assignments": "customerExternalId,offerExternalId\nC-2,O-1\nC-2,O-1\n",
    }

    assert_run_succeeded(load_files(**files))

    assert api_client.get_offer_ids(1, 1) == []
    assert api_client.get_offer_ids(2, 1) == [1]
    assert api_client.get_offer_ids(1, 2) == [2]
    assert get_change_counts(load_files(**files)) == dict.fromkeys(files, (0, 0))


@pytest.mark.usefixtures("sample_data")
def test_load_reports_unknown_customers_in_assignments(load_files):
    assert get_problem_messages(load_files(assignments=ASSIGNMENTS_CSV)) == [
        'assignments.csv, line 3, customerId: There is no customer with the customerId "7".',
        'assignments.csv, line 4, customerExternalId: There is no customer with the externalId "X".',
        'assignments.csv, line 5, customerExternalId: There is no customer with the externalId "X".',
        'assignments.csv, line 6, customerId: There is no customer with the customerId "9".',
    ]


@pytest.mark.usefixtures("sample_data")
def test_create_customers_option_creates_unknown_customers(api_client, load_files):
    assert_run_succeeded(load_files(assignments=ASSIGNMENTS_CSV, create_customers=True))

    assert dict(Customer.objects.filter(pk__gt=3).values_list("pk", "external_id")) == {7: None, 9: "Y", 10: "X"}
    assert api_client.post("customers", {})["customerId"] == 11
