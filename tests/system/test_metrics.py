import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.support.data import SAMPLE_FILES
from tests.support.installation import suspend_process_tree, upload_and_wait, wait_until


def fetch_metrics(installation):
    """Return each sample's value by a key such as `runs:load:SUCCEEDED`: the name, then the label values."""
    families = text_string_to_metric_families(installation.api.get(f"{installation.url}/metrics").text)
    return {
        ":".join([sample.name.removeprefix("offerengine_"), *sample.labels.values()]): sample.value
        for family in families
        for sample in family.samples
    }


def test_metrics_returns_401_without_key(shared_installation):
    assert requests.get(f"{shared_installation.url}/metrics", timeout=10).status_code == 401


def test_metrics_returns_lookups_fallbacks_runs_rewards_and_cache_lag(live_installation):
    upload_and_wait(live_installation, **SAMPLE_FILES)
    before = fetch_metrics(live_installation)

    for store, customer_id in [("redis", 1), ("redis", 2), ("redis", 99), ("db", 1)]:
        live_installation.api.get_lookup(store, customer_id, 1)
    with suspend_process_tree(live_installation.find_process("redis")):
        purchase = {"transactionId": "T", "customerId": 1, "merchantId": 1, "amount": 100}
        live_installation.api.post("transactions", json=purchase)
        after = fetch_metrics(live_installation)

    assert before["cache_lag_seconds"] == 0
    assert before["workers"] > 0
    assert after["lookups_total:redis"] - before["lookups_total:redis"] == 2
    assert after["lookups_total:postgres"] - before["lookups_total:postgres"] == 2
    assert after["fallbacks_total"] - before["fallbacks_total"] == 1
    assert after["lookup_seconds_count:redis"] - before["lookup_seconds_count:redis"] == 2
    assert after["rewards_paid"] == 10
    assert after["runs:load:SUCCEEDED"] == 1
    assert after["cache_fresh"] == 0
    assert after["cache_lag_seconds"] > 0.5
    wait_until(lambda: fetch_metrics(live_installation)["cache_lag_seconds"] == 0)
