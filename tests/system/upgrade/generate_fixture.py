"""Generate an upgrade fixture with a released version. Add one for each release, and keep the earlier ones.

    python -m tests.system.upgrade.generate_fixture tests/system/upgrade/fixtures/format_2 RELEASE/.venv/bin/python

A fixture has the release's `backup` file, its `uploads/`, and `expected.json`: requests that were sent to the release
after the backup, with its responses.
"""

import argparse
import json
import re
import shutil
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

from tests.support.installation import HttpClient, Installation
from tests.system.upgrade import dataset
from tests.system.upgrade.replay import ENVIRONMENT, PASSWORD, Replayer, find_run_id, log_in_user, wait_for_run

GROUPS = ["Viewer", "Analyst", "Administrator"]
KEY_SCOPES = {
    "full-key": "read,purchase,manage",
    "read-key": "read",
    "purchase-key": "purchase",
    "manage-key": "manage",
    "revoked-key": "read,purchase,manage",
}
EXPORT_FILE_TYPES = [*dataset.FILES, "rewards"]
BACKTEST_PERIOD = {"from": "2021-02-01T00:00:00Z", "until": "2021-03-05T00:00:00Z"}
# Sentences can be reworded, progress steps and preview digests are internal, and a replayed load gets a new run id.
UNSTABLE_FIELDS = {"message", "notes", "warnings", "steps", "digest", "trackingId"}


def require_success(response):
    assert response.ok, f"{response.url} returned {response.status_code}: {response.text[:1000]}"
    return response


def submit_form(client, url, form):
    """Post an admin form, and return the URL that it redirects to."""
    response = client.post(url, data=form, allow_redirects=False)
    assert response.status_code == 302, f"{url} returned {response.status_code} for {form}."
    return response.headers["Location"]


def upload_files(client, files, **options):
    """Start a load of `files`, and return its run id."""
    uploads = {file_type: (f"{file_type}.csv", content) for file_type, content in files.items()}
    return require_success(client.post("ingest/uploads", files=uploads, data=options)).json()["trackingId"]


def start_backtest(client, offer_id):
    return require_success(client.post(f"offers/{offer_id}/backtests", json=BACKTEST_PERIOD)).json()["trackingId"]


def require_run_status(client, run_id, expected_status="SUCCEEDED"):
    run = wait_for_run(client, run_id)
    assert run["status"] == expected_status, run
    return run_id


def create_principals(installation):
    """Create users and API keys, and return the keys by name."""
    installation.run(
        "createsuperuser", "--noinput", "--username=superuser", "--email=", DJANGO_SUPERUSER_PASSWORD=PASSWORD
    )
    admin = log_in_user(installation.url, "superuser")
    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    add_user_url = f"{installation.url}/admin/auth/user/add/"
    # A custom group is not granted permissions by `migrate`, so it shows whether the stored grants survive.
    permission_ids = installation.query(
        "SELECT id FROM auth_permission WHERE codename IN ('view_offer', 'view_run', 'run_backtests', 'view_change')"
    )
    submit_form(admin, f"{installation.url}/admin/auth/group/add/", {"name": "Custom", "permissions": permission_ids})
    for group in [*GROUPS, "Custom"]:
        group_ids = installation.query(f"SELECT id FROM auth_group WHERE name = '{group}'")
        submit_form(admin, add_user_url, {"username": group.lower(), "groups": group_ids} | passwords)
    api_keys = {
        name: installation.run("createkey", name, "--scopes", scopes).stdout.strip()
        for name, scopes in KEY_SCOPES.items()
    }
    key_ids = installation.query("SELECT id FROM api_keys WHERE name IN ('revoked-key', 'first key')")
    submit_form(admin, f"{installation.url}/admin/access/apikey/", {"action": "revoke", "_selected_action": key_ids})
    return api_keys


def create_business_data(client):
    require_run_status(client, upload_files(client, dataset.FILES))
    for path, body in dataset.STORED_TRANSACTIONS:
        require_success(client.post(path, json=body))
    require_success(client.patch("offers/1", json={"rewardValue": 2}))
    require_success(client.patch("offers/8", json={"status": "PAUSED"}))
    require_success(client.patch("customers/2", json={"name": "Bo Renamed"}))
    require_success(client.post("merchants", json={"merchantId": 9, "businessName": "Closed Shop", "mccCode": "5999"}))
    require_success(client.delete("merchants/9"))
    require_success(client.post("catalogs/import", json=dataset.CATALOG))


