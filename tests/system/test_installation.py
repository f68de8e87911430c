"""Starting, stopping and installing the product."""

import contextlib
import re
import signal
import socket
import subprocess
import sys
import zipfile

import requests

from tests.support.external import run_external_stores
from tests.support.installation import (
    PROJECT_ROOT,
    SMALL_DIRECT_KEYS_ENVIRONMENT,
    HttpClient,
    Installation,
    have_exited,
    is_responding,
    wait_until,
)

SERVICE_NAMES = ("postgres", "redis", "worker", "web")


def assert_pipeline_works(installation):
    """Generate and load mock data, then check the lookups, a direct key and the static files."""
    api = installation.api
    files = api.post("mock-data/generate?customerCount=200&merchantCount=10").json()["files"]
    assert api.wait_for_run(api.post("ingest/local-files", json=files))["status"] == "SUCCEEDED"

    response = api.get_lookup("redis", 1, 5)
    assert response.status_code == 200
    assert response.content == api.get_lookup("db", 1, 5).content
    assert response.headers["X-Served-From"] == "redis"
    assert installation.run("redis-cli", "--", "GET", "customer_offers:1:5").stdout.strip() == response.text

    login_page = api.get(f"{installation.url}/admin/login/").text
    assert "offerengine/admin.css" in login_page
    for stylesheet_path in re.findall(r'href="([^"]+\.css)"', login_page):
        assert api.get(installation.url + stylesheet_path).ok, stylesheet_path


def is_serving_from_redis(installation):
    with contextlib.suppress(requests.ConnectionError):
        return installation.api.get_lookup("redis", 1, 1).headers.get("X-Served-From") == "redis"


def list_processes(installation):
    supervisor = installation.find_process("supervisor")
    return [supervisor, *supervisor.children(recursive=True)]


def kill_and_wait_for_recovery(installation, service_name):
    process = installation.find_process(service_name)
    process_tree = [process, *process.children(recursive=True)]
    process.kill()
    wait_until(lambda: have_exited(process_tree) and is_serving_from_redis(installation), timeout_seconds=60)


def test_up_in_long_private_path_keeps_data_and_recovers_from_each_killed_process(tmp_path):
    directory = tmp_path / ("deep 100% é " * 12) / "data"
    with Installation(directory, **SMALL_DIRECT_KEYS_ENVIRONMENT) as installation:
        installation.start("--demo")
        authorization, url = re.search(r'curl -H "Authorization: (.*)" (\S+)', installation.startup_output).groups()
        assert requests.get(url, headers={"Authorization": authorization}, timeout=10).status_code == 200
        listening_addresses = {
            connection.laddr
            for process in list_processes(installation)
            for connection in process.net_connections()
            if connection.status == "LISTEN"
        }
        assert listening_addresses == {("127.0.0.1", installation.port)}

        for service_name in (*SERVICE_NAMES, "supervisor"):
            kill_and_wait_for_recovery(installation, service_name)

        orphans = list_processes(installation)
        installation.stop(signal.SIGKILL)
        installation.start("--demo")
        assert have_exited(orphans)
        assert "Password" not in installation.startup_output
        assert installation.run("dbshell", "--", "-XAtc", "SELECT count(*) FROM customers").stdout == "5000\n"

        processes = list_processes(installation)
        installation.stop(signal.SIGINT)
        wait_until(lambda: have_exited(processes))


def test_up_reports_error_for_port_in_use():
    with Installation() as installation, socket.create_server(("127.0.0.1", installation.port)):
        result = installation.run("up", "--port", installation.port, check=False)

    assert "--port" in result.stderr


def test_manage_py_commands_start_and_use_embedded_stores():
    with Installation(command=[sys.executable, "manage.py"]) as installation:
        assert "Started the embedded stores" in installation.run("migrate").stderr
        installation.run(
            "createsuperuser", "--noinput", "--username=ada", "--email=", DJANGO_SUPERUSER_PASSWORD="secret"
        )
        installation.api = HttpClient(installation.url, installation.run("createkey", "tests").stdout.strip())
        with (
            installation.spawn("runserver", "--noreload", installation.port) as server,
            installation.spawn("rqworker") as worker,
        ):
            try:
                wait_until(lambda: is_responding(f"{installation.url}/healthz"))
                assert_pipeline_works(installation)
            finally:
                server.terminate()
                worker.kill()

        processes = list_processes(installation)
        assert installation.run("down").stdout == "Stopped.\n"
        wait_until(lambda: have_exited(processes))


def test_up_uses_external_stores_from_environment():
    with run_external_stores() as external, Installation(**external.environment) as installation:
        assert_pipeline_works(installation.start())
        result = installation.run("dbshell", "--", "-XAtc", "SELECT inet_server_port()")

        assert result.stdout == f"{external.postgres_port}\n"
        assert not (installation.data_directory.root / "services/postgres").exists()


def test_up_runs_from_wheel_outside_checkout(tmp_path):
    build_command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build_command, cwd=PROJECT_ROOT, check=True)
    site_packages = tmp_path / "installed"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site_packages)
    # A package named `apps` in the working directory must not shadow the wheel's.
    (tmp_path / "apps").mkdir()
    (tmp_path / "apps/__init__.py").write_text("raise SystemExit('Imported apps from the working directory.')")
    command = [sys.executable, "-P", "-m", "offerengine"]

    with Installation(command=command, cwd=tmp_path, PYTHONPATH=str(site_packages)) as installation:
        assert_pipeline_works(installation.start())
        assert str(site_packages / "offerengine/templates") in installation.run("diffsettings").stdout


def test_check_deploy_reports_no_issues_with_production_settings(cluster_template):
    environment = {"OFFERENGINE_HTTPS": "true", "OFFERENGINE_ALLOWED_HOSTS": "offers.example.com"}
    with Installation(cluster_template=cluster_template, **environment) as installation:
        result = installation.run("check", "--deploy")

    assert "no issues (0 silenced)" in result.stdout
