"""Timing, load generation, memory sampling and output for the benchmarks."""

import contextlib
import math
import os
import re
import statistics
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import requests

DURATION_SECONDS = 5
CONNECTION_COUNT = 64
ROUND_COUNT = 3
RUN_TIMEOUT_SECONDS = 900
MEMORY_SAMPLE_INTERVAL_SECONDS = 0.2
BYTES_PER_MEGABYTE = 2**20
WRK_SCRIPT_PATH = Path(__file__).with_name("requests.lua")


def format_number(value):
    return f"{value:,.{2 if value < 100 else 0}f}"


def print_metric(label, value, unit=""):
    print(f"  {label:<66}{format_number(value):>12} {unit}", flush=True)


def print_target(label, value, *, min_value=0, max_value=math.inf):
    """Print `value`, and whether it meets its target, which is either `min_value` or `max_value`."""
    target = f"at least {min_value:g}" if min_value else f"at most {max_value:g}"
    status = "met" if min_value <= value <= max_value else "NOT MET"
    print_metric(label, value, f"({target}: {status})")


def measure_seconds(function, *arguments):
    started_at = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started_at


def measure_median_rates(measurements):
    """Return the median result of each function in `measurements`, by name, after one warm-up round.

    The functions are interleaved, so that a temporary slowdown of the machine affects all of them.
    """
    rounds = [{name: measure() for name, measure in measurements.items()} for _ in range(ROUND_COUNT + 1)]
    return {name: statistics.median(rates[name] for rates in rounds[1:]) for name in measurements}


def is_responding(url):
    with contextlib.suppress(requests.ConnectionError):
        return requests.get(url, timeout=10).ok
    return False


def get_process_tree(root_process):
    return [root_process, *root_process.children(recursive=True)]


def get_cpu_seconds(root_process):
    """Return the CPU time that `root_process` and its descendants have used."""
    cpu_times = [process.cpu_times() for process in get_process_tree(root_process)]
    return sum(times.user + times.system for times in cpu_times)


def get_child_cpu_seconds():
    """Return the CPU time of this process's terminated children."""
    times = os.times()
    return times.children_user + times.children_system


def run_wrk(url, request_lines, api_key="none", connection_count=CONNECTION_COUNT, duration_seconds=DURATION_SECONDS):
    """Replay `request_lines` ("METHOD path body") in a loop, and return the requests per second.

    Any error response fails the benchmark, because errors are faster than successes and would inflate the rate.
    """
    with tempfile.NamedTemporaryFile("w") as requests_file:
        requests_file.writelines(f"{line}\n" for line in request_lines)
        requests_file.flush()
        options = ["-t1", f"-c{connection_count}", f"-d{duration_seconds}s", "--timeout", "10s", "-s", WRK_SCRIPT_PATH]
        command = ["wrk", *options, url, "--", requests_file.name, api_key]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert not re.search("Non-2xx|Socket errors", output), output
    return float(re.search(r"Requests/sec:\s+([\d.]+)", output)[1])


@dataclass
class PeakMemory:
    megabytes: float = 0


@contextlib.contextmanager
def track_peak_memory(*root_processes):
    """Yield the largest resident size of any one process under `root_processes`, except the stores and this process."""
    peak = PeakMemory()
    stop_event = threading.Event()

    def sample_memory():
        while True:
            for root_process in root_processes:
                with contextlib.suppress(psutil.Error):
                    for process in get_process_tree(root_process):
                        if process.pid != os.getpid() and process.name() not in ("postgres", "redis-server"):
                            peak.megabytes = max(peak.megabytes, process.memory_info().rss / BYTES_PER_MEGABYTE)
            if stop_event.wait(MEMORY_SAMPLE_INTERVAL_SECONDS):
                return

    thread = threading.Thread(target=sample_memory)
    thread.start()
    try:
        yield peak
    finally:
        stop_event.set()
        thread.join()
