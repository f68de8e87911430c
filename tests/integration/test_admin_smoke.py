"""Checks that apply to every page of the admin."""

import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType
from django.core.cache import cache
from django.db import connection
from django.test import RequestFactory
from django.test.utils import CaptureQueriesContext
from django.urls import resolve, reverse
from django.utils.html import strip_tags

from apps.access.services import create_key
from apps.base.admin.options import ReadOnlyModelAdmin
from apps.dashboard.demo import create_demo_data
from apps.rewards import revision_cache
from apps.rewards.identifiers import list_unknown_identifiers
from apps.rewards.models import Transaction
from tests.support.catalog import build_document, build_product
from tests.support.data import PAST_DATETIME
from tests.support.loading import assert_run_succeeded
from tests.support.matching import match_again, post_by_name

CUSTOM_PAGE_PATHS = [
    "/admin/",
    "/admin/load/",
    "/admin/generate/",
    "/admin/unmatched/",
    "/admin/compare/pair/",
    "/admin/compare/latency/",
    "/api/docs",
]
MAX_QUERY_COUNT = 29


@pytest.fixture
def disabled_sidebar(settings):
    """Skip the sidebar, which is identical on every page and takes a third of the rendering time."""
    settings.UNFOLD = settings.UNFOLD | {"SIDEBAR": {"navigation": [{"items": []}]}}


