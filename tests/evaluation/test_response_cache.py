import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.evaluation import response_cache
from apps.evaluation.response_cache import MerchantResponseCache, get_lookup_body
from apps.offers.eligibility import (
    EVERYONE_AUDIENCE_ID,
    decode_customer_entry,
    decode_merchant_entry,
    render_available_offers,
)
from tests.support.strategies import AUDIENCES


def build_merchant_entry(*offers):
    """Return an entry for `offers`, each (start, end, audience id). An offer has one use, and renders as its id."""
    rows = [[offer_id, *offer, 1, offer_id] for offer_id, offer in enumerate(offers, 1)]
    return json.dumps(rows).encode()


def build_customer_entry(audience_ids=(), used_offer_ids=()):
    assignments = {offer_id: [[0, 9, False, 1]] for offer_id in used_offer_ids}
    return json.dumps([sorted(audience_ids), assignments]).encode()


def build_customer(audience_ids=(), used_offer_ids=()):
    return decode_customer_entry(build_customer_entry(audience_ids, used_offer_ids))


@pytest.fixture
def cache():
    """Return the cache of a merchant with offer 1, for audience 1, from timestamp 10 until 20."""
    return MerchantResponseCache(build_merchant_entry((10, 20, 1)))


@given(
    offers=st.lists(st.tuples(st.integers(0, 3), st.integers(4, 6), AUDIENCES), max_size=4),
    lookups=st.lists(st.tuples(st.sets(st.integers(1, 3)), st.sets(st.integers(1, 6), max_size=1), st.integers(0, 7))),
)
def test_get_lookup_body_returns_the_uncached_body(offers, lookups):
    merchant_entry = build_merchant_entry(*offers)
    for audience_ids, used_offer_ids, now_us in lookups:
        customer_entry = build_customer_entry(audience_ids, used_offer_ids)
        customer = decode_customer_entry(customer_entry)
        expected_body = render_available_offers(decode_merchant_entry(merchant_entry), customer, now_us)

        assert get_lookup_body(customer_entry, merchant_entry, now_us) == expected_body


def test_get_shared_response_ignores_other_merchants_audiences_and_offers(cache):
    response = cache.get_shared_response(build_customer([1]), 10)

    assert cache.get_shared_response(build_customer([1, 2], used_offer_ids=[7]), 19) is response


def test_get_shared_response_returns_a_new_response_after_a_transition(cache):
    customer = build_customer([1])

    assert cache.get_shared_response(customer, 19).body == b"[1]"
    assert cache.get_shared_response(customer, 20).body == b"[]"


def test_get_shared_response_returns_none_for_a_customer_with_an_assignment(cache):
    assert cache.get_shared_response(build_customer([1], used_offer_ids=[1]), 10) is None


def test_get_lookup_body_evicts_entries_above_max_cache_bytes(monkeypatch):
    monkeypatch.setattr(response_cache, "MAX_CACHE_BYTES", 10_000)

    for end_us in range(100, 200):
        merchant_entry = build_merchant_entry((0, end_us, EVERYONE_AUDIENCE_ID))
        assert get_lookup_body(build_customer_entry(), merchant_entry, 0) == b"[1]"

    assert len(response_cache._caches_by_merchant_entry) < 10
