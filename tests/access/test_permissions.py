import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import URLResolver, get_resolver

from apps.access.services import create_key
from apps.offers.models import Offer
from apps.runs.models import Run
from tests.support.clients import ApiClient, create_user_client, post_upload
from tests.support.data import SAMPLE_FILES

PUBLIC_PATHS = {"/", "/healthz", "/admin/login/", "/admin/logout/", "/api/docs", "/api/schema"}
STAFF_PATHS = {
    "/admin/",
    "/admin/jsi18n/",
    "/admin/password_change/",
    "/admin/password_change/done/",
    "/admin/search/",
}
ALL_METHODS = ("GET", "POST", "PATCH", "DELETE")
UNKNOWN_RUN_ID = "00000000-0000-0000-0000-000000000001"

ADMINISTRATOR_PATTERN = re.compile("/auth/|/access/|start-empty")
EDITOR_PATTERN = re.compile(
    "/(add|delete|load|generate|backtest|import|build|copy|release)/|catalog.json|catalogs/export"
)
READ_ONLY_POST_PATTERN = re.compile("evaluations/batch|audience-matches")
# These paths can return 403 to every group, for example because the model is read-only.
MODEL_RESTRICTED_PATTERN = re.compile("/(add|delete)/|/(rewards|history|catalog/entry)/.*/change/|autocomplete")


def iter_paths(patterns=None, prefix="/", run_id=UNKNOWN_RUN_ID):
    """Yield a path for every URL pattern except the catch-all patterns, with sample values for its parameters."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = re.sub(r"\(\?P<(\w+)>[^)]*\)", r"<\1>", str(pattern.pattern)).strip("^$")
        if isinstance(pattern, URLResolver):
            yield from iter_paths(pattern.url_patterns, prefix + route, run_id)
        elif (route or prefix != "/api/v1/") and "<url>" not in route and "content_type_id" not in route:
            path = re.sub(r"<uuid:\w+>|<trackingId>", str(run_id), prefix + route)
            path = re.sub(r"<slug:\w+>", "customers", path.replace("<app_label>", "offers"))
            yield re.sub(r"<[^>]+>", "1", path)


def is_denied(response):
    """Return whether `response` denies the request. The admin redirects to its index if an object does not exist."""
    redirect_path = response.get("Location", "").partition("?")[0]
    return response.status_code in (401, 403, 404, 405) or redirect_path in ("/admin/login/", "/admin/")


def is_read_request(method, path):
    return method == "GET" or bool(READ_ONLY_POST_PATTERN.search(path))


def must_be_denied(group, method, path):
    if ADMINISTRATOR_PATTERN.search(path) and group != "Administrator":
        return True
    if group != "Viewer":
        return False
    if EDITOR_PATTERN.search(path):
        return True
    return not is_read_request(method, path) and (
        path.startswith(("/api/", "/admin/unmatched/")) or path.endswith("/1/change/")
    )


def must_be_permitted(group, method, path):
    if MODEL_RESTRICTED_PATTERN.search(path):
        return False
    return group != "Viewer" or is_read_request(method, path)


@pytest.fixture
def disabled_sidebar(settings):
    """Skip the sidebar, which is identical on every page and takes a third of the rendering time."""
    settings.UNFOLD = settings.UNFOLD | {"SIDEBAR": {"navigation": [{"items": []}]}}


@pytest.mark.parametrize("is_logged_in", [False, True], ids=["anonymous", "staff without permissions"])
def test_every_url_denies_user_without_permissions(sample_data, is_logged_in):
    client = create_user_client() if is_logged_in else Client()
    paths = set(iter_paths()) - PUBLIC_PATHS - (STAFF_PATHS if is_logged_in else set())

    assert len(paths) > 80
    for path in sorted(paths):
        for method in ALL_METHODS:
            response = client.generic(method, path)
            if response.status_code == 302 and not is_denied(response) and response["Location"] in paths:
                continue  # This loop also requests the target.
            if response.status_code == 302 and not is_denied(response):
                response = client.get(response["Location"])
            assert is_denied(response), (method, path, response.status_code)


@pytest.mark.parametrize("group", ["Viewer", "Analyst", "Administrator"])
@pytest.mark.slow
def test_every_url_enforces_group_permissions(api_client, run_queued_jobs, disabled_sidebar, group):
    run_id = post_upload(api_client, **SAMPLE_FILES)["trackingId"]
    run_queued_jobs()
    api_client.post("audiences", {"name": "Old", "rule": "age > 30"})
    api_client.post_purchase(100, "1")
    client = create_user_client(group=group)
    paths = set(iter_paths(run_id=run_id)) - PUBLIC_PATHS - STAFF_PATHS
    permitted_count = 0

    for path in sorted(paths):
        for method in ALL_METHODS if path.startswith("/api/") else ("GET", "POST"):
            # The body is malformed and the id to delete does not exist, so that a permitted write changes no record.
            request_path = path.replace("/1", "/999") if method == "DELETE" else path
            response = client.generic(method, request_path, "[", "application/json")
            if response.get("Location", "").endswith("/1/change/"):
                assert response["Location"] in paths  # This loop also requests the target.
                continue

            assert response.status_code < 500, (method, path)
            if must_be_denied(group, method, path):
                assert is_denied(response), (method, path, response.status_code)
            elif must_be_permitted(group, method, path):
                assert response.status_code != 403, (method, path)
            permitted_count += not is_denied(response)

    assert permitted_count > 50
    assert Offer.objects.count() == 2
    assert Run.objects.filter(status="QUEUED").exists() == (group != "Viewer")


def test_customer_page_lists_attributes_for_viewer(sample_data):
    html = create_user_client(group="Viewer").get("/admin/offers/customer/1/change/").text

    assert "<code>tier</code> gold" in html


def test_offer_page_shows_built_in_audience_without_link_for_viewer(sample_data):
    html = create_user_client(group="Viewer").get("/admin/offers/offer/1/change/").text

    assert "everyone" in html
    assert "/audience/0/" not in html


def test_bulk_actions_change_nothing_for_viewer(api_client, sample_data):
    client = create_user_client(group="Viewer")

    for action in ("pause", "end_now", "delete_selected"):
        client.post("/admin/offers/offer/", {"action": action, "_selected_action": [1, 2], "post": "yes"})

    assert api_client.get_offer_ids() == [1, 2]


@pytest.mark.parametrize(("path", "success_status"), [("/admin/load/", 302), ("/api/v1/ingest/uploads", 202)])
def test_upload_returns_403_without_permissions_on_file_type(clean_stores, path, success_status):
    client = create_user_client("load_files", "view_run", "view_merchant", "add_merchant", "change_merchant")

    assert client.post(path, {"merchants": SimpleUploadedFile("file.csv", b"x")}).status_code == success_status
    assert client.post(path, {"customers": SimpleUploadedFile("file.csv", b"x")}).status_code == 403


def test_upload_returns_403_for_transactions_without_purchase_scope(clean_stores):
    client = ApiClient(create_key("loader", ["manage"])).client

    response = client.post("/api/v1/ingest/uploads", {"transactions": SimpleUploadedFile("file.csv", b"x")})

    assert response.status_code == 403


def test_delete_returns_403_without_permissions_on_cascaded_records(api_client, sample_data):
    api_client.post_purchase(0, customerId=1)
    client = create_user_client("view_customer", "delete_customer")

    assert client.delete("/api/v1/customers/1").status_code == 403
    assert client.delete("/api/v1/customers/2").status_code == 204
