import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import strip_tags

from apps.catalog.models import Catalog, Child, Dimension, Product, RuleSet, Version
from apps.generator.services import add_demo_catalog
from tests.support.catalog import build_document, build_price, build_product, build_version, get_datetime
from tests.support.clients import create_user_client

PAGES = ["catalog/preview/", "catalog/timeline/", "catalog/document/", "compare/catalog/", "generate/catalog/"]
MARKUP = "<script>alert(1)</script>"


@pytest.fixture
def built_catalog(catalog_client):
    catalog_client.import_and_build(
        build_document(
            build_product("BOX", build_version(1, child_codes="LEAF", prices=[build_price(5)], name=MARKUP)),
            build_product("LEAF"),
        )
    )
    return catalog_client


def build_version_form(code, number=1, **rows):
    version = Version.objects.get(product__code=code, number=number)
    form = {"product": version.product_id, "number": number, "name": "Submitted name", "status": version.status}
    for name in ("prices", "children", "overrides", "rule_sets"):
        form |= {f"{name}-TOTAL_FORMS": len(rows.get(name, [])), f"{name}-INITIAL_FORMS": 0}
        for index, row in enumerate(rows.get(name, [])):
            form |= {f"{name}-{index}-{field}": value for field, value in row.items()}
    return f"/admin/catalog/version/{version.pk}/change/", form


@pytest.mark.parametrize("create_data", [lambda: None, add_demo_catalog], ids=["empty", "demo"])
def test_pages_return_200_for_invalid_query_parameters(admin_client, create_data):
    create_data()
    for path in PAGES:
        for query in (
            "",
            "?catalog=NONE&p=x",
            "?at=x&starts=x&offer=%00",
            "?starts=2030-01-02&ends=2020-01-01&offer=NO",
        ):
            assert admin_client.get(f"/admin/{path}{query}").status_code == 200, (path, query)


def test_version_change_is_served_immediately(admin_client, built_catalog):
    assert (
        admin_client.post(*build_version_form("LEAF", prices=[{"charge": "MONTHLY", "amount": "2.50"}])).status_code
        == 302
    )
    assert built_catalog.get_totals("BOX", 2, source="postgres") == (7.5, 0)


def test_version_change_returns_submitted_form_with_conflict_and_saves_nothing(admin_client, built_catalog):
    box = {"product": Product.objects.get(code="BOX").pk, "minimum": 1, "maximum": 2, "default": 1}
    overlapping_prices = [{"charge": "MONTHLY", "amount": amount} for amount in (1, 2)]
    for rows, expected_text in (
        ({"children": [box]}, "This makes a cycle: "),
        ({"prices": overlapping_prices}, "The prices 1.00 monthly and 2.00 monthly of LEAF version 1 overlap."),
    ):
        page = admin_client.post(*build_version_form("LEAF", **rows)).text
        assert expected_text in page
        assert "Submitted name" in page
    assert Child.objects.count() == 1
    assert built_catalog.get_totals("BOX", 2) == (5, 0)


def test_add_views_create_a_servable_catalog(admin_client, catalog_client):
    def submit_add_form(model, **form):
        response = admin_client.post(f"/admin/catalog/{model}/add/", form)
        assert response.status_code == 302, response.context["errors"]

    submit_add_form("dimension", code="age", type="NUMBER", values="20\r\n 40\r\n", default="20", cacheable="on")
    assert Dimension.objects.values_list("values", "default").get() == ([20, 40], 20)
    submit_add_form("ruleset", code="OLD", type="QUALIFICATION", rule="age > 30")
    submit_add_form("product", code="A")
    submit_add_form("catalog", code="SHOP")
    submit_add_form("listing", catalog=1, product=1, sequence=1)
    empty_formsets = {
        f"{prefix}-{counter}_FORMS": 0
        for prefix in ("prices", "children", "overrides", "items")
        for counter in ("TOTAL", "INITIAL")
    }
    rows = empty_formsets | {"rule_sets-TOTAL_FORMS": 1, "rule_sets-INITIAL_FORMS": 0, "rule_sets-0-rule_set": 1}
    submit_add_form("version", product=1, number=1, name="A", status="RELEASED", **rows)
    submit_add_form(
        "promotion", code="P", name="P", status="RELEASED", **rows | {"items-TOTAL_FORMS": 1, "items-0-product": 1}
    )
    submit_add_form("listing", catalog=1, promotion=1, sequence=0)
    assert catalog_client.get_offer_codes(2, context={"age": 20}, source="postgres") == ""
    assert catalog_client.get_offer_codes(2, context={"age": 40}, source="postgres") == "P A1"
    response = admin_client.post("/admin/catalog/ruleset/add/", {"code": "R", "type": "X", "rule": "x = 1"})
    assert "no dimension" in response.text
    assert not RuleSet.objects.filter(code="R").exists()
    assert "The rule of OLD" in admin_client.post("/admin/catalog/dimension/1/delete/", {"post": "yes"}).text
    assert Dimension.objects.exists()


