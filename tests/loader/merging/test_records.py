from decimal import Decimal

import pytest

from apps.history.models import Change
from apps.offers.models import Customer, Merchant
from tests.support.data import FILES_WITHOUT_IDS, OFFER_TERM_COLUMNS, PAST_DATETIME, SAMPLE_FILES
from tests.support.loading import assert_run_succeeded, get_change_counts, get_problem_messages, read_export_rows


def test_load_assigns_row_numbers_as_ids(api_client, load_files):
    assert_run_succeeded(load_files(**FILES_WITHOUT_IDS))

    assert dict(Merchant.objects.values_list("pk", "mcc_code")) == {1: "5814", 2: "5942", 4: "0742"}
    customers = Customer.objects.order_by("pk")
    assert [customer.name for customer in customers] == ["Ann", "Bo"]
    assert [customer.wallet_balance for customer in customers] == [Decimal("10.5"), 0]
    assert api_client.get_offer_ids(1, 4) == [1]
    assert api_client.get_offer_ids(1, 1) == [2]
    assert api_client.get("offers/1")["startDate"] == "2026-06-06T04:00:00.123456Z"
    assert api_client.get("offers/2")["maxCap"] is None


@pytest.mark.parametrize("files", [SAMPLE_FILES, FILES_WITHOUT_IDS], ids=["ids", "no ids"])
def test_load_is_idempotent(load_files, files):
    assert_run_succeeded(load_files(**files))

    assert get_change_counts(load_files(**files)) == dict.fromkeys(files, (0, 0))
    assert not Change.objects.exists()


def test_load_matches_offer_whose_omitted_term_was_edited(api_client, load_files):
    assert_run_succeeded(load_files(**FILES_WITHOUT_IDS))
    api_client.patch("offers/1", {"audience": "assigned", "title": "Mine"})

    assert get_change_counts(load_files(**FILES_WITHOUT_IDS))["offers"] == (0, 0)


@pytest.mark.usefixtures("sample_data")
def test_load_creates_offer_if_omitted_term_never_had_its_default(api_client, load_files):
    api_client.create_offer(merchantId=2, rewardType="FLAT", rewardValue=5, maxCap=None, audience="assigned")

    run = load_files(offers=f"merchantId,title,{OFFER_TERM_COLUMNS}\n2,Public,FLAT,5,{PAST_DATETIME}")

    assert get_change_counts(run) == {"offers": (1, 0)}


@pytest.mark.usefixtures("sample_data")
def test_load_updates_only_columns_in_file(load_files):
    first_offer, second_offer = read_export_rows("offers")

    run = load_files(offers="offerId,status,maxCap\n1,paused,\n2,ACTIVE,0\n")

    assert get_change_counts(run) == {"offers": (0, 1)}
    assert read_export_rows("offers") == [first_offer | {"status": "PAUSED", "maxCap": ""}, second_offer]


def test_load_updates_attributes_by_email_and_name_by_id_but_never_wallet(load_files):
    assert_run_succeeded(
        load_files(customers="customerId,name,email,walletBalance,tier,age\n1,Ann,ann@example.com,5,gold,40\n")
    )

    assert_run_succeeded(load_files(customers="name,email,walletBalance,tier\nOther,ANN@EXAMPLE.COM,99,silver\n"))

    customer = Customer.objects.get()
    assert customer.name == "Ann"
    assert customer.email == "ann@example.com"
    assert customer.wallet_balance == 5
    assert customer.attributes == {"tier": "silver", "age": 40}

    assert_run_succeeded(load_files(customers="customerId,name,walletBalance\n1,Anna,99\n"))

    customer = Customer.objects.get()
    assert customer.name == "Anna"
    assert customer.wallet_balance == 5


def test_load_matches_external_id_with_zero_fraction(load_files):
    assert_run_succeeded(load_files(customers="externalId,name\n12,Ann\n1.10,Bo"))

    run = load_files(customers="externalId,name\n12.0,Ann\n1.10,Bo")

    assert assert_run_succeeded(run)["customers"]["unchanged"] == 2


@pytest.mark.parametrize(
    "merchants",
    [
        "businessName,mccCode\nVet,742\nFarm,763\nTotal,1505",
        "merchantId,businessName,mccCode\n1,Vet,742\n2,Farm,763\n,Grand Total,2",
    ],
)
def test_load_reports_totals_row_in_merchants_file(load_files, merchants):
    [problem] = get_problem_messages(load_files(merchants=merchants))

    assert "line 4, businessName" in problem
    assert "totals row" in problem


def test_load_matches_stored_merchant_named_total_without_id(load_files):
    assert_run_succeeded(load_files(merchants="externalId,businessName,mccCode\nM-1,Total,5541\n,Sport Total,5941"))

    run = load_files(merchants="businessName,mccCode\nTotal,5541")

    assert assert_run_succeeded(run)["merchants"]["unchanged"] == 1


def test_load_creates_every_toronto_merchant_once(load_files, third_party_data_directory):
    path = third_party_data_directory / "toronto-merchants/merchants.csv"
    row_count = len(path.read_text().splitlines()) - 1

    assert get_change_counts(load_files(merchants=path)) == {"merchants": (row_count, 0)}
    assert get_change_counts(load_files(merchants=path)) == {"merchants": (0, 0)}
    assert Merchant.objects.filter(business_name="ADI  T1", mcc_code="5072").exists()
