import pytest

from tests.support.rewards import FLAT_TERMS

pytestmark = pytest.mark.usefixtures("audited_ledger")


def test_explain_returns_reward_or_decline_reasons_for_each_offer(api_client):
    api_client.post("audiences", {"name": "Young", "rule": "age < 30"})
    for terms in [{}, FLAT_TERMS, {"status": "PAUSED", "audience": "Young", "minSpend": 90, "endDate": "2021-01-01"}]:
        api_client.create_offer(**terms)
    api_client.create_offer(audience="assigned", startDate="2080-01-01", budget=0)
    api_client.post("assignments", {"customerId": 1, "offerId": api_client.create_offer(), "endDate": "2020-06-01"})

    def get_explanation(query):
        offers = api_client.get(f"customers/1/merchants/1/explain?{query}")["offers"]
        return [(item["available"], item["reward"], [reason["code"] for reason in item["reasons"]]) for item in offers]

    assert get_explanation("amount=80") == [
        (True, 8, []),
        (True, None, ["better_offer"]),
        (False, None, ["paused", "ended", "not_in_audience", "below_minimum"]),
        (False, None, ["not_started", "not_assigned", "budget_exceeded"]),
        (False, None, ["assignment_ended"]),
    ]
    assert get_explanation("amount=&at=2020-02-02")[::2] == [
        (True, None, []),
        (False, None, ["paused", "not_in_audience"]),
        (True, None, []),
    ]
    assert "ended on 2 Jan 2021 at 00:00 UTC" in str(api_client.get("customers/1/merchants/1/explain"))
    for query, status, message in [
        ("9/merchants/1/explain", 404, "There is no customer 9"),
        ("1/merchants/x/explain", 400, "merchantId"),
        ("1/merchants/1/explain?amount=-1", 400, "amount"),
    ]:
        assert message in api_client.get(f"customers/{query}", status)["message"]
