import pytest

from apps.rewards import batch_size
from apps.rewards.batch_size import MAX_BATCH_SIZE, AdaptiveBatchSize


@pytest.mark.usefixtures("audited_ledger")
def test_max_value_keeps_offers_of_a_batch_within_the_limit(api_client, monkeypatch):
    for value, merchant_id in enumerate([1, 1, 1, 2], 1):
        api_client.create_offer(merchantId=merchant_id, rewardValue=value)

    for offer_limit, expected_size in ((2, 1), (3, 2), (4, MAX_BATCH_SIZE)):
        monkeypatch.setattr(batch_size, "MAX_CACHED_REVISIONS", offer_limit)
        assert AdaptiveBatchSize().max_value == expected_size


@pytest.mark.usefixtures("clean_stores")
def test_measure_quadruples_size_after_fast_batch_and_halves_it_after_slow_batch(monkeypatch):
    size = AdaptiveBatchSize()
    values = []

    for target_seconds in (1000, 1000, 0):
        monkeypatch.setattr(batch_size, "TARGET_SECONDS", target_seconds)
        with size.measure():
            pass
        values.append(size.value)

    assert values == [200, 800, 400]
