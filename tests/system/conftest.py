import fcntl
import os
import subprocess

import pytest

from tests.support.browser import launch_browser
from tests.support.installation import SMALL_DIRECT_KEYS_ENVIRONMENT, Installation

# Runs `offerengine reset` for each line of input, which saves starting an interpreter for each test.
RESET_LOOP_SCRIPT = """
import sys
from django.core.management import call_command
from django.db import connection

for _ in sys.stdin:
    call_command("reset", "--yes")
    connection.close()
    sys.stdout.flush()
"""


@pytest.fixture(scope="session")
def cluster_template(tmp_path_factory):
    """Return the path of a stopped, migrated PostgreSQL cluster with fsync off, created once for all xdist workers."""
    run_directory = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        run_directory = run_directory.parent
    cluster_path = run_directory / "cluster-template"
    with (run_directory / "cluster-template.lock").open("w") as lock_file:
        fcntl.flock(lock_file, fcntl.LOCK_EX)
        if not cluster_path.exists():
            with Installation(run_directory / "template-installation") as installation:
                installation.run("migrate")
                installation.query("ALTER SYSTEM SET fsync = off")
            (installation.data_directory.root / "services/postgres").rename(cluster_path)
    return cluster_path


@pytest.fixture(scope="package")
def shared_installation(cluster_template):
    """Yield the running installation that the tests of one pytest process share, without resetting its data."""
    with Installation(cluster_template=cluster_template, **SMALL_DIRECT_KEYS_ENVIRONMENT) as installation:
        yield installation.start()


@pytest.fixture(scope="package")
def reset_process(shared_installation):
    arguments = ["shell", "--no-imports", "--command", RESET_LOOP_SCRIPT]
    with shared_installation.spawn(*arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process


@pytest.fixture
def live_installation(shared_installation, reset_process):
    """Return an empty installation that runs under `offerengine up`."""
    print(file=reset_process.stdin, flush=True)
    assert reset_process.stdout.readline(), "`offerengine reset` failed."
    return shared_installation


@pytest.fixture(scope="module")
def browser():
    """Yield Chromium. Playwright runs an event loop in this thread, so the fixture must end before any ORM test."""
    with launch_browser() as chromium:
        yield chromium
