import pytest


@pytest.mark.parametrize("malformed_id", ["abc", "1.5", "1e3", str(2**63), "%20", "１", "1%00"])
def test_lookup_returns_400_for_a_malformed_id(api_client, malformed_id):
    customer_error = api_client.get(f"evaluations/db/customers/{malformed_id}/merchants/1", 400)
    merchant_error = api_client.get(f"evaluations/redis/customers/1/merchants/{malformed_id}", 400)

    assert "customerId" in customer_error["message"]
    assert "merchantId" in merchant_error["message"]


@pytest.mark.parametrize(
    ("body", "expected_text"),
    [
        ({}, "pairs"),
        ([], "object"),
        ({"pairs": [[1]]}, "pairs[0]"),
        ({"pairs": [[1, "x"]]}, "pairs[0][1]"),
        ({"pairs": [[1, 2**63]]}, "pairs[0][1]"),
        ({"pairs": [[1, 1]] * 1001}, "1000"),
        ("{", "not valid JSON"),
        ("", "pairs"),
    ],
)
def test_batch_lookup_returns_400_for_an_invalid_body(api_client, body, expected_text):
    assert expected_text in api_client.post("evaluations/batch", body, 400)["message"]


def test_customer_offers_returns_404_for_an_unknown_customer(api_client):
    assert api_client.get("customers/9/offers", 404)["code"] == "not_found"
