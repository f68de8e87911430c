from datetime import timedelta

from django.utils import timezone

from apps.dashboard import stats


def test_overview_shows_offer_counts_and_reward_stats(admin_client, api_client, sample_data):
    api_client.create_offer(
        title="Nearly spent", merchantId=2, budget=60, endDate=(timezone.now() + timedelta(days=3)).isoformat()
    )
    api_client.create_offer(startDate="2080-01-01")
    api_client.post_purchase(500, merchantId=2)
    api_client.post_purchase(100)

    context = admin_client.get("/admin/").context

    reward_stats = context["reward_stats"]
    assert context["offer_counts"] == {"live": 3, "upcoming": 1}
    assert context["ending_offer_count"] == 1
    assert reward_stats.total_amount == 60
    assert [(str(merchant), amount) for merchant, amount in reward_stats.top_merchants] == [
        ("Book Nook", 50),
        ("Corner Cafe", 10),
    ]
    assert [(str(offer), forecast.remaining_budget) for offer, forecast in reward_stats.depleting_budgets] == [
        ("Nearly spent", 10)
    ]


def test_get_reward_stats_returns_cached_totals_after_slow_query(api_client, sample_data, monkeypatch):
    monkeypatch.setattr(stats, "SLOW_QUERY_SECONDS", 0)
    api_client.post_purchase(100)
    expected = stats.get_reward_stats()
    api_client.post_purchase(200)

    assert stats.get_reward_stats() == expected