def test_release_returns_conflict_unless_predecessor_is_ended(admin_client, built_catalog):
    original = Version.objects.get(product__code="BOX")
    admin_client.post(f"/admin/catalog/copy/{original.pk}/")
    draft = Version.objects.get(number=2)
    assert draft.status == "DRAFT"
    assert draft.created_by == "user:ada"
    assert draft.prices.get().amount == 5
    assert draft.children.count() == 1
    Version.objects.filter(pk=draft.pk).update(starts=get_datetime(8))
    assert "overlaps version 1" in admin_client.post(f"/admin/catalog/release/{draft.pk}/", follow=True).text
    assert built_catalog.get_offer_codes(9) == "BOX1 LEAF1"
    admin_client.post(f"/admin/catalog/release/{draft.pk}/", {"end_predecessor": "on"})
    assert built_catalog.get_offer_codes(7, source="postgres") == "BOX1 LEAF1"
    assert built_catalog.get_offer_codes(8, source="postgres") == "BOX2 LEAF1"


def test_pages_display_catalog_and_escape_html(admin_client, built_catalog):
    for path, expected_text in {
        "catalog/preview/?at=2021-03-02T08:00&offer=BOX": "LEAF, version 1",
        "catalog/timeline/?starts=2021-02-25": "2 slices",
        "compare/catalog/?at=2021-03-02T08:00&offer=BOX": "match, byte for byte",
        "catalog/entry/?job=offer_details": "Offer details",
    }.items():
        page = admin_client.get(f"/admin/{path}").text
        assert expected_text in page, path
        assert "&lt;script&gt;" in page or "entry" in path, path
        assert MARKUP not in page, path


def test_document_page_imports_and_exports_catalog(admin_client):
    def upload_document(client, document):
        file = SimpleUploadedFile("catalog.json", json.dumps(document).encode())
        return client.post("/admin/catalog/document/", {"document": file})

    assert upload_document(create_user_client("view_catalog"), build_document(build_product("A"))).status_code == 403
    assert "catalogs[0].offers[0].product" in upload_document(admin_client, build_document(listed_codes="A")).text
    assert "was imported" in upload_document(admin_client, build_document(build_product("A"))).text
    assert admin_client.get("/admin/catalog/document/catalog.json").json()["products"][0]["code"] == "A"


def test_generate_catalog_uses_unused_codes(admin_client, run_queued_jobs):
    for _ in range(2):
        sizes = {"products": 3, "promotions": 1, "slices": 2, "dimensions": 1}
        run_url = admin_client.post("/admin/generate/catalog/", sizes)["Location"]
        run_queued_jobs()
        assert "is imported" in admin_client.get(run_url).text
    assert sorted(map(str, Catalog.objects.all())) == ["MOCK1", "MOCK2"]
    assert Product.objects.count() == 6
    run_url = admin_client.post("/admin/catalog/build/1/")["Location"]
    run_queued_jobs()
    assert "full build of 4 offers" in admin_client.get(run_url).text


def test_copy_version_removes_end_of_prices_that_end_with_original(admin_client, built_catalog):
    original = Version.objects.get(product__code="BOX")
    original.prices.update(ends=get_datetime(8))
    Version.objects.filter(pk=original.pk).update(ends=get_datetime(8))
    admin_client.post(f"/admin/catalog/copy/{original.pk}/")
    assert Version.objects.get(number=2).prices.get().ends is None
    assert original.prices.get().ends == get_datetime(8)


def test_release_resumes_predecessor_after_shorter_version(admin_client, built_catalog):
    admin_client.post(f"/admin/catalog/copy/{Version.objects.get(product__code='BOX').pk}/")
    Version.objects.filter(number=2).update(starts=get_datetime(8), ends=get_datetime(10))
    admin_client.post(f"/admin/catalog/release/{Version.objects.get(number=2).pk}/", {"end_predecessor": "on"})
    assert built_catalog.get_offer_codes(7, source="postgres") == "BOX1 LEAF1"
    assert built_catalog.get_offer_codes(8, source="postgres") == "BOX2 LEAF1"
    assert built_catalog.get_offer_codes(10, source="postgres") == "BOX3 LEAF1"


def test_version_history_includes_prices_and_children(admin_client, built_catalog):
    box = Version.objects.get(product__code="BOX")
    admin_client.post(*build_version_form("LEAF", prices=[{"charge": "ONE_TIME", "amount": "77"}]))
    box.prices.update(amount=6)
    box.children.update(maximum=3)
    box.children.all().delete()
    path = f"/admin/catalog/version/{box.pk}/history/"
    descriptions = [
        " ".join(strip_tags(description).split()) for _, _, description in admin_client.get(path).context["rows"]
    ]
    assert descriptions[:3] == [
        "Child: deleted Product: LEAF Minimum: 1 Maximum: 3 Default: 1",
        "Child: changed Maximum: 1 3",
        "Price 6.00 monthly: changed Amount: 5.00 6.00",
    ]
    assert sorted(descriptions[3:]) == [
        "Child: added Product: LEAF Minimum: 1 Maximum: 1 Default: 1",
        "Price 6.00 monthly: added Charge: Monthly Amount: 5.00",
    ]
    assert create_user_client("view_version").get(path).context["rows"] == []


def test_start_build_returns_error_with_field_and_value_for_invalid_date(admin_client):
    catalog = Catalog.objects.create(code="SHOP")

    response = admin_client.post(f"/admin/catalog/build/{catalog.pk}/", {"ends": "soon"}, follow=True)

    assert "Through: &quot;soon&quot; is not a date." in response.text
