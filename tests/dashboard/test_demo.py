import pytest

from apps.dashboard.demo import create_demo_data
from apps.offers.models import Offer


@pytest.mark.slow
def test_start_empty_deletes_demo_data_and_restarts_ids(admin_client, api_client):
    create_demo_data()
    assert "This is demo data" in admin_client.get("/admin/").text
    assert "Nothing is loaded yet" in admin_client.post("/admin/start-empty/", follow=True).text
    assert api_client.post("customers", {})["customerId"] == 1


def test_start_empty_preserves_real_data(admin_client, sample_data):
    admin_client.post("/admin/start-empty/")
    assert Offer.objects.count() == 2
