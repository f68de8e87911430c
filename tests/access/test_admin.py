import re

from django.contrib.auth.models import Group, User
from django.test import Client

from apps.access.models import ApiKey
from tests.support.clients import ApiClient

PASSWORD = "a long phrase 1"


def test_add_api_key_shows_secret_only_once(admin_client):
    response = admin_client.post("/admin/access/apikey/add/", {"name": "till", "scopes": ["read"]})

    secret = re.search(r"oe_\w{48}", response.text)[0]
    assert ApiClient(secret).get("offers")["results"] == []
    assert secret not in admin_client.get(f"/admin/access/apikey/{ApiKey.objects.get().pk}/change/").text


def test_revoke_action_revokes_selected_key(admin_client, api_client):
    admin_client.post("/admin/access/apikey/", {"action": "revoke", "_selected_action": ApiKey.objects.get().pk})

    assert ApiKey.objects.get().revoked


def test_add_user_creates_staff_user_with_group_permissions(admin_client):
    group = Group.objects.get(name="Viewer")
    form_data = {"username": "vi", "password1": PASSWORD, "password2": PASSWORD, "groups": group.pk}

    admin_client.post("/admin/auth/user/add/", form_data)

    client = Client()
    client.post("/admin/login/", {"username": "vi", "password": PASSWORD})
    assert client.get("/admin/offers/offer/").status_code == 200
    assert client.get("/admin/offers/offer/add/").status_code == 403


def test_user_history_shows_old_and_new_values_except_password(admin_client):
    user = User.objects.create_user("bo", is_staff=True)
    user.groups.add(Group.objects.get(name="Viewer"))
    path = f"/admin/auth/user/{user.pk}"
    new_group = Group.objects.get(name="Analyst")
    admin_client.post(f"{path}/change/", {"username": "bo", "is_staff": "on", "groups": [new_group.pk]})
    admin_client.post(f"{path}/password/", {"password1": PASSWORD, "password2": PASSWORD})

    log_entries = admin_client.get(f"{path}/history/").context["action_list"]

    assert [entry.get_change_message() for entry in log_entries] == [
        "Active: from yes to no. Groups: added Analyst; removed Viewer.",
        "Changed password.",
    ]
