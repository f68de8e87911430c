import io

import pytest
from django.core.management import CommandError, call_command

from apps.base import sql
from tests.support.clients import ApiClient


def test_createkey_prints_only_the_secret_and_does_not_store_it(clean_stores):
    stdout = io.StringIO()

    call_command("createkey", "till", "--scopes", "read,purchase", stdout=stdout)

    secret = stdout.getvalue().removesuffix("\n")
    assert ApiClient(secret).get("offers") == {"results": [], "next": None}
    assert secret[10:] not in sql.fetch_value("SELECT api_key::text FROM api_keys AS api_key")


def test_createkey_raises_for_unknown_scope():
    with pytest.raises(CommandError, match="read, purchase, manage"):
        call_command("createkey", "till", "--scopes", "admin")
