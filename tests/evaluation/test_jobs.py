"""Latency comparisons, against a loopback HTTP server that stands in for the web server."""

import http.server
import threading

import pytest

from apps.generator.services import add_demo_catalog
from apps.runs.choices import RunStatus
from apps.runs.models import Run

STATS_KEYS = {"count", "p50", "p95", "p99", "perSecond", "firstRead", "coldP50", "fallbacks", "histogram"}


class FakeApiHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("X-Served-From", "redis" if "redis" in self.path else "postgres")
        self.end_headers()
        self.wfile.write(b"[]")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def run_comparison(admin_client, run_queued_jobs, settings):
    """Return a function that submits the comparison form, executes the run and returns it."""

    def run_comparison(catalog_code=""):
        admin_client.post("/admin/compare/latency/", {"catalog": catalog_code, "lookups": 10, "concurrency": 1})
        run_queued_jobs()
        return Run.objects.get(kind="comparison")

    with http.server.HTTPServer(("127.0.0.1", 0), FakeApiHandler) as server:
        settings.INTERNAL_URL = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield run_comparison
        server.shutdown()


def test_lookup_comparison_stores_the_expected_keys(sample_data, run_comparison, admin_client):
    run = run_comparison()

    assert run.parameters.keys() == {"catalog", "lookups", "concurrency", "url"}
    assert run.report.keys() == {"customers", "offers", "coldReads", "mismatches", "store", "http"}
    assert run.report["store"].keys() == {"mismatches", "postgres", "redis"}
    assert run.report["http"]["redis"].keys() == STATS_KEYS
    assert run.report["store"]["redis"]["count"] == 10
    assert run.report["mismatches"] == 0
    assert "3 customers and 2 offers" in admin_client.get(run.get_absolute_url()).text


def test_catalog_comparison_measures_the_cached_build(run_comparison, admin_client):
    add_demo_catalog()

    run = run_comparison("SHOP")

    assert run.status == RunStatus.SUCCEEDED
    assert run.report["store"]["redis"]["count"] == 10
    assert run.report["mismatches"] == 0
    assert "SHOP's 10 offers" in admin_client.get(run.get_absolute_url()).text


def test_lookup_comparison_fails_without_customers(run_comparison):
    run = run_comparison()

    assert run.status == RunStatus.FAILED
    assert "no customers" in run.message
