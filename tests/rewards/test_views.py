"""The Unmatched pages."""

import html
import re

import pytest

from apps.offers.models import Alias
from apps.rewards import rematching, unmatched
from apps.rewards.models import Transaction
from apps.runs.models import Run
from tests.support.clients import create_user_client
from tests.support.matching import execute_match_run, match_again, post_by_name
from tests.support.rewards import get_wallet_balance

DESCRIPTOR = "SQ *TIP BISTRO 0421 LONDON"
DESCRIPTOR_PATH = f"/admin/unmatched/group/?field=businessName&value={DESCRIPTOR}"


@pytest.fixture(autouse=True)
def unlimited_offer(audited_ledger, api_client, monkeypatch):
    monkeypatch.setattr(rematching, "PAUSE_SECONDS", 0)
    api_client.create_offer(usesPerCustomer=None)


def get_refund_path(transaction_id):
    return f"/admin/unmatched/refund/{Transaction.objects.get(transaction_id=transaction_id).pk}/"


def list_groups(response, party_name):
    groups = response.context["group_lists"][party_name].groups
    return [(group.identifier.value, group.transaction_count, group.matching_ids) for group in groups]


def test_get_unmatched_returns_groups_of_each_unknown_party(api_client, admin_client):
    api_client.post("merchants", {"businessName": "Book Nook", "mccCode": "5999"})
    post_by_name(api_client, "Book Nook", customerId=9)
    post_by_name(api_client, DESCRIPTOR, 100, "P")
    api_client.post_refund("P", 5)
    post_by_name(api_client, DESCRIPTOR, -5, "C")

    response = admin_client.get("/admin/unmatched/")

    assert list_groups(response, "merchant") == [(DESCRIPTOR, 2, []), ("Book Nook", 1, [2, 3])]
    assert list_groups(response, "customer") == [("9", 1, [])]
    assert [(str(each), each.status_text) for each in response.context["refund_page"]] == [("C", "Unknown merchant")]


def test_get_unmatched_returns_older_group_only_for_search(api_client, admin_client, monkeypatch):
    monkeypatch.setattr(unmatched, "MAX_GROUPED_TRANSACTIONS", 1)
    post_by_name(api_client, "OLD 100%")
    post_by_name(api_client, "NEW")

    assert list_groups(admin_client.get("/admin/unmatched/"), "merchant") == [("NEW", 1, [])]
    assert list_groups(admin_client.get("/admin/unmatched/?q=old"), "merchant") == [("OLD 100%", 1, [])]


def test_post_unmatched_twice_returns_one_run(api_client, admin_client):
    post_by_name(api_client, DESCRIPTOR)
    form = {"request_id": re.search(r'name="request_id" value="(.*?)"', admin_client.get("/admin/unmatched/").text)[1]}

    first_response = admin_client.post("/admin/unmatched/", form)
    run = match_again()
    second_response = admin_client.post("/admin/unmatched/", form)

    assert first_response["Location"] == run.get_absolute_url()
    assert second_response["Location"] == run.get_absolute_url()


def test_get_group_returns_suggested_prefix_and_coverage(api_client, admin_client):
    for descriptor in (DESCRIPTOR, "sq  *tip bistro 7", "SQ *OTHER"):
        post_by_name(api_client, descriptor)

    page = admin_client.get(DESCRIPTOR_PATH).text

    assert 'value="SQ *TIP BISTRO"' in page
    assert "It covers 2 " in page
    assert "It covers 3 " in admin_client.get("/admin/unmatched/prefix/?alias_prefix=SQ").text


@pytest.mark.parametrize(
    ("resolution", "expected_aliases", "expected_balance"),
    [("EXACT", [DESCRIPTOR], "10.00"), ("PREFIX", ["SQ *TIP"], "20.00"), ("ASSIGN", [], "10.00")],
)
def test_post_group_twice_resolves_descriptor(api_client, admin_client, resolution, expected_aliases, expected_balance):
    post_by_name(api_client, DESCRIPTOR, 100, "P")
    post_by_name(api_client, "SQ *TIP 7")

    for _ in range(2):
        response = admin_client.post(DESCRIPTOR_PATH, {"party": 1, "resolution": resolution, "alias_prefix": "SQ *TIP"})
    run = execute_match_run(Run.objects.get(kind="match"))

    assert response["Location"] == run.get_absolute_url()
    assert admin_client.get(run.get_absolute_url()).status_code == 200
    assert [alias.alias for alias in Alias.objects.all()] == expected_aliases
    assert get_wallet_balance(api_client) == expected_balance
    assert api_client.get("transactions/P")["names"]["businessName"] == DESCRIPTOR


@pytest.mark.parametrize(
    ("form", "expected_error"),
    [
        ({"resolution": "EXACT"}, "This field is required."),
        ({"resolution": "EXACT", "party": "abc"}, "Select a valid choice."),
        ({"resolution": "PREFIX", "party": 1, "alias_prefix": "TIP"}, "Enter the start of"),
        ({"resolution": "PREFIX", "party": 1, "alias_prefix": "\0"}, "Null characters"),
        ({"resolution": "PREFIX", "party": 1, "alias_prefix": "sq"}, "is already an alias of Book Nook"),
    ],
)
def test_post_group_returns_error_at_form(api_client, admin_client, form, expected_error):
    api_client.post("aliases", {"merchantId": 2, "alias": "SQ"})
    post_by_name(api_client, DESCRIPTOR)

    assert expected_error in admin_client.post(DESCRIPTOR_PATH, form).text
    assert not Run.objects.filter(kind="match").exists()


