"""Run benchmarks, each on its own temporary installations. They need wrk and an idle machine."""

import argparse
import functools
import os
import platform
import shutil
import sys
import tempfile
from pathlib import Path

import django


def get_benchmarks():
    """Return the benchmark functions by name. Their modules can be imported only after `django.setup()`."""
    from benchmarks import catalog, contention, features, offers, operations, pages, rewards

    return {
        "features": features.measure_features,
        **{
            name: functools.partial(features.measure_skewed_workload, workload=workload)
            for name, workload in features.SKEWED_WORKLOADS.items()
        },
        "loading": offers.measure_loading,
        "lookups": offers.measure_lookups,
        "lookups-15": functools.partial(offers.measure_lookups, offers_per_merchant=15),
        "lookups-rewards": rewards.measure_lookups_with_rewards,
        "purchases": rewards.measure_purchases,
        "contention": contention.measure_contention,
        "small-previews": contention.measure_small_previews,
        "pages": pages.measure_pages,
        "outage": operations.measure_outage,
        "sizes": operations.measure_sizes,
        "catalog-builds": catalog.measure_builds,
        "catalog-reads": catalog.measure_reads,
        "catalog-dimensions": catalog.measure_many_dimensions,
        "catalog-large": catalog.measure_large_build,
    }


def main():
    from benchmarks import checkouts

    benchmarks = get_benchmarks()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(benchmarks)}")
    reference = parser.add_mutually_exclusive_group()
    reference.add_argument("--baseline", metavar="PROGRAM", help="another implementation; see benchmarks/baseline.py")
    reference.add_argument(
        "--against",
        type=Path,
        metavar="CHECKOUT",
        help=f"compare with another checkout that has its own .venv; supports {', '.join(checkouts.COMPARISONS)}",
    )
    parser.add_argument(
        "--smoke",
        action="store_true",
        help="use minimal data to test the setup; for --against, contention and small-previews",
    )
    options = parser.parse_args()

    valid_names = checkouts.COMPARISONS if options.against else benchmarks
    names = options.names or list(valid_names)
    for name in names:
        if name not in valid_names:
            parser.error(f"NAME is {name!r}; it must be one of {', '.join(valid_names)}")
    if options.against and not (python_path := checkouts.get_python_path(options.against)).exists():
        parser.error(f"--against: {python_path} does not exist")
    if not shutil.which("wrk"):
        sys.exit("The benchmarks need wrk on the PATH.")

    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    if options.against:
        scale = checkouts.SMOKE_SCALE if options.smoke else checkouts.FULL_SCALE
        checkouts.compare_checkouts(names, options.against.resolve(), scale)
    else:
        for name in names:
            benchmarks[name](options)


with tempfile.TemporaryDirectory() as data_directory:
    os.environ |= {"DJANGO_SETTINGS_MODULE": "offerengine.settings", "OFFERENGINE_HOME": data_directory}
    django.setup()
    main()
