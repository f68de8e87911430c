from apps.cache import publisher
from apps.offers.cache_entries import MERCHANT_ENTRY


def test_refresh_cache_rewrites_evicted_entry_after_miss(api_client, redis_client):
    redis_client.delete(*MERCHANT_ENTRY.build_keys([1]))
    assert api_client.get_offer_ids(served_from="postgres") == [1, 2]

    publisher.refresh_cache()

    assert api_client.get_offer_ids() == [1, 2]
