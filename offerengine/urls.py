from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView

from apps.base.api.exception_handlers import handle_unknown_path

api_urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("apps.generator.api.urls")),
    path("", include("apps.loader.api.urls")),
    path("", include("apps.evaluation.api.urls")),
    path("", include("apps.rewards.api.urls")),
    path("", include("apps.catalog.api.urls")),
    path("", include("apps.offers.api.urls")),
    path("", include("apps.runs.api.urls")),
    re_path("", handle_unknown_path),
]

urlpatterns = [
    path("api/v1/", include(api_urlpatterns)),
    path("api/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerView.as_view(), name="api-docs"),
    path("", include("apps.monitoring.api.urls")),
    path("admin/", include("apps.dashboard.urls")),
    path("admin/", include("apps.generator.urls")),
    path("admin/", include("apps.loader.urls")),
    path("admin/", include("apps.evaluation.urls")),
    path("admin/", include("apps.rewards.urls")),
    path("admin/", include("apps.catalog.urls")),
    path("admin/", include("apps.offers.urls")),
    path("admin/", admin.site.urls),
    path("", RedirectView.as_view(pattern_name="admin:index")),
]

handler500 = "apps.base.api.exception_handlers.handle_server_error"
