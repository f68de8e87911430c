from apps.base.admin.views import admin_path
from apps.loader.constants import LOAD_PERMISSIONS
from apps.loader.views import downloads, mappings, uploads

urlpatterns = [
    admin_path("load/", uploads.upload_files, "load", *LOAD_PERMISSIONS),
    admin_path("load/<uuid:run_id>/again/", uploads.repeat_preview, "load-again", *LOAD_PERMISSIONS),
    admin_path("load/<uuid:run_id>/confirm/", uploads.confirm_preview, "load-confirm", *LOAD_PERMISSIONS),
    admin_path(
        "load/<uuid:run_id>/map/<slug:file_type_name>/",
        mappings.edit_mapping,
        "load-map",
        *LOAD_PERMISSIONS,
        "loader.add_savedmapping",
    ),
    admin_path(
        "load/<uuid:run_id>/skipped/<slug:file_type_name>.csv",
        downloads.download_skipped_rows,
        "load-skipped",
        *LOAD_PERMISSIONS,
    ),
    admin_path(
        "load/templates/<slug:file_type_name>.csv", downloads.download_template, "load-template", *LOAD_PERMISSIONS
    ),
    admin_path("export/<slug:file_type_name>.csv", downloads.download_export, "export"),
]
