import re

from django.utils.html import strip_tags

from tests.support.clients import create_user_client, submit_offers_admin_form
from tests.support.data import OFFER_FORM_DATA, SAMPLE_FILES


def test_history_view_shows_actor_and_differences(admin_client, api_client, load_files, sample_data):
    form_data = OFFER_FORM_DATA | {"merchant": 2, "max_cap": 50, "end_date_0": "2089-12-31"}
    submit_offers_admin_form(admin_client, "offer/1/change/", form_data)
    api_client.patch("offers/1", {"title": "Ten"})
    run = load_files(offers=SAMPLE_FILES["offers"].replace("PERCENTAGE,10", "PERCENTAGE,12"))

    rows = admin_client.get("/admin/offers/offer/1/history/").context["rows"]

    run_text, key_text, user_text = (" ".join(strip_tags(f"{row.actor} {row.differences}").split()) for row in rows)
    assert user_text.startswith("ada Merchant: Corner Cafe Book Nook")
    assert re.fullmatch(r"API key \w+ Title: Ten", key_text)
    assert run_text.startswith(f"Run {str(run.pk)[:8]} ")
    assert "Reward value: 10.00 12.00" in run_text


def test_changelist_hides_changes_without_view_permission(api_client, sample_data):
    api_client.patch("customers/1", {"name": "Secret Name"})

    assert "Secret Name" not in create_user_client("view_change").get("/admin/history/change/").text
    assert "Secret Name" in create_user_client("view_change", "view_customer").get("/admin/history/change/").text
