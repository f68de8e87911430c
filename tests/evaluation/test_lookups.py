from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.base import datetimes, sql
from apps.cache import publisher
from apps.offers import eligibility
from apps.offers.cache_entries import CUSTOMER_ENTRY, MERCHANT_ENTRY
from tests.support.data import FUTURE_DATETIME, PAST_DATETIME
from tests.support.loading import assert_run_succeeded

pytestmark = pytest.mark.usefixtures("sample_data")


def get_offer_ids_by_customer(api_client, merchant_id):
    return {customer_id: api_client.get_offer_ids(customer_id, merchant_id) for customer_id in (1, 2, 3)}


def post_batch(api_client, pairs):
    return api_client.request("POST", "evaluations/batch", {"pairs": pairs}, 200)


def get_batch_offer_ids(response):
    return [[offer["offerId"] for offer in offers] for offers in response.body["results"]]


def test_lookup_returns_the_documented_bytes_and_headers(api_client):
    response = api_client.request("GET", "evaluations/redis/customers/1/merchants/1")

    assert response.content == (
        b'[{"offerId":1,"rewardType":"PERCENTAGE","rewardValue":10.00,"minSpend":20.00,"maxCap":50.00},'
        b'{"offerId":2,"rewardType":"FLAT","rewardValue":5.00,"minSpend":0.00,"maxCap":null}]'
    )
    assert response["Content-Type"] == "application/json"
    assert response["Cache-Control"] == "no-store"
    assert response["Server-Timing"].startswith("redis;dur=")


def test_lookup_returns_204_for_no_offers_and_unknown_ids(api_client):
    assert api_client.get_offer_ids(1, 2) == []
    for customer_id, merchant_id in [(99, 1), (1, 99), (0, 1), (-1, 1), (sql.MAX_ID, 1)]:
        assert api_client.get_offer_ids(customer_id, merchant_id, served_from="postgres") == []


def test_offer_period_includes_its_start_and_excludes_its_end():
    offers = eligibility.decode_merchant_entry(MERCHANT_ENTRY.build_entries([1])[1])[:1]
    customer = eligibility.decode_customer_entry(CUSTOMER_ENTRY.build_entries([1])[1])
    start_us = datetimes.to_timestamp_us(datetime.fromisoformat(PAST_DATETIME))
    end_us = datetimes.to_timestamp_us(datetime.fromisoformat(FUTURE_DATETIME))

    def is_available(timestamp_us):
        return eligibility.render_available_offers(offers, customer, timestamp_us) != b"[]"

    assert not is_available(start_us - 1)
    assert is_available(start_us)
    assert is_available(end_us - 1)
    assert not is_available(end_us)


def test_lookup_applies_start_and_end_dates_without_a_background_task(api_client):
    transition_at = datetime.now(UTC) + timedelta(hours=1)
    ending_offer_id = api_client.create_offer(merchantId=2, endDate=transition_at.isoformat())
    starting_offer_id = api_client.create_offer(merchantId=2, startDate=transition_at.isoformat())
    assert api_client.get_offer_ids(1, 2) == [ending_offer_id]

    with time_machine.travel(transition_at):
        assert api_client.get_offer_ids(1, 2) == [starting_offer_id]


def test_lookup_reflects_changes_to_audience_rules_and_customer_attributes(api_client, load_files):
    api_client.post("audiences", {"name": "Gold", "rule": "tier = 'gold'"})
    offer_id = api_client.create_offer(merchantId=2, audience="gold")
    assert get_offer_ids_by_customer(api_client, 2) == {1: [offer_id], 2: [], 3: []}

    api_client.patch("customers/3", {"attributes": {"tier": "gold"}})
    assert get_offer_ids_by_customer(api_client, 2) == {1: [offer_id], 2: [], 3: [offer_id]}

    assert_run_succeeded(load_files(customers="customerId,tier\n1,\n2,gold\n4,gold\n"))
    assert get_offer_ids_by_customer(api_client, 2) == {1: [], 2: [offer_id], 3: [offer_id]}
    assert api_client.get_offer_ids(4, 2) == [offer_id]

    api_client.patch("audiences/1", {"rule": "age > 30"})
    assert get_offer_ids_by_customer(api_client, 2) == {1: [offer_id], 2: [], 3: []}


