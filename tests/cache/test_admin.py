from django.contrib.auth.models import Permission, User
from django.test import Client

from apps.cache import publisher
from apps.offers.models import Merchant


def test_add_view_publishes_for_user_with_only_add_permission(clean_stores):
    user = User.objects.create_user("clerk", is_staff=True)
    user.user_permissions.add(Permission.objects.get(codename="add_merchant"))
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")

    client.post("/admin/offers/merchant/add/", {"business_name": "Corner Cafe", "mcc_code": "5812"})

    assert Merchant.objects.count() == 1
    assert publisher.count_pending_entries() == 0
