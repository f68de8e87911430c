from apps.base.admin.views import admin_path
from apps.evaluation import views
from apps.evaluation.constants import LOOKUP_PERMISSIONS

urlpatterns = [
    admin_path("compare/pair/", views.compare_lookup, "compare-pair", *LOOKUP_PERMISSIONS),
    admin_path("compare/catalog/", views.compare_catalog_request, "compare-catalog", "catalog.view_catalog"),
    admin_path("compare/latency/", views.compare_latency, "compare-sample", "runs.view_run"),
]
