import uuid
from decimal import Decimal

import pytest

from apps.base.exceptions import ServiceUnavailableError
from apps.rewards import rematching
from apps.rewards.jobs import start_matching
from apps.rewards.models import Reward, Transaction
from apps.runs.models import Run
from apps.runs.services import execute_run
from tests.support.matching import execute_match_run, match_again, post_by_name
from tests.support.rewards import get_wallet_balance


@pytest.fixture(autouse=True)
def unlimited_offer(audited_ledger, api_client, monkeypatch):
    monkeypatch.setattr(rematching, "PAUSE_SECONDS", 0)
    api_client.create_offer(usesPerCustomer=None)


def test_post_match_run_returns_run_with_counts_by_result(api_client, admin_client, run_queued_jobs):
    post_by_name(api_client, "CRNR 7", -10)
    post_by_name(api_client, "CRNR 7", 100, "late")
    post_by_name(api_client, "CRNR 7", historyOnly=True, customerId=2)
    api_client.post_refund("late", 40)
    api_client.post_purchase(100, customerId=9)
    post_by_name(api_client, "OTHER", -5)
    api_client.post("aliases", {"merchantId": 1, "alias": "CRNR 7"})

    accepted = api_client.post("match-runs", expected_status=202)
    run_queued_jobs()

    report = api_client.get(accepted["statusUrl"])["report"]
    assert report == {
        "appliedPurchases": 1,
        "appliedRefunds": 2,
        "keptAsHistory": 1,
        "rewards": 1,
        "totalReward": Decimal("6.00"),
        "corrections": 1,
        "totalCorrection": Decimal("-1.00"),
        "unmatched": {"unknown_customer": 1, "unknown_merchant": 1},
    }
    assert get_wallet_balance(api_client) == "5.00"
    assert set(Transaction.objects.values_list("created_by", flat=True)) == {"key:tests"}
    assert "Purchases applied" in admin_client.get(Run.objects.get(kind="match").get_absolute_url()).text


def test_match_again_pays_in_arrival_order_when_batches_time_out(api_client, monkeypatch):
    monkeypatch.setattr(rematching, "TARGET_SECONDS", 0)
    for transaction_id in "CAB":
        post_by_name(api_client, "CRNR", 100, transaction_id)
    api_client.post("aliases", {"merchantId": 1, "alias": "CRNR"})

    match_again()

    assert list(Reward.objects.order_by("pk").values_list("purchase_id", flat=True)) == ["C", "A", "B"]


def test_restarted_run_returns_counts_of_all_attempts(api_client, monkeypatch):
    for _ in range(3):
        post_by_name(api_client, "CRNR")
    api_client.post("aliases", {"merchantId": 1, "alias": "CRNR"})
    monkeypatch.setattr(rematching, "MAX_MATCH_BATCH_SIZE", 1)
    run = start_matching()
    match_transactions = rematching.match_transactions

    def fail_after_commit(*arguments):
        match_transactions(*arguments)
        raise ServiceUnavailableError("The connection was lost.")

    with monkeypatch.context() as patch:
        patch.setattr(rematching, "match_transactions", fail_after_commit)
        execute_run(str(run.id))
    assert get_wallet_balance(api_client) == "10.00"
    Run.objects.filter(pk=run.pk).update(status="QUEUED")

    execute_match_run(run)

    assert run.report["appliedPurchases"] == 3
    assert run.report["totalReward"] == 30
    assert get_wallet_balance(api_client) == "30.00"


def test_start_matching_returns_queued_run():
    assert start_matching() == start_matching()


def test_start_matching_returns_started_run_only_for_its_request_id():
    request_id = uuid.uuid4()
    run = execute_match_run(start_matching(request_id=request_id))

    assert start_matching(request_id=request_id) == run
    assert start_matching(request_id=uuid.uuid4()) != run


@pytest.mark.parametrize(("is_id_supplied", "expected_status"), [(False, "UNMATCHED"), (True, "APPLIED")])
@pytest.mark.parametrize(
    ("resource", "id_field", "body"),
    [
        ("customers", "customerId", {"name": "Di"}),
        ("merchants", "merchantId", {"businessName": "V", "mccCode": "0742"}),
    ],
)
def test_match_again_matches_only_supplied_id(api_client, resource, id_field, body, is_id_supplied, expected_status):
    api_client.post(resource, body | {id_field: 100017})
    api_client.post_purchase(100, "T", **{id_field: 100018})
    created = api_client.post(resource, body | ({id_field: 100018} if is_id_supplied else {}))

    match_again()

    assert created[id_field] == 100018
    assert api_client.get("transactions/T")["status"] == expected_status


def test_match_again_stores_current_cause(api_client):
    api_client.post("merchants", {"businessName": "Book Nook", "mccCode": "5999"})
    assert post_by_name(api_client, "Book Nook", 100, "T", customerId=9)["unmatched"] == "unknown_customer"
    api_client.post("customers", {"customerId": 9})

    match_again()

    assert api_client.get("transactions/T")["unmatched"] == "ambiguous_merchant"


@pytest.mark.parametrize(
    ("descriptor", "alias", "match_type"),
    [
        ("PAYLINK      INST XFER", "PAYLINK INST XFER", "EXACT"),
        ("330.0", "330", "EXACT"),
        ("SQ *TIP BISTRO 0421 LONDON", "SQ *TIP BISTRO", "PREFIX"),
    ],
)
def test_alias_matches_waiting_and_new_purchases(api_client, descriptor, alias, match_type):
    post_by_name(api_client, descriptor)
    api_client.post("aliases", {"merchantId": 1, "alias": alias, "matchType": match_type})

    match_again()

    assert post_by_name(api_client, descriptor)["status"] == "APPLIED"
    assert get_wallet_balance(api_client) == "20.00"
