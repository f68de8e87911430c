from decimal import Decimal

import pytest

from apps.offers.models import Offer
from tests.support.data import DEFAULT_OFFER

pytestmark = pytest.mark.usefixtures("sample_data")


@pytest.mark.parametrize(
    ("resource", "id_name", "body", "change"),
    [
        (
            "merchants",
            "merchantId",
            {"businessName": "Vet", "mccCode": "0742", "externalId": "V"},
            {"businessName": "=1"},
        ),
        ("aliases", "aliasId", {"merchantId": 1, "alias": "CAFE #1"}, {"merchantId": 2}),
        ("customers", "customerId", {"email": "d@example.com", "walletBalance": 5}, {"name": "Di"}),
        ("offers", "offerId", DEFAULT_OFFER, {"maxCap": None, "usesPerCustomer": None, "audience": "assigned"}),
        ("audiences", "audienceId", {"name": "Old", "rule": "age > 60"}, {"rule": "age > 70"}),
        ("assignments", "assignmentId", {"customerId": 1, "offerId": 2}, {"endDate": "2050-01-01T00:00:00Z"}),
    ],
)
def test_resource_supports_create_read_update_and_delete(api_client, resource, id_name, body, change):
    created = api_client.post(resource, body)
    path = f"{resource}/{created[id_name]}"
    assert body.items() <= created.items()
    assert api_client.get(path) == created
    assert api_client.get(resource)["results"][-1] == created
    assert (created | change).items() <= api_client.patch(path, created | change).items()
    api_client.delete(path)
    assert api_client.get(path, 404)["code"] == "not_found"


def test_patch_offer_returns_exact_amounts_with_two_decimals(api_client):
    response = api_client.request(
        "PATCH", "offers/2", '{"rewardValue": 999999999999.90, "minSpend": "7", "budget": 1.500}'
    )
    assert b'"rewardValue":999999999999.90,"minSpend":7.00' in response.content
    assert response.body["budget"] == Decimal("1.50")


@pytest.mark.parametrize(
    ("change", "field", "message"),
    [
        ({"max_capp": 5}, "max_capp", "Did you mean maxCap"),
        ({"rewardValue": 101}, "rewardValue", "at most 100"),
        ({"rewardValue": 0}, "rewardValue", "above zero"),
        ({"rewardValue": 1.005}, "rewardValue", "two decimals"),
        ({"rewardValue": "NaN"}, "rewardValue", "valid number"),
        ({"rewardValue": 1e300}, "rewardValue", "digits"),
        ({"maxCap": 0}, "maxCap", "empty for no cap"),
        ({"endDate": "2019-01-01"}, "endDate", "after the start"),
        ({"startDate": "03/04/2027"}, "startDate", "not a date"),
        ({"merchantId": 9}, "merchantId", "no such merchant"),
        ({"merchantExternalId": "x"}, "merchantExternalId", "no such merchant"),
        ({"audience": "gold"}, "audience", "no such audience"),
        ({"usesPerCustomer": 0}, "usesPerCustomer", "at least one"),
        ({"usesPerCustomer": 2**31}, "usesPerCustomer", "2147483647"),
        ({"budget": -1}, "budget", "negative"),
        ({"offerId": 1}, "offerId", "already exists"),
        ({"title": "a\0b"}, "title", "Null"),
    ],
)
def test_create_offer_returns_400_for_invalid_field(api_client, change, field, message):
    error = api_client.post("offers", DEFAULT_OFFER | change, 400)
    assert error["code"] == "invalid"
    assert Offer.objects.count() == 2
    assert message in " ".join(error["details"][field])


def test_patch_normalizes_zero_cap_short_mcc_and_unlimited_uses(api_client):
    assert api_client.patch("offers/2", {"maxCap": 0})["maxCap"] is None
    assert api_client.patch("merchants/1", {"mccCode": 742})["mccCode"] == "0742"
    assert api_client.patch("offers/2", {"usesPerCustomer": "unlimited"})["usesPerCustomer"] is None


def test_patch_offer_includes_end_day_in_configured_time_zone(api_client, settings):
    settings.TIME_ZONE = "America/New_York"
    offer = api_client.patch("offers/1", {"startDate": "2027-03-14", "endDate": "2027-03-14"})
    assert offer["startDate"] == "2027-03-14T00:00:00-05:00"
    assert offer["endDate"] == "2027-03-15T00:00:00-04:00"


def test_external_id_filters_and_resolves_references(api_client):
    for path, external_id in [("merchants/2", "M"), ("customers/2", "C"), ("offers/2", "O")]:
        api_client.patch(path, {"externalId": external_id})
    assert [item["customerId"] for item in api_client.get("customers?externalId=C")["results"]] == [2]
    assert api_client.patch("offers/1", {"merchantExternalId": "M"})["merchantId"] == 2
    assignment = api_client.post("assignments", {"customerExternalId": "C", "offerExternalId": "O"})
    assert assignment["customerId"] == 2
    assert assignment["offerId"] == 2
    assert assignment["status"] == "AVAILABLE"
    assert "Another merchant" in api_client.patch("merchants/1", {"externalId": "M"}, 400)["message"]


def test_create_customer_returns_id_above_loaded_and_explicit_ids(api_client):
    assert [api_client.post("customers", body)["customerId"] for body in ({}, {"customerId": 50}, {})] == [4, 50, 51]


def test_patch_customer_merges_coerces_and_removes_attributes(api_client):
    changed = api_client.patch(
        "customers/1", {"attributes": {"Age": "41", "tier": None, "Member since": "2020-02-29", "vip": True}}
    )
    assert changed["attributes"] == {"age": 41, "memberSince": "2020-02-29", "vip": "true"}
    api_client.post("audiences", {"name": "Early", "rule": "memberSince < '2021-01-01'"})
    assert [item["customerId"] for item in api_client.get("customers?audienceId=1")["results"]] == [1]


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("customers?search=sil", 1),
        ("customers?search=ann+go", 1),
        ("customers?search=CY@exam", 1),
        ("customers?search=%27%5C%25:*!", 0),
        ("customers?email=ANN@example.com", 1),
        ("merchants?mccCode=5814", 1),
        ("offers?rewardType=FLAT&state=live&merchantId=1&audience=everyone", 1),
        ("offers?state=ended", 0),
    ],
)
def test_list_returns_filtered_results(api_client, query, count):
    assert len(api_client.get(query)["results"]) == count


def test_create_assignment_preserves_existing_uses(api_client):
    api_client.post_purchase(100)
    assignment = api_client.post("assignments", {"customerId": 1, "offerId": 1})
    assert assignment["uses"] == 1
    assert assignment["status"] == "REDEEMED"
    assert assignment["granted"] is True
    assert api_client.get("assignments?offerId=1")["results"] == [assignment]
    assert "already has this offer" in api_client.post("assignments", {"customerId": 1, "offerId": 1}, 400)["message"]
