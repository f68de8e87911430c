"""The default groups, and a filter that selects the permissions of each."""

from django.db.models import Q

BUSINESS_PERMISSIONS = Q(content_type__app_label__in=["offers", "rewards", "catalog", "loader", "runs", "history"])
DEFAULT_GROUPS = {
    "Viewer": BUSINESS_PERMISSIONS & Q(codename__startswith="view_"),
    "Analyst": BUSINESS_PERMISSIONS,
    "Administrator": BUSINESS_PERMISSIONS | Q(content_type__app_label__in=["access", "auth", "dashboard"]),
}
