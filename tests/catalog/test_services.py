from apps.catalog import services
from apps.catalog.models import Version
from tests.support.catalog import build_child, build_document, build_price, build_product, build_version


def test_copy_as_draft_copies_all_related_rows(catalog_client):
    version = build_version(
        name="Box",
        description="Roomy",
        attributes={"size": 2},
        attachments=[{"url": "terms.pdf"}],
        extra={"badge": "new"},
        ruleSets=["WEB"],
        prices=[build_price(5, end=4), build_price(6, start=4), build_price(4) | {"priceList": "TRADE"}],
        children=[build_child("C", 0, 3, 2), build_child("B")],
        overrides=[{"path": "C", "max": 2, "charge": "MONTHLY", "amount": "1.50"}],
    )
    rules = {"dimensions": [{"code": "channel"}], "ruleSets": [{"code": "WEB", "rule": "channel = 'web'"}]}
    catalog_client.import_document(
        build_document(build_product("A", version), build_product("B"), build_product("C"), **rules)
    )
    draft = services.copy_as_draft(Version.objects.get(name="Box").pk)
    original, copy = catalog_client.api_client.get("catalogs/export")["products"][0]["versions"]
    assert copy == original | {"version": 2, "status": "DRAFT", "from": copy["from"]}
    assert all(getattr(draft, relation.related_name).exists() for relation in Version._meta.related_objects)
