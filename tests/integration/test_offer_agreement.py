"""After any sequence of events, every source of a customer's offers agrees with the reference model.

The sources are both lookups, the direct keys, the `customer_offers` view and the explanation, so this also holds the
definitions of eligibility in Python and in SQL equal.
"""

import itertools
import json
from datetime import UTC, datetime

import pytest
import time_machine

from apps.base import sql
from apps.cache import registry
from apps.evaluation import direct_keys
from tests.support.data import LEDGER_AUDIT_SQL
from tests.support.offer_simulation import CUSTOMER_IDS, MERCHANT_IDS, OfferSimulation

EVENT_COUNT = 50


def fetch_available_view_rows(now):
    # time_machine cannot move PostgreSQL's clock, so the views' definitions run with the simulated time.
    eligibility, customer_offers = (
        sql.fetch_value("SELECT pg_get_viewdef(%s)", [view]).rstrip(";")
        for view in ("offer_eligibility", "customer_offers")
    )
    eligibility = eligibility.replace("statement_timestamp()", f"'{now}'::timestamptz")
    return sql.fetch_all(
        f"WITH offer_eligibility AS ({eligibility}) SELECT DISTINCT customer_id, merchant_id, offer_id "
        f"FROM ({customer_offers}) customer_offers WHERE status = 'AVAILABLE' ORDER BY offer_id"
    )


def assert_sources_agree(simulation):
    direct_keys.sync_direct_keys()
    view_rows = fetch_available_view_rows(simulation.now)
    state = simulation.model.pay_all()
    for customer_id, merchant_id in itertools.product(CUSTOMER_IDS, MERCHANT_IDS):
        offer_ids = simulation.api_client.get_offer_ids(customer_id, merchant_id)
        explanation = simulation.api_client.get(f"customers/{customer_id}/merchants/{merchant_id}/explain")
        direct_key_body = registry.get_redis_client().get(f"customer_offers:{customer_id}:{merchant_id}")

        assert [offer["offerId"] for offer in json.loads(direct_key_body)] == offer_ids
        assert [offer["offerId"] for offer in explanation["offers"] if offer["available"]] == offer_ids
        assert [offer_id for *pair, offer_id in view_rows if pair == [customer_id, merchant_id]] == offer_ids
        if not simulation.has_budgets:
            assert offer_ids == simulation.model.list_available_offers(customer_id, merchant_id, simulation.now, state)


@pytest.mark.parametrize(("seed", "has_budgets"), [(0, False), (1, False), (2, True), (3, True)])
@pytest.mark.slow
def test_offer_sources_agree_after_every_event(api_client, load_files, seed, has_budgets):
    with time_machine.travel(datetime(2080, 1, 1, tzinfo=UTC), tick=False) as clock:
        simulation = OfferSimulation(api_client, load_files, clock, seed, has_budgets=has_budgets)

        for apply_event in simulation.sample_events(EVENT_COUNT):
            apply_event()
            assert_sources_agree(simulation)

    assert sql.fetch_value(LEDGER_AUDIT_SQL) == 0
    assert sql.fetch_value("SELECT count(*) FROM rewards") > 5
