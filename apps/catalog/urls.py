from apps.base.admin.views import admin_path
from apps.catalog import views

COPY_PERMISSIONS = [
    "catalog.view_version",
    "catalog.add_version",
    "catalog.add_price",
    "catalog.add_child",
    "catalog.add_override",
    "catalog.add_ruleassignment",
]

urlpatterns = [
    admin_path("catalog/preview/", views.preview_storefront, "catalog-preview", "catalog.view_catalog"),
    admin_path(
        "catalog/timeline/", views.show_timeline, "catalog-timeline", "catalog.view_catalog", "catalog.view_version"
    ),
    admin_path("catalog/document/", views.upload_document, "catalog-document", "catalog.view_catalog"),
    admin_path("catalog/document/catalog.json", views.download_document, "catalog-export", "catalog.export_catalog"),
    admin_path("catalog/build/<int:pk>/", views.start_build, "catalog-build", "catalog.build_catalog", "runs.view_run"),
    admin_path("catalog/copy/<int:pk>/", views.copy_version, "catalog-copy", *COPY_PERMISSIONS),
    admin_path("catalog/release/<int:pk>/", views.release_version, "catalog-release", "catalog.change_version"),
]
