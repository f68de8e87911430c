from apps.loader.models import SavedMapping
from apps.runs.models import Run
from tests.support.data import THIRD_PARTY_OFFERS_CSV
from tests.support.loading import request_preview

MAPPING_FORM_DATA = {
    "name": "Shop",
    "external_id": "Code",
    "merchant_id": "=",
    "merchant_id-value": "2",
    "reward_type": "Value Type",
    "reward_type-0": "FLAT",
    "reward_type-1": "PERCENTAGE",
    "reward_value": "Value",
    "reward_value-negated": "on",
    "start_date": "Start",
}


def test_mapping_form_saves_rules_and_enqueues_preview(admin_client, run_queued_jobs):
    failed_run = request_preview(admin_client, run_queued_jobs, offers=THIRD_PARTY_OFFERS_CSV)
    url = f"/admin/load/{failed_run.pk}/map/offers/"

    partial_page = admin_client.post(url, MAPPING_FORM_DATA, headers={"HX-Request": "true"}).text

    assert 'name="reward_type-1"' in partial_page
    assert "fixed_amount, percentage" in partial_page
    assert not SavedMapping.objects.exists()

    response = admin_client.post(url, MAPPING_FORM_DATA)

    saved_mapping = SavedMapping.objects.get()
    assert saved_mapping.rules == {
        "name": "",
        "columns": {"external_id": "Code", "reward_type": "Value Type", "reward_value": "Value", "start_date": "Start"},
        "constants": {"merchant_id": "2"},
        "keywords": {"reward_type": {"fixed_amount": "FLAT", "percentage": "PERCENTAGE"}},
        "negated": ["reward_value"],
        "attributes": [],
    }
    preview = Run.objects.get(status="QUEUED")
    assert response["Location"] == preview.get_absolute_url()
    assert preview.parameters["mappings"] == {"offers": saved_mapping.rules | {"name": "Shop"}}
    assert "with its sign reversed" in admin_client.get(f"/admin/loader/savedmapping/{saved_mapping.pk}/change/").text
