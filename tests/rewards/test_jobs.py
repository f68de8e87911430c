import pytest

from apps.rewards.models import Reward
from apps.runs.models import Run

pytestmark = pytest.mark.usefixtures("audited_ledger")


def test_backtest_returns_report_for_paused_future_offer_without_writing(api_client, admin_client, run_queued_jobs):
    api_client.post("audiences", {"name": "Known", "rule": "age > 0"})
    api_client.create_offer(status="PAUSED", startDate="2080-01-01", budget=25, usesPerCustomer=2, audience="Known")
    history = [
        (1, 100, "01"),
        (3, 100, "01"),
        (2, 10, "02"),
        (1, 150, "02"),
        (1, 100, "03"),
        (2, 100, "04"),
        (2, 100, "09"),
    ]
    for number, (customer, amount, day) in enumerate(history):
        assert (
            api_client.post_purchase(
                amount, f"H{number}", customerId=customer, occurredAt=f"2024-03-{day}", historyOnly=True
            )["status"]
            == "HISTORY"
        )
    api_client.post_refund("H3", 50)
    accepted = api_client.post("offers/1/backtests", {"from": "2024-03-01", "until": "2024-03-04"}, 202)
    run_queued_jobs()
    report = api_client.get(accepted["statusUrl"])["report"]
    expected_report = {
        "customersReached": 2,
        "rewards": 2,
        "cost": 20,
        "costWithoutBudget": 30,
        "budgetRunsOutOn": "2024-03-04",
    }
    assert expected_report.items() <= report.items()
    assert [day["cost"] for day in report["costPerDay"]] == [10, 10, 0, 0]
    assert Reward.objects.count() == 0
    assert api_client.get("assignments")["results"] == []
    page = admin_client.get(Run.objects.get(kind="backtest").get_absolute_url()).text
    assert "The budget of 25.00 would have run out on 4 Mar 2024" in page
    assert "would have taken 30.00" in page


def test_backtest_returns_400_for_end_before_start(api_client):
    api_client.create_offer()
    error = api_client.post("offers/1/backtests", {"from": "2024-03-05", "until": "2024-03-01"}, 400)
    assert "must end after it starts" in error["message"]
