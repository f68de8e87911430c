from apps.base.admin.views import admin_path
from apps.offers.views import count_audience_matches

urlpatterns = [
    admin_path(
        "audience-matches/", count_audience_matches, "audience-matches", "offers.view_audience", "offers.view_customer"
    )
]
