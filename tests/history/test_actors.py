from apps.base import sql
from apps.history.models import Change


def test_triggers_record_actor_for_every_interface(api_client, admin_client, load_files, sample_data):
    api_client.patch("merchants/1", {"businessName": "By key"})
    run = load_files(merchants="merchantId,businessName\n1,By run\n2,Book Nook\n")
    form_data = {"business_name": "By user", "mcc_code": "5814", "aliases-TOTAL_FORMS": 0, "aliases-INITIAL_FORMS": 0}
    admin_client.post("/admin/offers/merchant/1/change/", form_data)
    sql.execute("DELETE FROM merchants WHERE merchant_id = 2")

    changes = Change.objects.order_by("pk").values_list("row_id", "actor", "changes__business_name")
    assert list(changes) == [
        (1, "key:tests", ["Corner Cafe", "By key"]),
        (1, f"run:{run.id}", ["By key", "By run"]),
        (1, "user:ada", ["By run", "By user"]),
        (2, "sql:offerengine", ["Book Nook", None]),
    ]
    html = admin_client.get("/admin/offers/merchant/1/history/").text
    assert "API key tests" in html
    assert "By user" in html
    assert f"Run {str(sample_data.id)[:8]}" in html
    assert "Created" in html
