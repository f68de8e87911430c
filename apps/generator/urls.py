from apps.base.admin.views import admin_path
from apps.generator import views
from apps.loader.constants import LOAD_PERMISSIONS

urlpatterns = [
    admin_path("generate/", views.generate_files, "generate", "runs.generate_files", "runs.view_run"),
    admin_path(
        "generate/catalog/", views.generate_catalog, "generate-catalog", "catalog.import_catalog", "runs.view_run"
    ),
    admin_path("generate/<uuid:run_id>/load/", views.load_generated_files, "load-generated", *LOAD_PERMISSIONS),
]