def reverse_model_url(model, view_name, *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{view_name}", args=args)


def list_data_page_paths(ordering):
    """Return the paths of each model's changelist, and of the pages of its first record by `ordering`."""
    request = RequestFactory().get("/admin/")
    request.user = User(is_superuser=True)
    paths = []
    for model, model_admin in admin.site._registry.items():
        paths.append(reverse_model_url(model, "changelist"))
        if record := model_admin.get_queryset(request).order_by(ordering).first():
            paths += [reverse_model_url(model, view_name, record.pk) for view_name in ("change", "history")]
    return paths


def list_page_paths():
    """Return the paths of the custom pages and of every model's pages, including its search and its add form."""
    paths = [*CUSTOM_PAGE_PATHS, *list_data_page_paths(ordering="-pk")]
    for model, model_admin in admin.site._registry.items():
        paths.append(reverse_model_url(model, "changelist") + "?q=a%27%00%25")
        is_read_only = type(model_admin).has_add_permission is ReadOnlyModelAdmin.has_add_permission
        if "add" in model._meta.default_permissions and not is_read_only and model.__name__ != "SavedMapping":
            paths.append(reverse_model_url(model, "add"))
    return paths


def count_queries(client, path):
    """Return the number of queries that `path` executes with empty caches, after asserting that it returns 200."""
    cache.clear()
    ContentType.objects.clear_cache()
    revision_cache._cache.clear()
    with CaptureQueriesContext(connection) as queries:
        response = client.get(path)
    assert response.status_code == 200, path
    return len(queries)


def test_every_page_returns_200_for_empty_database(admin_client):
    for path in list_page_paths():
        assert count_queries(admin_client, path) <= MAX_QUERY_COUNT, path


@pytest.mark.slow
def test_every_page_returns_200_for_demo_data(admin_client, disabled_sidebar):
    create_demo_data()

    for path in list_page_paths():
        assert count_queries(admin_client, path) <= MAX_QUERY_COUNT, path


@pytest.fixture
def create_rows(api_client, catalog_client, load_files):
    """Return a function that creates rows for each of `ids`, related to the first merchant, customer and offer."""

    def create_rows(ids):
        def build_csv(header, row_template):
            return "\n".join([header, *(row_template.format(id=row_id) for row_id in ids)])

        run = load_files(
            merchants=build_csv("merchantId,businessName,mccCode", "{id},Merchant {id},5814"),
            aliases=build_csv("merchantId,alias", "{id},Alias {id}"),
            customers=build_csv("customerId,name,tier", "{id},Customer {id},gold"),
            audiences=build_csv("name,rule", "Audience {id},tier = 'gold'"),
            offers=build_csv(
                "offerId,merchantId,rewardType,rewardValue,startDate", "{id},{id},FLAT,5," + PAST_DATETIME
            ),
            assignments=build_csv("customerId,offerId", "{id},1"),
        )
        assert_run_succeeded(run)
        for row_id in ids:
            offer_id = api_client.create_offer(merchantId=row_id, offerId=1000 + row_id)
            api_client.patch(f"offers/{offer_id}", {"merchantId": 1})
            api_client.post_purchase(10, merchantId=row_id)
            api_client.patch("customers/1", {"name": f"Name {row_id}"})
            create_key(f"Key {row_id}")
            User.objects.create_user(f"user{row_id}").groups.add(Group.objects.get(name="Viewer"))
        codes = [f"P{row_id}" for row_id in range(1, ids.stop)]
        document = build_document(
            *map(build_product, codes),
            listed_codes="P1",
            promotions=[{"code": f"BUNDLE-{code}", "items": [{"product": code}]} for code in codes],
            dimensions=[
                {"code": f"dimension{code}", "type": "TEXT", "values": ["a"], "cacheable": False} for code in codes
            ],
            ruleSets=[{"code": f"RULE-{code}", "rule": f"dimension{code} = 'a'"} for code in codes],
        )
        catalog_client.import_and_build(document)

    return create_rows


@pytest.mark.slow
def test_data_pages_execute_same_query_count_for_few_and_many_rows(admin_client, create_rows, disabled_sidebar):
    def count_queries_by_route():
        paths = ["/admin/", *list_data_page_paths(ordering="pk")]
        return {resolve(path).route: count_queries(admin_client, path) for path in paths}

    create_rows(range(1, 3))
    counts_with_few_rows = count_queries_by_route()

    create_rows(range(3, 11))
    counts_with_many_rows = count_queries_by_route()

    assert counts_with_many_rows == counts_with_few_rows


@pytest.mark.slow
def test_every_page_escapes_user_input(admin_client, api_client, load_files, sample_data, disabled_sidebar):
    markup = "<script>alert(1)</script>"
    api_client.patch("merchants/1", {"businessName": markup})
    api_client.patch("customers/3", {"name": markup, "attributes": {"tier": markup}})
    api_client.patch("offers/2", {"title": markup})
    api_client.post("audiences", {"name": markup, "rule": f"tier = '{markup}'"})
    api_client.post("assignments", {"customerId": 3, "offerId": 2})
    failed_run = load_files(merchants=f"businessName,mccCode\nX,{markup}")

    for path in [*list_page_paths(), failed_run.get_absolute_url()]:
        assert markup not in admin_client.get(path).text, path


def test_unmatched_pages_escape_user_input_within_query_limit(admin_client, api_client, sample_data, disabled_sidebar):
    markup = '"><script>alert(1)</script>'
    api_client.post_purchase(100, f"P{markup}", occurredAt="2021-01-01")
    api_client.post_purchase(-5, f"C{markup}")
    for index in range(15):
        post_by_name(api_client, f"{markup} {index}", -5, customerId=None, customerExternalId=markup)
    paths = ["/admin/unmatched/", reverse("unmatched", query={"q": markup}), match_again().get_absolute_url()]
    for transaction in Transaction.objects.order_by("pk")[:3]:
        paths.append(transaction.get_absolute_url())
        paths += [identifier.get_absolute_url() for identifier in list_unknown_identifiers(transaction)]
        if transaction.can_relink:
            paths.append(reverse("unmatched_refund", args=[transaction.pk]))

    for path in paths:
        assert count_queries(admin_client, path) <= MAX_QUERY_COUNT, path
        assert markup not in admin_client.get(path).text, path


@pytest.mark.parametrize(
    "path",
    [
        "offers/offer/?start_date_from=abc",
        "rewards/transaction/?occurred_at_to=2027-02-30",
        "offers/offer/?state=%00",
        "runs/run/?kind=%00",
    ],
)
def test_changelist_returns_302_or_400_for_invalid_filter(admin_client, sample_data, path):
    assert admin_client.get(f"/admin/{path}").status_code in (302, 400)


@pytest.mark.parametrize(
    ("path", "expected_heading"),
    [
        ("attribute/1/change/", "Attributes > tier"),
        ("offer/add/", "Offers > New"),
        ("merchant/1/history/", "Merchants > Corner Cafe > History"),
    ],
)
def test_heading_shows_breadcrumbs(admin_client, sample_data, path, expected_heading):
    html = admin_client.get(f"/admin/offers/{path}").text

    heading = strip_tags(re.search(r"<h1.*?</h1>", html, re.DOTALL)[0])
    assert " ".join(heading.split()).replace("chevron_right", ">") == expected_heading
