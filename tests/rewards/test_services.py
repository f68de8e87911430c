import pytest


@pytest.mark.parametrize("stored_name", ["Zoe\u0308's Bar", "Zoë’s Bar"])
@pytest.mark.parametrize("submitted_name", ["Zoë's\u00a0Bar", "ZOË’S BAR"])
@pytest.mark.usefixtures("audited_ledger")
def test_purchase_matches_merchant_name_across_unicode_variants(api_client, stored_name, submitted_name):
    api_client.request("PATCH", "merchants/1", {"businessName": stored_name})
    body = {"transactionId": "T", "customerId": 1, "businessName": submitted_name, "amount": 5}
    assert api_client.request("POST", "transactions", body).json()["status"] == "APPLIED"
