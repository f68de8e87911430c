from django.contrib import admin

from apps.base.admin.autocomplete import AutocompleteView
from apps.base.admin.views import admin_path
from apps.dashboard.views import reset_demo_data

urlpatterns = [
    admin_path("start-empty/", reset_demo_data, "start-empty", "dashboard.reset_data"),
    # Overrides the admin's autocomplete route, and checks the same permissions.
    admin_path("autocomplete/", AutocompleteView.as_view(admin_site=admin.site), "autocomplete"),
]
