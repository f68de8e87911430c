"""Real installations, run through the `offerengine` command, for the tests and the benchmarks."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import psycopg
import requests

from offerengine.data_directory import DataDirectory
from offerengine.embedded.services import Services

DEFAULT_COMMAND = [sys.executable, "-m", "offerengine"]
PROJECT_ROOT = Path(__file__).resolve().parents[2]
# Writing and verifying the default 128 MB of direct keys takes longer than the rest of a test.
SMALL_DIRECT_KEYS_ENVIRONMENT = {"OFFERENGINE_DIRECT_KEYS": "2"}


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(check, timeout_seconds=30, poll_interval_seconds=0.05):
    """Poll `check` and return its first truthy result, or fail after `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"{check.__qualname__} was still false after {timeout_seconds} seconds."
        time.sleep(poll_interval_seconds)
    return result


def is_responding(url):
    with contextlib.suppress(requests.ConnectionError):
        return HttpClient(url).get(url).ok


def have_exited(processes):
    def has_exited(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(has_exited, processes))


def get_clean_environment():
    """Return the environment without the variables that configure the product or disable bytecode caching."""
    excluded_prefixes = ("OFFERENGINE_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "CACHE_URL", "PYTHONDONTWRITEBYTECODE")
    return {
        name: value
        for name, value in os.environ.items()
        if name == "OFFERENGINE_BINARIES" or not name.startswith(excluded_prefixes)
    }


def copy_cluster(cluster_path, data_directory):
    """Copy a stopped PostgreSQL cluster into `data_directory`, preserving the owner of its files."""
    services_directory = data_directory.root / "services"
    services_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    subprocess.run(["cp", "-Rp", cluster_path, services_directory / "postgres"], check=True)


class HttpClient(requests.Session):
    """Calls the API by its paths under /api/v1/."""

    def __init__(self, url, key=None, timeout_seconds=600):
        super().__init__()
        self.url = url
        self.timeout_seconds = timeout_seconds
        self.trust_env = False
        if key:
            self.headers["Authorization"] = f"Bearer {key}"

    def request(self, method, url, **options):
        absolute_url = url if url.startswith("http") else f"{self.url}/api/v1/{url}"
        return super().request(method, absolute_url, **{"timeout": self.timeout_seconds} | options)

    def get_lookup(self, store, customer, merchant):
        return self.get(f"evaluations/{store}/customers/{customer}/merchants/{merchant}")

    def wait_for_run(self, accepted, timeout_seconds=120):
        """Poll the run that the 202 response `accepted` names, and return it when it has finished."""
        assert accepted.status_code == 202, accepted.text

        def get_finished_run():
            run = self.get(accepted.json()["statusUrl"]).json()
            return run if run.get("status") in ("SUCCEEDED", "FAILED") else None

        return wait_until(get_finished_run, timeout_seconds)


class Installation:
    """A data directory and a port. With `cluster_template`, the first start skips initdb and the migrations."""

    def __init__(self, directory=None, command=DEFAULT_COMMAND, cwd=PROJECT_ROOT, cluster_template=None, **environment):
        self.temporary_directory = None if directory else Path(tempfile.mkdtemp(prefix="offerengine-test-"))
        self.data_directory = DataDirectory(Path(directory or self.temporary_directory / "data").resolve())
        self.command = command
        self.process = None
        self.services = Services(self.data_directory, ())
        self.process_options = {
            "cwd": cwd,
            "env": get_clean_environment() | {"OFFERENGINE_HOME": str(self.data_directory.root)} | environment,
        }
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        if cluster_template:
            copy_cluster(cluster_template, self.data_directory)

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self.stop()
        if self.data_directory.root.exists():
            self.services.stop()
            shutil.rmtree(self.data_directory.sockets)
        if self.temporary_directory:
            shutil.rmtree(self.temporary_directory)

    def run(self, *arguments, check=True, input=None, **environment):
        process_options = self.process_options | {"env": self.process_options["env"] | environment}
        command = [*self.command, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, input=input, timeout=900, **process_options)
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def spawn(self, *arguments, **options):
        return subprocess.Popen(
            [*self.command, *map(str, arguments)], start_new_session=True, **self.process_options | options
        )

    def start(self, *arguments):
        """Run `offerengine up`, and return `self` once it has printed its startup message."""
        self.process = self.spawn("up", "--port", self.port, *arguments, stdout=subprocess.PIPE, text=True)
        self.startup_output = ""
        while not re.search("curl|changepassword", self.startup_output):
            line = self.process.stdout.readline()
            assert line, f"`up` exited during startup: {self.startup_output}"
            self.startup_output += line
        if match := re.search(r"Password: (\S+)\s+API key: +(\S+)", self.startup_output):
            self.password, self.key = match.groups()
        self.api = HttpClient(self.url, self.key)
        return self

    def stop(self, signal_number=signal.SIGTERM):
        if self.process:
            self.process.send_signal(signal_number)
            self.process.communicate(timeout=90)
            self.process = None

    def find_process(self, name):
        supervisor = self.services.connect()
        pid = (
            supervisor.getPID() if name == "supervisor" else wait_until(lambda: supervisor.getProcessInfo(name)["pid"])
        )
        return psutil.Process(pid)

    @contextlib.contextmanager
    def stop_service_temporarily(self, name):
        self.services.connect().stopProcess(name)
        try:
            yield
        finally:
            self.services.start(name)

    def connect(self):
        embedded_conninfo = f"host={self.data_directory.store_sockets} port=5432 user=offerengine dbname=postgres"
        return psycopg.connect(self.process_options["env"].get("DATABASE_URL", embedded_conninfo), autocommit=True)

    def query(self, statement):
        """Return the rows of `statement` as strings, with columns separated by `|`."""
        with self.connect() as connection:
            result = connection.execute(statement).pgresult
        rows = (
            [result.get_value(row, index) or b"" for index in range(result.nfields)] for row in range(result.ntuples)
        )
        return [b"|".join(row).decode() for row in rows]


def create_admin_session(installation):
    client = HttpClient(installation.url)
    url = f"{installation.url}/admin/login/"
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(url).text)[1]
    client.post(url, data={"username": "admin", "password": installation.password, "csrfmiddlewaretoken": token})
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    return client


@contextlib.contextmanager
def suspend_process_tree(process):
    """Suspend `process` and its children, because each PostgreSQL session is a child process."""
    process.suspend()
    children = process.children()
    try:
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                child.suspend()
        yield
    finally:
        for member in (*children, process):
            with contextlib.suppress(psutil.NoSuchProcess):
                member.resume()


def upload_and_wait(installation, **files):
    """Load `files`, which map file types to CSV text, and return the run after asserting that it succeeded."""
    uploads = {file_type: (f"{file_type}.csv", text) for file_type, text in files.items()}
    run = installation.api.wait_for_run(installation.api.post("ingest/uploads", files=uploads))
    assert run["status"] == "SUCCEEDED", run
    return run


def get_live_offer_ids(installation, store="redis", customer=1, merchant=1):
    response = installation.api.get_lookup(store, customer, merchant)
    return [offer["offerId"] for offer in response.json()] if response.status_code != 204 else []


def wait_for_redis(installation):
    wait_until(lambda: installation.api.get_lookup("redis", 1, 1).headers["X-Served-From"] == "redis")
