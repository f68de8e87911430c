from apps.catalog.storefront.cached import SizeLimitedCache


def test_store_evicts_oldest_values_above_max_size():
    cache = SizeLimitedCache(max_size=10)

    for key in "abc":
        cache.store(key, key.upper(), size=4)

    assert list(map(cache.get, "abc")) == [None, "B", "C"]


def test_store_releases_size_of_replaced_value():
    cache = SizeLimitedCache(max_size=10)

    for key in "abb":
        cache.store(key, key.upper(), size=5)

    assert cache.get("a") == "A"
