"""The same web server with a handler that sends a constant response, as an upper bound on lookup throughput."""

import contextlib
import subprocess
import sys

import psutil

from benchmarks.harness import is_responding
from tests.support.installation import PROJECT_ROOT, find_free_port, wait_until

HEADERS = [
    (b"content-type", b"application/json"),
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-served-from", b"redis"),
    (b"server-timing", b"redis;dur=0.100"),
]
BODY = b" " * 280


async def application(scope, receive, send):
    await send({"type": "http.response.start", "status": 200, "headers": HEADERS})
    await send({"type": "http.response.body", "body": BODY})


@contextlib.contextmanager
def run_noop_server():
    """Start the server, and yield its URL and its process."""
    port = find_free_port()
    url = f"http://127.0.0.1:{port}"
    options = ["--interface", "asginl", "--http", "1", "--no-ws", "--no-log", "--port", str(port)]
    command = [sys.executable, "-m", "granian", *options, "benchmarks.noop_server:application"]
    with subprocess.Popen(command, cwd=PROJECT_ROOT) as server:
        try:
            wait_until(lambda: is_responding(url))
            yield url, psutil.Process(server.pid)
        finally:
            server.terminate()
