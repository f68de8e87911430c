import pytest

from apps.offers.models import Attribute, Customer, Merchant
from tests.support.clients import submit_offers_admin_form
from tests.support.data import OFFER_FORM_DATA


def test_admin_edit_updates_both_lookups(admin_client, api_client, sample_data):
    submit_offers_admin_form(admin_client, "offer/add/", OFFER_FORM_DATA | {"merchant": 2})
    assert api_client.get_offer_ids(merchant=2) == [3]
    submit_offers_admin_form(admin_client, "audience/add/", {"name": "Young", "rule": "age < 30"})
    submit_offers_admin_form(admin_client, "offer/3/change/", OFFER_FORM_DATA | {"merchant": 2, "audience": 1})
    assert [api_client.get_offer_ids(customer, 2) for customer in (1, 2)] == [[], [3]]
    submit_offers_admin_form(
        admin_client, "customer/1/change/", {"name": "Ann", "attribute_tier": "gold", "attribute_age": "29"}
    )
    assert api_client.get_offer_ids(1, 2) == [3]
    submit_offers_admin_form(admin_client, "offer/3/delete/", {"post": "yes"})
    assert api_client.get_offer_ids(1, 2) == []


def test_offer_actions_pause_resume_and_end_offers(admin_client, api_client, sample_data):
    for action, expected_offer_ids in [("pause", []), ("resume", [1, 2]), ("end_now", [])]:
        submit_offers_admin_form(admin_client, "offer/", {"action": action, "_selected_action": [1, 2]})
        assert api_client.get_offer_ids() == expected_offer_ids


@pytest.mark.parametrize(
    ("path", "form", "message"),
    [
        ("offer/add/", OFFER_FORM_DATA | {"reward_value": "101"}, "at most 100"),
        ("offer/add/", OFFER_FORM_DATA | {"end_date_0": "2019-01-01"}, "after the start"),
        ("offer/1/change/", OFFER_FORM_DATA | {"budget": "-1"}, "cannot be negative"),
        ("offer/add/", {}, "required"),
        ("audience/add/", {"name": "A", "rule": "age = 'x'"}, "age is a number"),
        ("customer/1/change/", {"attribute_age": "old"}, "not a number"),
        ("customer/add/", {"email": "ANN@example.com", "opening_balance": 0}, "Another customer"),
        ("assignment/add/", {"customer": 9}, "valid choice"),
        ("attribute/1/change/", {"type": "NUMBER"}, "which is not a number"),
        ("attribute/add/", {"name": "Tier", "type": "TEXT"}, "already an attribute"),
    ],
)
def test_invalid_form_returns_error_message(admin_client, sample_data, path, form, message):
    assert message in admin_client.post(f"/admin/offers/{path}", form).text


def test_offer_form_includes_end_day_and_preserves_unedited_microseconds(admin_client, api_client, sample_data):
    api_client.patch("offers/1", {"startDate": "2020-01-01T00:00:00.123456Z"})
    submit_offers_admin_form(admin_client, "offer/1/change/", OFFER_FORM_DATA | {"end_date_0": "2030-06-30"})
    offer = api_client.get("offers/1")
    assert offer["startDate"] == "2020-01-01T00:00:00.123456Z"
    assert offer["endDate"] == "2030-07-01T00:00:00Z"


def test_attribute_type_change_converts_values_unless_rule_depends_on_type(admin_client, api_client, sample_data):
    api_client.post("audiences", {"name": "Old", "rule": "age > 30"})
    assert "The rule of Old" in admin_client.post("/admin/offers/attribute/2/change/", {"type": "TEXT"}).text
    assert "Audience: Old" in admin_client.post("/admin/offers/attribute/2/delete/", {"post": "yes"}).text
    api_client.delete("audiences/1")
    for value_type, value in [("TEXT", "40"), ("NUMBER", 40)]:
        submit_offers_admin_form(admin_client, "attribute/2/change/", {"type": value_type})
        assert Customer.objects.get(pk=1).attributes["age"] == value
    submit_offers_admin_form(admin_client, "attribute/2/delete/", {"post": "yes"})
    assert Customer.objects.get(pk=1).attributes == {"tier": "gold"}
    assert Attribute.objects.count() == 1


def test_delete_merchant_is_blocked_by_offers(admin_client, sample_data):
    assert "2 offers" in admin_client.post("/admin/offers/merchant/1/delete/", {"post": "yes"}).text
    assert Merchant.objects.count() == 2


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("offer/?state=live&reward_type__exact=FLAT", 1),
        ("offer/?category=5942", 0),
        ("offer/?q=corner&merchant__merchant_id__exact=1&audience__audience_id__exact=0", 2),
        ("offer/?end_date_from=2090-01-01&end_date_to=2090-01-01", 1),
        ("customer/?q=gold", 1),
        ("customer/?q=2", 1),
        ("merchant/?category=5814", 1),
    ],
)
def test_changelist_returns_filtered_rows(admin_client, sample_data, query, count):
    assert admin_client.get(f"/admin/offers/{query}").context["cl"].result_count == count
