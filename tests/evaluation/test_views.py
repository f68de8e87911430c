import pytest

from apps.base import sql
from apps.offers.cache_entries import MERCHANT_ENTRY

pytestmark = pytest.mark.usefixtures("sample_data")


def get_lookup_page(admin_client, customer_id):
    return admin_client.get(f"/admin/compare/pair/?customer={customer_id}&merchant=1").text


def test_compare_lookup_shows_the_result_the_query_plan_and_the_redis_keys(admin_client):
    page = get_lookup_page(admin_client, 1)

    assert "match, byte for byte" in page
    assert "Index" in page
    assert MERCHANT_ENTRY.build_keys([1])[0] in page
    assert "customer_offers:1:1" in page


def test_compare_lookup_reports_an_unpublished_change_as_a_difference(admin_client):
    sql.execute("DELETE FROM offers WHERE offer_id = 1")

    assert "the responses differ" in get_lookup_page(admin_client, 1)


def test_compare_lookup_reports_a_fallback_for_an_unknown_customer(admin_client):
    assert "only PostgreSQL served the lookup" in get_lookup_page(admin_client, 9)
