import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.clients import create_user_client
from tests.support.loading import assert_run_succeeded

AUTOCOMPLETE_PARAMS = {"app_label": "offers", "model_name": "assignment", "field_name": "customer", "term": "ann"}


@pytest.mark.parametrize(
    ("path", "expected_ids"),
    [
        ("customers.csv?q=silver", ["2"]),
        ("offers.csv?state=live&reward_type__exact=FLAT&q=%25", []),
        ("merchants.csv", ["1", "2"]),
    ],
)
def test_export_returns_filtered_rows(admin_client, sample_data, path, expected_ids):
    response = admin_client.get(f"/admin/export/{path}")

    _, *lines = response.getvalue().decode("utf-8-sig").splitlines()
    assert [line.split(",")[0] for line in lines] == expected_ids


def test_autocomplete_returns_distinct_labels_in_pages_without_count_query(admin_client, load_files):
    emails = [f"ann{index}@example.com" for index in range(40)]
    assert_run_succeeded(load_files(customers="name,email\n" + "".join(f"Ann Lee,{email}\n" for email in emails)))

    with CaptureQueriesContext(connection) as queries:
        pages = [
            admin_client.get("/admin/autocomplete/", AUTOCOMPLETE_PARAMS | {"page": number}).json() for number in (1, 2)
        ]

    labels = [result["text"] for page in pages for result in page["results"]]
    assert labels == [f"Ann Lee ({email})" for email in emails]
    assert [page["pagination"]["more"] for page in pages] == [True, False]
    assert [query["sql"] for query in queries if "COUNT(" in query["sql"]] == []


def test_autocomplete_returns_404_for_page_out_of_range(admin_client, sample_data):
    response = admin_client.get("/admin/autocomplete/", AUTOCOMPLETE_PARAMS | {"page": "9" * 30})

    assert response.status_code == 404


def test_empty_changelist_shows_load_and_add_links_to_superuser(admin_client):
    html = admin_client.get("/admin/offers/merchant/").text

    assert "Load a file" in html
    assert "Add one manually" in html


def test_empty_changelist_hides_load_and_add_links_from_viewer(clean_stores):
    html = create_user_client(group="Viewer").get("/admin/offers/merchant/").text

    assert "No merchants yet" in html
    assert "Load a file" not in html
    assert "Add one manually" not in html


def test_empty_changelist_hides_load_link_for_export_only_file_type(admin_client):
    assert "Load a file" not in admin_client.get("/admin/rewards/reward/").text
