"""Open each released version's data with the working tree, and compare its responses with those of the release."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pytest

from tests.support.installation import Installation
from tests.system.upgrade.intended_changes import INTENDED_CHANGES, INTENDED_CHANGES_AFTER_RESTORE
from tests.system.upgrade.replay import ENVIRONMENT, Replayer, wait_for_run

FIXTURES_DIRECTORY = Path(__file__).parent / "fixtures"
FIXTURE_NAMES = sorted(path.name for path in FIXTURES_DIRECTORY.glob("format_*"))


@dataclass(frozen=True)
class Upgrade:
    installation: Installation
    differences: dict[str, list[str]]  # By section of expected.json.


def find_differences(expected, actual, path):
    """Yield a description of each value of `expected` that `actual` lacks. Objects in `actual` may have more fields."""
    if expected == {} and actual is not None:
        return
    if isinstance(expected, dict) and isinstance(actual, dict):
        for name, value in expected.items():
            if name in actual:
                yield from find_differences(value, actual[name], f"{path}.{name}")
            else:
                yield f"{path}.{name}: missing"
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, value in enumerate(expected):
            yield from find_differences(value, actual[index], f"{path}[{index}]")
    elif expected != actual:
        yield f"{path}: expected {expected!r:.300}, got {actual!r:.300}"


def replay_exchanges(replayer, exchanges):
    """Send the recorded requests, and yield a description of each difference from the recorded responses."""
    for exchange in exchanges:
        request = exchange["request"]
        label = f"{request['line']} as {request['principal']} with {request.get('json')}: response"
        response = replayer.send_request(request)
        yield from find_differences(exchange["response"], response, label)
        for text in request.get("texts", []):
            if text not in (response["body"] or ""):
                yield f"{label} lacks {text!r}"


def create_data_directory(installation, backup_path):
    """Leave a stopped data directory at the release's schema, for `up` to migrate."""
    installation.run("showmigrations")  # Starts the stores without migrating.
    assert installation.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []
    [binary_directory] = installation.query("SELECT setting FROM pg_config WHERE name = 'BINDIR'")
    with installation.connect() as connection:
        dsn = connection.info.dsn
    subprocess.run([Path(binary_directory, "pg_restore"), "--exit-on-error", "--dbname", dsn, backup_path], check=True)
    installation.run("down")


def restore_backup(installation, backup_path):
    installation.run("restore", backup_path)


@pytest.fixture(
    scope="module",
    params=list(product(FIXTURE_NAMES, [create_data_directory, restore_backup])),
    ids=lambda parameter: f"{parameter[0]}-{parameter[1].__name__}",
)
def upgrade(request):
    """Upgrade a fixture and replay all its requests. They include writes, so their order cannot be left to the tests."""
    fixture_name, install_fixture = request.param
    fixture_directory = FIXTURES_DIRECTORY / fixture_name
    expected = json.loads((fixture_directory / "expected.json").read_text(encoding="utf-8"))
    for apply_change in INTENDED_CHANGES.get(fixture_name, []):
        apply_change(expected["sections"])
    if install_fixture is restore_backup:
        for apply_change in INTENDED_CHANGES_AFTER_RESTORE.get(fixture_name, []):
            apply_change(expected["sections"])
    with Installation(**ENVIRONMENT) as installation:
        install_fixture(installation, fixture_directory / "backup")
        shutil.copytree(fixture_directory / "uploads", installation.data_directory.root / "uploads", dirs_exist_ok=True)
        installation.key = expected["api_keys"]["full-key"]
        installation.start()
        replayer = Replayer(installation.url, expected["api_keys"])
        for run_id in expected["queued_run_ids"]:
            wait_for_run(replayer.get_client("full-key"), run_id)
        differences = {
            section: list(replay_exchanges(replayer, exchanges)) for section, exchanges in expected["sections"].items()
        }
        yield Upgrade(installation, differences)


@pytest.mark.parametrize(
    "section",
    [
        "queued_runs",
        "finished_runs",
        "exports",
        "records",
        "lookups",
        "catalog",
        "pages",
        "permissions",
        "retries",
        "new_transactions",
        "new_loads",
        "rematching",
        "final_state",
    ],
)
def test_upgraded_installation_returns_responses_of_release(upgrade, section):
    differences = upgrade.differences[section]

    assert not differences, "\n".join(differences)


def test_upgrade_applies_every_migration(upgrade):
    result = upgrade.installation.run("migrate", "--check", check=False)

    assert result.returncode == 0, result.stdout + result.stderr


def test_get_transaction_returns_released_credit_applied_to_new_purchase(upgrade):
    """The release left CREDIT unmatched. NEW-STACKED is the first purchase in its window to arrive after the upgrade."""
    credit = upgrade.installation.api.get("transactions/CREDIT").json()
    purchase = upgrade.installation.api.get("transactions/NEW-STACKED").json()

    assert credit["status"] == "APPLIED"
    assert purchase["refunded"] == 15


def test_verify_passes_after_upgrade(upgrade):
    result = upgrade.installation.run("verify", check=False)

    assert result.returncode == 0, result.stdout + result.stderr