def create_finished_runs(installation, client):
    """Create a run of every kind and a saved mapping, and return the id of an unconfirmed preview."""
    admin = log_in_user(installation.url, "superuser")
    admin_url = f"{installation.url}/admin"
    require_run_status(client, upload_files(client, {"offers": dataset.INVALID_OFFERS}), "FAILED")
    mapped_files = {"offers": dataset.MAPPED_HEADER + "FIVE,fixed_amount,-5.00,2020-01-01\n"}
    unmapped_run_id = require_run_status(client, upload_files(client, mapped_files, dryRun=True), "FAILED")
    mapped_url = submit_form(admin, f"{admin_url}/load/{unmapped_run_id}/map/offers/", dataset.MAPPING_FORM)
    require_run_status(client, find_run_id(mapped_url))
    require_run_status(client, upload_files(client, mapped_files, mapping="Shop"))
    require_run_status(client, start_backtest(client, 4))
    installation.run("catalog", "build", "CLUB", "--from", "2020-01-01", "--until", "2199-01-01")
    installation.run("generatecatalog", "--products=3", "--promotions=1", "--slices=1", "--dimensions=0", "--import")
    comparison_url = submit_form(admin, f"{admin_url}/compare/latency/", {"lookups": 10, "concurrency": 1})
    require_run_status(client, find_run_id(comparison_url))
    require_success(client.post("mock-data/generate?customerCount=2&merchantCount=1&offersPerMerchant=1"))
    return require_run_status(client, upload_files(client, {"merchants": dataset.PREVIEWED_MERCHANTS}, dryRun=True))


def build_request(line, principal="full-key", **fields):
    return {"principal": principal, "line": line} | fields


def build_page_request(path, *expected_texts):
    return build_request(f"GET /admin/{path}", "superuser", texts=list(expected_texts))


def build_access_requests():
    """Return requests that change nothing: a permitted write has an invalid body, and returns 400 instead of 403."""
    api_requests = [
        ("GET offers/1", None),
        ("GET rewards", None),
        ("GET evaluations/redis/customers/1/merchants/1", None),
        ("GET catalogs/export", None),
        ("POST transactions", {}),
        ("POST merchants", {}),
        ("POST offers/1/backtests", {"from": "invalid"}),
        ("POST catalogs/import", {"unknown": 1}),
    ]
    pages = ["offers/offer/", "offers/customer/", "offers/merchant/add/", "rewards/transaction/", "history/change/"]
    pages += ["runs/run/", "loader/savedmapping/", "catalog/product/", "load/", "generate/", "start-empty/"]
    pages += ["auth/user/", "access/apikey/"]
    usernames = [group.lower() for group in [*GROUPS, "Custom"]]
    return [
        *(build_request(line, name, json=body) for name in [*KEY_SCOPES, *usernames] for line, body in api_requests),
        *(build_request(f"GET /admin/{path}", name) for name in usernames for path in pages),
    ]


def build_sections(finished_run_ids, queued_run_ids, preview_run_id):
    """Return the requests by section, in the order in which they must be sent."""
    pairs = list(product([1, 2, 3, 4], [1, 2, 3, 4, 7, 8]))
    resources = ["merchants", "aliases", "customers", "audiences", "offers", "assignments", "transactions", "rewards"]
    exports = [build_request(f"GET /admin/export/{file_type}.csv", "superuser") for file_type in EXPORT_FILE_TYPES]
    customer_offers = [build_request(f"GET customers/{customer_id}/offers") for customer_id in (1, 2, 3, 4)]
    mapped_files = {"offers": dataset.MAPPED_HEADER + "SIX,fixed_amount,-6.00,2020-01-01\n"}
    return {
        "queued_runs": [build_request(f"GET runs/{run_id}") for run_id in queued_run_ids],
        "finished_runs": [build_request(f"GET runs/{run_id}") for run_id in finished_run_ids],
        "exports": exports,
        "records": [build_request(f"GET {resource}") for resource in resources],
        "lookups": [
            *(
                build_request(f"GET evaluations/{store}/customers/{customer_id}/merchants/{merchant_id}")
                for store, (customer_id, merchant_id) in product(["db", "redis"], pairs)
            ),
            *(
                build_request(f"GET customers/1/merchants/{merchant_id}/explain?amount=120&at=2021-05-01T00:00:00Z")
                for merchant_id in (1, 2, 3, 4, 7, 8)
            ),
            *customer_offers,
        ],
        "catalog": [
            build_request("GET catalogs/export"),
            *(
                build_request(f"GET catalogs/CLUB/offers{path}?referencedatetime={date}{store}")
                for path, date, store in product(["", "/JOIN"], ["2021-01-01", "2195-01-01"], ["", "&store=db"])
            ),
        ],
        "pages": [
            *(build_page_request(f"runs/run/{run_id}/change/") for run_id in finished_run_ids + queued_run_ids),
            build_page_request(f"runs/run/{preview_run_id}/change/", "Previewed Florist"),
            build_page_request("offers/offer/1/history/", "10.00", "2.00", "full-key"),
            build_page_request("offers/offer/8/history/", "full-key"),
            build_page_request("offers/customer/2/history/", "Bo Renamed"),
            build_page_request("history/change/", "Closed Shop", "Bo Renamed", "superuser"),
            build_page_request("offers/offer/4/change/", "Cumulative flat"),
            build_page_request("offers/customer/1/change/", "Ann"),
            build_page_request("loader/savedmapping/", "Shop"),
            build_page_request("unmatched/", "CAFE NORD 0099", "Twin"),
            build_page_request(""),
        ],
        "permissions": build_access_requests(),
        "retries": [build_request(f"POST {path}", json=body) for path, body in dataset.STORED_TRANSACTIONS],
        "new_transactions": [build_request(f"POST {path}", json=body) for path, body in dataset.NEW_TRANSACTIONS],
        "new_loads": [
            build_request(f"POST /admin/load/{preview_run_id}/confirm/", "superuser"),
            build_request("POST ingest/uploads", files=mapped_files, form={"mapping": "Shop"}),
            build_request("POST ingest/uploads", files={"transactions": dataset.FILES["transactions"]}),
        ],
        "rematching": [
            build_request("POST aliases", json={"merchantId": 1, "alias": "CAFE NORD 0099"}),
            build_request("POST /admin/unmatched/", "superuser"),
            build_request("GET transactions/UNKNOWN-MERCHANT"),
        ],
        "final_state": [*exports, *customer_offers, build_request("GET offers")],
    }


