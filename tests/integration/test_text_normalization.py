"""The API and the loader normalize text identically."""

from urllib.parse import quote

import pytest

from tests.support.data import DEFAULT_OFFER, PAST_DATETIME
from tests.support.loading import assert_run_succeeded, export_csv

pytestmark = pytest.mark.usefixtures("sample_data")


@pytest.mark.parametrize("transaction_id", ["\ufeffT1", "T1 \u200b", "1001.0", "Cafe\u0301"])
def test_load_skips_transaction_id_submitted_through_api(api_client, load_files, transaction_id):
    api_client.patch("offers/2", {"usesPerCustomer": "unlimited"})
    api_client.post_purchase(10, transaction_id, occurredAt=PAST_DATETIME)
    original_csv = f"transactionId,customerId,merchantId,amount,occurredAt\n{transaction_id},1,1,10,{PAST_DATETIME}\n"

    for content in (original_csv, export_csv("transactions")):
        assert assert_run_succeeded(load_files(transactions=content))["transactions"]["new"] == 0

    assert api_client.get("customers/1")["walletBalance"] == 5
    assert api_client.get(f"transactions/{quote(transaction_id)}")["amount"] == 10
    assert api_client.post_refund(quote(transaction_id), 10)["totalReward"] == 0


@pytest.mark.parametrize("text", ["Cafe\u0301", "\ufeffM1"])
def test_filter_reference_and_load_match_unnormalized_text(api_client, load_files, text):
    api_client.patch("merchants/2", {"externalId": text})
    api_client.post("audiences", {"name": text, "rule": "age > 1"})
    offer_terms = {name: value for name, value in DEFAULT_OFFER.items() if name != "merchantId"}

    merchants = api_client.get(f"merchants?externalId={quote(text)}")["results"]
    offer = api_client.post("offers", offer_terms | {"merchantExternalId": text, "audience": text})
    counts = assert_run_succeeded(load_files(merchants=export_csv("merchants")))

    assert [merchant["merchantId"] for merchant in merchants] == [2]
    assert offer["merchantId"] == 2
    assert counts["merchants"]["unchanged"] == 2


def test_filter_returns_400_for_zero_width_value(api_client):
    error = api_client.get(f"customers?externalId={quote('\u200b')}", expected_status=400)

    assert "needs a value" in error["message"]


def test_purchase_matches_merchant_whose_aliases_differ_only_by_apostrophe(api_client):
    for alias in ("Joe's Bar", "Joe’s Bar"):
        api_client.post("aliases", {"merchantId": 1, "alias": alias})
    body = {"transactionId": "T", "customerId": 1, "businessName": "Joe's\u00a0Bar", "amount": 5}

    assert api_client.post("transactions", body)["status"] == "APPLIED"
