import subprocess
import sys
from unittest import mock

from django.core.management import load_command_class

from apps.base import periodic
from tests.support.installation import PROJECT_ROOT

# Runs in a new interpreter, because importing asgi.py configures the garbage collector of the whole process.
LIFESPAN_SCRIPT = """
import asyncio, threading
from unittest import mock

with mock.patch.object(threading.Thread, "start") as start_thread:
    from offerengine import asgi
    print("imported", start_thread.call_count > 0)

    receive = mock.AsyncMock(side_effect=[{"type": "lifespan.startup"}, {"type": "lifespan.shutdown"}])

    async def send(event):
        print(event["type"], start_thread.call_count > 0)

    asyncio.run(asgi.application({"type": "lifespan"}, receive, send))
"""


def test_asgi_starts_threads_at_lifespan_startup_and_not_at_import():
    result = subprocess.run([sys.executable, "-c", LIFESPAN_SCRIPT], cwd=PROJECT_ROOT, capture_output=True, text=True)

    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == [
        "imported False",
        "lifespan.startup.complete True",
        "lifespan.shutdown.complete True",
    ]


def test_runserver_get_handler_starts_periodic_tasks():
    with mock.patch.object(periodic, "start") as start:
        command = load_command_class("offerengine", "runserver")
        start.assert_not_called()

        command.get_handler(use_static_handler=False, insecure_serving=False)

    start.assert_called_once_with()