def is_timestamp_after(value, cutoff):
    """Return whether `value` is a timestamp between `cutoff` and now, which a replay cannot reproduce."""
    if not (isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:", value)):
        return False
    return cutoff <= datetime.fromisoformat(value).astimezone(UTC) <= datetime.now(UTC)


def remove_unstable_fields(value, backup_time):
    if isinstance(value, list):
        return [remove_unstable_fields(item, backup_time) for item in value]
    if not isinstance(value, dict):
        return value
    if "code" in value and isinstance(value.get("details"), dict):
        value = value | {"details": {field: {} for field in value["details"]}}
    if isinstance(value.get("terms"), str):  # A sentence in a backtest report; the ledger's `terms` is an object.
        value = {name: item for name, item in value.items() if name != "terms"}
    return {
        name: remove_unstable_fields(item, backup_time)
        for name, item in value.items()
        if name not in UNSTABLE_FIELDS and not is_timestamp_after(item, backup_time)
    }


def record_exchange(replayer, section, request, backup_time):
    response = replayer.send_request(request)
    assert response["status"] < 500, (request, response)
    if section == "pages":
        assert response["status"] == 200, request
        assert all(text in response["body"] for text in request["texts"]), (request, response)
    if section in ("pages", "permissions"):
        del response["body"]
    return {"request": request, "response": remove_unstable_fields(response, backup_time)}


def generate_fixture(installation, output_directory):
    installation.start()
    api_keys = create_principals(installation)
    client = HttpClient(installation.url, api_keys["full-key"])
    create_business_data(client)
    preview_run_id = create_finished_runs(installation, client)
    finished_run_ids = installation.query("SELECT id FROM runs WHERE finished_at IS NOT NULL ORDER BY created_at")
    with installation.stop_service_temporarily("worker"):
        queued_run_ids = [upload_files(client, dataset.QUEUED_FILES), start_backtest(client, 1)]
        installation.run("backup", output_directory / "backup")
        shutil.copytree(installation.data_directory.root / "uploads", output_directory / "uploads")
        backup_time = datetime.now(UTC)
    for run_id in queued_run_ids:
        require_run_status(client, run_id)

    replayer = Replayer(installation.url, api_keys)
    sections = {
        section: [record_exchange(replayer, section, request, backup_time) for request in requests]
        for section, requests in build_sections(finished_run_ids, queued_run_ids, preview_run_id).items()
    }
    expected = {"api_keys": api_keys, "queued_run_ids": queued_run_ids, "sections": sections}
    # One line for each exchange keeps the file short and searchable.
    content = json.dumps(expected, ensure_ascii=False).replace('{"request":', '\n{"request":')
    (output_directory / "expected.json").write_text(content + "\n", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description="Generate an upgrade fixture with a released version.")
    parser.add_argument("output_directory", type=Path, help="must not exist")
    parser.add_argument("python", type=Path, help="the interpreter of an environment with the release installed")
    arguments = parser.parse_args()
    output_directory = arguments.output_directory.resolve()
    output_directory.mkdir(parents=True)
    # -P keeps the working tree off sys.path.
    command = [str(arguments.python.absolute()), "-P", "-m", "offerengine"]
    with Installation(command=command, **ENVIRONMENT) as installation:
        generate_fixture(installation, output_directory)


if __name__ == "__main__":
    main()
