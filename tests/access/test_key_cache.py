from datetime import timedelta

import pytest
from django.utils import timezone

from apps.access import key_cache
from apps.access.models import ApiKey


@pytest.mark.parametrize("field_values", [{"revoked": True}, {"expires_at": timezone.now() - timedelta(seconds=1)}])
def test_request_returns_401_for_revoked_or_expired_key_after_cache_ttl(api_client, field_values, monkeypatch):
    monkeypatch.setattr(key_cache, "KEY_CACHE_TTL_SECONDS", 0)
    api_client.get("offers")
    ApiKey.objects.update(**field_values)

    api_client.get("offers", expected_status=401)