@pytest.mark.parametrize(
    "query", ["", "field=customerId&value=x", "field=names&value=1", "field=businessName&value=%00"]
)
def test_get_group_returns_404_for_invalid_identifier(admin_client, query):
    assert admin_client.get(f"/admin/unmatched/group/?{query}").status_code == 404


def test_post_group_assigns_purchases_and_credits_of_one_customer(api_client, admin_client, monkeypatch):
    monkeypatch.setattr(rematching, "ASSIGNMENT_BATCH_SIZE", 1)
    api_client.post_purchase(-30, customerId=None, customerExternalId="X")
    api_client.post_purchase(100, "P", customerId=None, customerExternalId="X")
    api_client.post_refund("P", 20)
    api_client.post_purchase(100, "other", customerId=9, customerExternalId="X")

    admin_client.post("/admin/unmatched/group/?field=customerExternalId&value=X", {"party": 1, "resolution": "ASSIGN"})
    execute_match_run(Run.objects.get(kind="match"))

    assert get_wallet_balance(api_client) == "5.00"
    assert [str(each) for each in unmatched.select_unmatched()] == ["other"]


@pytest.mark.parametrize(
    ("party_name", "form"),
    [
        ("customer", {"opening_balance": 0}),
        ("merchant", {"business_name": "V", "mcc_code": "0742", "aliases-TOTAL_FORMS": 0, "aliases-INITIAL_FORMS": 0}),
    ],
)
def test_add_page_creates_party_with_submitted_id(api_client, admin_client, party_name, form):
    api_client.post_purchase(100, "P", **{f"{party_name}Id": 77})
    group_page = admin_client.get(f"/admin/unmatched/group/?field={party_name}Id&value=77").text
    add_path = html.unescape(re.search(r'href="([^"]*)">Add the', group_page)[1])
    assert 'name="id" value="77"' in admin_client.get(add_path).text

    response = admin_client.post(add_path, form | {"id": 77}, follow=True)
    match_again()

    assert "Known now" in response.text
    assert api_client.get("transactions/P")["status"] == "APPLIED"
    assert f"Another {party_name} has this id." in admin_client.post(add_path, form | {"id": 77}).text
    assert admin_client.post(add_path, form).status_code == 302
    assert api_client.get(f"{party_name}s/78")


def test_get_refund_returns_candidates_by_amount_merchant_and_time(api_client, admin_client):
    for transaction_id, amount, merchant_id, month in [
        ("old", 90, 1, 2),
        ("recent", 90, 1, 3),
        ("elsewhere", 90, 2, 4),
        ("exact", 50, 1, 1),
        ("exact elsewhere", 50, 2, 4),
        ("small", 49, 1, 5),
    ]:
        api_client.post_purchase(amount, transaction_id, merchantId=merchant_id, occurredAt=f"2021-0{month}-01")
    api_client.post_purchase(50, customerId=2)
    api_client.post_purchase(-50, "C")

    candidates = admin_client.get(get_refund_path("C")).context["candidates"]

    assert list(map(str, candidates)) == ["exact", "exact elsewhere", "recent", "old"]


def test_post_refund_links_credit_or_returns_error(api_client, admin_client):
    api_client.post_purchase(100, "12", occurredAt="2021-01-01")
    api_client.post_purchase(-50, "C")

    assert "There is no purchase" in admin_client.post(get_refund_path("C"), {"purchase_id": "none"}).text
    assert "This field is required" in admin_client.post(get_refund_path("C"), {"purchase_id": ""}).text
    assert "Went to purchase" in admin_client.post(get_refund_path("C"), {"purchase_id": "12.0"}, follow=True).text
    assert "cannot be dismissed" in admin_client.post(get_refund_path("C"), {"action": "dismiss"}).text
    assert get_wallet_balance(api_client) == "5.00"


def test_post_refund_dismisses_and_restores_credit(api_client, admin_client):
    api_client.post_purchase(-50, "C")

    assert "Dismissed by ada" in admin_client.post(get_refund_path("C"), {"action": "dismiss"}, follow=True).text
    assert "Every transaction is matched" in admin_client.get("/admin/unmatched/").text
    assert admin_client.get("/admin/rewards/transaction/?status=DISMISSED").context["cl"].result_count == 1

    admin_client.post(get_refund_path("C"), {"action": "restore"})

    assert api_client.get("transactions/C")["unmatched"] == "credit_without_purchase"


def test_each_action_returns_403_for_viewer(api_client):
    post_by_name(api_client, DESCRIPTOR, -50, "C")
    viewer = create_user_client(group="Viewer")
    requests = [
        ("/admin/unmatched/", {}),
        *((DESCRIPTOR_PATH, {"party": 1, "resolution": each}) for each in ("EXACT", "PREFIX", "ASSIGN")),
        *((get_refund_path("C"), {"action": each}) for each in ("link", "credit", "dismiss", "restore")),
    ]

    for path, form in requests:
        assert "Resolve the merchant" in viewer.get(get_refund_path("C")).text
        assert viewer.get(path).status_code == 200
        assert viewer.post(path, form).status_code == 403


def test_post_group_adds_alias_without_run_for_user_who_cannot_match(api_client):
    client = create_user_client("view_transaction", "view_merchant", "add_alias")

    response = client.post(DESCRIPTOR_PATH, {"party": 1, "resolution": "EXACT"})

    assert response["Location"] == "/admin/unmatched/"
    assert Alias.objects.count() == 1
    assert not Run.objects.filter(kind="match").exists()