def test_lookup_returns_an_assigned_offer_once_and_only_to_its_assignees(api_client):
    offer_id = api_client.create_offer(merchantId=2, audience="assigned")
    api_client.post("assignments", {"offerId": offer_id, "customerId": 1})
    api_client.post("assignments", {"offerId": offer_id, "customerId": 2, "startDate": PAST_DATETIME})
    api_client.post("assignments", {"offerId": offer_id, "customerId": 2, "startDate": "2021-01-01"})
    assert get_offer_ids_by_customer(api_client, 2) == {1: [offer_id], 2: [offer_id], 3: []}

    api_client.delete("assignments/1")
    assert api_client.get_offer_ids(1, 2) == []


def test_assignment_dates_override_the_audience_within_the_offer_period(api_client):
    api_client.post("assignments", {"customerId": 1, "offerId": 2, "endDate": "2021-01-01"})
    api_client.post("assignments", {"customerId": 2, "offerId": 2, "endDate": FUTURE_DATETIME})
    assert get_offer_ids_by_customer(api_client, 1) == {1: [1], 2: [1, 2], 3: [1, 2]}

    api_client.patch("offers/2", {"endDate": "2022-01-01"})
    assert api_client.get_offer_ids(2, 1) == [1]


def test_lookup_reflects_paused_moved_and_deleted_offers_immediately(api_client):
    api_client.patch("offers/1", {"status": "PAUSED"})
    assert api_client.get_offer_ids(1, 1) == [2]

    api_client.patch("offers/2", {"merchantId": 2})
    assert api_client.get_offer_ids(1, 1) == []
    assert api_client.get_offer_ids(1, 2) == [2]

    api_client.delete("offers/2")
    assert api_client.get_offer_ids(1, 2) == []


def test_lookup_omits_an_offer_whose_budget_is_below_its_minimum_reward(api_client):
    api_client.patch("offers/1", {"budget": "2.00"})
    assert api_client.get_offer_ids() == [1, 2]

    api_client.patch("offers/1", {"budget": "1.99"})
    assert api_client.get_offer_ids() == [2]


def test_lookup_reflects_raw_sql_after_refresh_cache(api_client):
    sql.execute("UPDATE offers SET status = 'PAUSED' WHERE offer_id = 1")

    publisher.refresh_cache()

    assert api_client.get_offer_ids() == [2]


def test_batch_lookup_returns_results_in_request_order(api_client):
    response = post_batch(api_client, [[1, 2], [1, 1], [2, 1]])

    assert get_batch_offer_ids(response) == [[], [1, 2], [1, 2]]
    assert response["X-Served-From"] == "redis"


def test_batch_lookup_falls_back_to_postgres_for_an_unknown_id(api_client):
    response = post_batch(api_client, [[9, 1], [1, 1]])

    assert get_batch_offer_ids(response) == [[], [1, 2]]
    assert response["X-Served-From"] == "postgres"


def test_batch_lookup_accepts_0_to_1000_pairs(api_client):
    assert post_batch(api_client, []).body == {"results": []}
    assert len(post_batch(api_client, [[1, 1]] * 1000).body["results"]) == 1000


def test_redis_lookup_runs_no_sql_query_once_the_api_key_is_cached(api_client):
    api_client.get_offer_ids()

    with CaptureQueriesContext(connection) as queries:
        response = api_client.request("GET", "evaluations/redis/customers/1/merchants/1")

    assert response["X-Served-From"] == "redis"
    assert len(queries) == 0


def test_customer_offers_returns_offers_from_all_merchants(api_client):
    offer_id = api_client.create_offer(merchantId=2, title="Books", audience="assigned")
    api_client.post("assignments", {"customerId": 1, "offerId": offer_id, "endDate": "2080-01-01T00:00:00Z"})

    offers = api_client.get("customers/1/offers")["results"]

    assert [offer["title"] for offer in offers] == ["10% back on 20.00 or more, up to 50.00", "5.00 back", "Books"]
    assert offers[2]["businessName"] == "Book Nook"
    assert offers[2]["endDate"] == "2080-01-01T00:00:00Z"
    assert offers[2]["leftToSpend"] == 20
    assert len(api_client.get("customers/2/offers")["results"]) == 2
