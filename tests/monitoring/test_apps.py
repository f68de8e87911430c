from unittest import mock

from django.apps import apps

from apps.base import periodic
from apps.monitoring import watchdog


def test_ready_registers_watchdog():
    with mock.patch.object(periodic, "register") as register:
        apps.get_app_config("monitoring").ready()

    register.assert_called_once_with(watchdog.watch_postgres, interval_seconds=0.5)
