"""Shared fixtures. Tests commit their transactions, because the lookups read through separate connections."""

import gc
import os
from pathlib import Path

import django_rq
import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.test import Client
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from rq import SimpleWorker

from apps.access.services import create_key
from apps.base import sql
from apps.cache import misses, publisher, registry, verification
from apps.loader.jobs import LOAD_JOB
from apps.loader.options import LoadOptions
from apps.loader.parameters import LoadParameters
from apps.loader.sources import FileSource
from apps.runs.services import execute_run_inline
from apps.runs.worker import Worker
from offerengine.embedded.services import Services
from tests.support.catalog import CatalogClient
from tests.support.clients import ApiClient
from tests.support.data import CUSTOMERS_CSV, LEDGER_AUDIT_SQL, MERCHANTS_CSV, SAMPLE_FILES
from tests.support.database import reset_database
from tests.support.loading import assert_run_succeeded

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")

SYSTEM_TESTS_DIRECTORY = Path(__file__).parent / "system"
# One worker runs each system test module, and xdist schedules these groups before the other tests. The modules that
# use `shared_installation` form two groups, so that it is started only twice.
XDIST_GROUPS = {
    **dict.fromkeys(["test_server", "test_metrics", "test_watchdog", "test_catalog"], "shared_installation_1"),
    **dict.fromkeys(["test_races", "test_browser", "test_schema"], "shared_installation_2"),
    **dict.fromkeys(["test_scaling", "test_backups"], "deployment"),
}


@pytest.hookimpl(tryfirst=True)  # The markers must exist before `-m` and xdist read them.
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(SYSTEM_TESTS_DIRECTORY):
            item.add_marker(pytest.mark.system)
            item.add_marker(pytest.mark.xdist_group(XDIST_GROUPS.get(item.path.stem, item.path.stem)))


def pytest_collection_finish():
    """Exclude the imported modules and the collected tests from later garbage collections."""
    gc.freeze()


@pytest.fixture(scope="session")
def running_stores(django_db_blocker):
    services = Services.from_settings()
    with django_db_blocker.unblock():
        try:
            services.start_stores()
            sql.execute("ALTER SYSTEM SET fsync = off")
            sql.execute("SELECT pg_reload_conf()")
            call_command("migrate", verbosity=0)
            yield services
        finally:
            connection.close()
            services.stop()


@pytest.fixture
def clean_stores(running_stores, monkeypatch):
    """Empty PostgreSQL and Redis."""
    # No web process renews the lease here. Tests of the lease itself run on a real installation.
    monkeypatch.setattr(publisher, "LEASE_MILLISECONDS", 600_000)
    registry.get_redis_client().flushall()
    misses.drain_misses()
    reset_database()


@pytest.fixture
def api_client(clean_stores):
    return ApiClient(create_key("tests"))


@pytest.fixture
def admin_client(clean_stores):
    client = Client()
    client.force_login(User.objects.create_superuser("ada"), "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def load_files(clean_stores, tmp_path):
    """Return a function that loads files, passed as text, bytes or paths, and returns the run."""

    def load_files(mapping=(), **arguments):
        files = {}
        for file_type in [name for name in arguments if name not in LoadOptions.__struct_fields__]:
            path = content = arguments.pop(file_type)
            if not isinstance(content, Path):
                path = tmp_path / f"{file_type}.csv"
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
            files[file_type] = FileSource(path.name, "command", str(path))
        return execute_run_inline(LOAD_JOB, LoadParameters.build(files, LoadOptions(**arguments), mapping))

    return load_files


@pytest.fixture
def sample_data(load_files):
    """Load `SAMPLE_FILES` and return the run."""
    run = load_files(**SAMPLE_FILES)
    assert_run_succeeded(run)
    return run


@pytest.fixture
def audited_ledger(load_files):
    """Load the sample merchants and customers, and assert at teardown that all balances match the ledger."""
    assert_run_succeeded(load_files(merchants=MERCHANTS_CSV, customers=CUSTOMERS_CSV))
    yield
    assert sql.fetch_value(LEDGER_AUDIT_SQL) == 0


@pytest.fixture
def redis_client(sample_data, monkeypatch):
    """Return a client of the Redis cache, which contains the entries of `sample_data`."""
    monkeypatch.setattr(verification, "RECHECK_AFTER_SECONDS", [0])
    return registry.get_redis_client()


@pytest.fixture
def catalog_client(api_client):
    return CatalogClient(api_client)


class InProcessWorker(SimpleWorker):
    subscribe = Worker.subscribe


@pytest.fixture
def run_queued_jobs(clean_stores):
    """Return a function that executes the queued runs through RQ."""
    return lambda: django_rq.get_worker(worker_class=InProcessWorker, serializer="rq.serializers.JSONSerializer").work(
        burst=True
    )


@pytest.fixture
def third_party_data_directory():
    if not os.environ.get("OUTSIDE_DATA"):
        pytest.skip("OUTSIDE_DATA is not set to the directory of third-party data")
    return Path(os.environ["OUTSIDE_DATA"])
