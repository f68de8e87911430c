"""Runs another implementation for comparison, on its own stores with the same settings as ours.

The implementation stores one row per customer and offer, and one key per customer and merchant. It is a bash script
with two subcommands:

    PROGRAM load  JDBC_URL REDIS_PORT DIRECTORY  loads the CSV files, and prints "... in SECONDS s"
    PROGRAM serve JDBC_URL REDIS_PORT HTTP_PORT  serves the two lookup endpoints, without authentication
"""

import contextlib
import csv
import re
import subprocess

from benchmarks.harness import is_responding
from tests.support.external import run_external_stores
from tests.support.installation import find_free_port, wait_until

STARTUP_TIMEOUT_SECONDS = 60
COLUMNS_BY_FILE_NAME = {
    "merchants.csv": ["businessName", "mccCode"],
    "customers.csv": ["name", "email", "walletBalance"],
    "offers.csv": ["merchantId", "rewardType", "rewardValue", "minSpend", "maxCap", "startDate", "endDate"],
}


def write_baseline_files(source_directory, output_directory):
    """Copy the generated files with only the columns that the baseline reads, which exclude the rows' own ids."""
    output_directory.mkdir()
    for file_name, columns in COLUMNS_BY_FILE_NAME.items():
        with (source_directory / file_name).open() as source, (output_directory / file_name).open("w") as output:
            writer = csv.DictWriter(output, columns, extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            writer.writerows(csv.DictReader(source))


class Baseline:
    def __init__(self, program, stores):
        self.program = program
        jdbc_url = f"jdbc:postgresql://127.0.0.1:{stores.postgres_port}/postgres?user=offerengine"
        self.store_arguments = [jdbc_url, str(stores.redis_port)]

    def load_files(self, directory):
        """Load the files in `directory`, and return the seconds that the program reports."""
        command = ["bash", self.program, "load", *self.store_arguments, directory]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return float(re.search(r"in ([\d.]+) s", output)[1])

    @contextlib.contextmanager
    def run_server(self):
        """Start the program's HTTP server, and yield its URL."""
        port = find_free_port()
        url = f"http://127.0.0.1:{port}"
        lookup_url = f"{url}/api/v1/evaluations/db/customers/1/merchants/1"
        command = ["bash", self.program, "serve", *self.store_arguments, str(port)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                wait_until(lambda: is_responding(lookup_url), STARTUP_TIMEOUT_SECONDS)
                yield url
            finally:
                server.terminate()


@contextlib.contextmanager
def open_baseline(program):
    """Yield a `Baseline` with running stores, or None if `program` is None."""
    if not program:
        yield None
        return
    with run_external_stores() as stores:
        yield Baseline(program, stores)
