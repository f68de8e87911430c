"""End-to-end tests of an installation that runs under `offerengine up`."""

import contextlib
import csv
import itertools
import socket
import threading
import time
from http.client import HTTPConnection

import pytest
import redis
import requests

from tests.support.data import SAMPLE_FILES
from tests.support.installation import (
    HttpClient,
    create_admin_session,
    get_live_offer_ids,
    suspend_process_tree,
    upload_and_wait,
    wait_for_redis,
    wait_until,
)


def get_comparable_headers(response):
    """Return the headers without the date and the durations."""
    return {name.lower(): value.split(";dur=")[0] for name, value in response.headers.items()} | {"date": ""}


def create_key_client(installation, scope):
    return HttpClient(installation.url, installation.run("createkey", scope, "--scopes", scope).stdout.strip())


def test_lookups_direct_keys_and_view_agree_after_loading_100000_customers(live_installation):
    api = live_installation.api
    files = api.post("mock-data/generate?customerCount=100000").json()["files"]

    run = api.wait_for_run(api.post("ingest/local-files", json=files))

    assert run["status"] == "SUCCEEDED"
    response = api.get_lookup("redis", 1, 5)
    assert response.content == api.get_lookup("db", 1, 5).content
    assert response.headers["X-Served-From"] == "redis"
    assert len(response.json()) == 15
    direct_key_value = live_installation.run("redis-cli", "GET", "customer_offers:1:1").stdout.strip()
    assert direct_key_value == api.get_lookup("db", 1, 1).text
    rows = live_installation.query(
        "SELECT offer_id, status FROM customer_offers WHERE customer_id = 1 AND merchant_id = 5 ORDER BY 1"
    )
    assert rows == [f"{offer['offerId']}|AVAILABLE" for offer in response.json()]
    assert "agrees" in live_installation.run("verify").stdout


@pytest.mark.parametrize(("store", "merchant_id"), [("redis", 1), ("db", 1), ("redis", 2)])
def test_fast_path_returns_same_response_as_django(live_installation, store, merchant_id):
    upload_and_wait(live_installation, **SAMPLE_FILES)
    wait_until(lambda: live_installation.api.get_lookup("redis", 1, 1).ok)

    fast_path_response = live_installation.api.get_lookup(store, 1, merchant_id)
    # The fast path passes ids of more than 18 digits to Django.
    django_response = live_installation.api.get_lookup(store, "1".zfill(19), merchant_id)

    assert fast_path_response.status_code == django_response.status_code
    assert fast_path_response.content == django_response.content
    assert get_comparable_headers(fast_path_response) == get_comparable_headers(django_response)


def test_fast_path_requires_read_scope_and_rejects_revoked_key_within_five_seconds(live_installation):
    read_client = create_key_client(live_installation, "read")
    purchase_client = create_key_client(live_installation, "purchase")

    for _ in range(2):  # The second request finds the key in the cache.
        assert read_client.get_lookup("db", 1, 1).status_code == 204
        assert purchase_client.get_lookup("db", 1, 1).status_code == 403
    assert HttpClient(live_installation.url).get_lookup("db", 1, 1).status_code == 401

    live_installation.query("UPDATE api_keys SET revoked = true WHERE name = 'read'")
    wait_until(lambda: read_client.get_lookup("db", 1, 1).status_code == 401, timeout_seconds=5)


def test_cache_is_rebuilt_after_redis_flush(live_installation):
    upload_and_wait(live_installation, **SAMPLE_FILES)
    redis_client = redis.Redis(unix_socket_path=str(live_installation.data_directory.store_sockets / "redis.sock"))
    expected_value = redis_client.get("customer_offers:1:1")

    redis_client.flushall()

    wait_until(
        lambda: (
            get_live_offer_ids(live_installation) == [1, 2]
            and redis_client.get("customer_offers:1:1") == expected_value
        )
    )
    wait_for_redis(live_installation)
    upload_and_wait(live_installation, offers="offerId,status\n1,PAUSED")
    assert get_live_offer_ids(live_installation) == [2]


def test_lookup_returns_current_offers_during_and_after_redis_stall(live_installation):
    upload_and_wait(live_installation, **SAMPLE_FILES)

    with suspend_process_tree(live_installation.find_process("redis")):
        assert live_installation.api.patch("offers/1", json={"status": "PAUSED"}).status_code == 200
        written_at = time.monotonic()
        while time.monotonic() < written_at + 3:
            assert get_live_offer_ids(live_installation) == [2]

    def is_serving_from_redis():
        assert get_live_offer_ids(live_installation) == [2]
        return live_installation.api.get_lookup("redis", 1, 1).headers["X-Served-From"] == "redis"

    wait_until(is_serving_from_redis)
    assert get_live_offer_ids(live_installation) == [2]
    live_installation.run("verify")


def test_lookups_never_return_partially_applied_load(live_installation):
    merchant_ids = range(1, 12_001)
    observed_values = []
    stop_event = threading.Event()

    def build_offers_csv(reward_value):
        rows = "".join(f"{merchant_id},{merchant_id},FLAT,{reward_value},2020-01-01\n" for merchant_id in merchant_ids)
        return f"offerId,merchantId,rewardType,rewardValue,startDate\n{rows}"

    def read_reward_values():
        client = HttpClient(live_installation.url, live_installation.key)
        while not stop_event.is_set():
            for store, merchant_id in [("redis", 1), ("db", 6000), ("redis", 12_000)]:
                observed_values.append(client.get_lookup(store, 1, merchant_id).json()[0]["rewardValue"])

    merchant_rows = "".join(f"{merchant_id},M,5814\n" for merchant_id in merchant_ids)
    upload_and_wait(
        live_installation,
        merchants=f"merchantId,businessName,mccCode\n{merchant_rows}",
        customers="customerId\n1",
        offers=build_offers_csv(1),
    )
    reader = threading.Thread(target=read_reward_values)
    reader.start()
    try:
        for reward_value in (2, 3):
            upload_and_wait(live_installation, offers=build_offers_csv(reward_value))
        wait_until(lambda: observed_values[-1] == 3)
    finally:
        stop_event.set()
        reader.join()

    assert observed_values == sorted(observed_values)
    assert set(observed_values) == {1, 2, 3}


def test_load_is_retried_without_duplicates_after_worker_is_killed(live_installation):
    api = live_installation.api
    files = api.post("mock-data/generate?customerCount=60000&merchantCount=5").json()["files"]
    accepted = api.post("ingest/local-files", json=files)
    worker = live_installation.find_process("worker")
    wait_until(lambda: api.get(accepted.json()["statusUrl"]).json()["steps"][3]["status"] == "RUNNING")

    for process in [*worker.children(), worker]:
        process.kill()
    run = api.wait_for_run(accepted, timeout_seconds=60)

    assert run["status"] == "SUCCEEDED"
    assert run["attempt"] == 2
    assert live_installation.query("SELECT count(*) FROM customers") == ["60000"]


def test_post_accepts_chunked_json_body(live_installation):
    chunks = iter([b'{"name":', b'"Ann"}'])

    response = live_installation.api.post("customers", data=chunks, headers={"Content-Type": "application/json"})

    assert response.json()["name"] == "Ann"


def test_upload_accepts_chunked_body_larger_than_buffer(live_installation):
    files = {"customers": ("c.csv", "name,email\n" + "A,a@example.com\n" * 200_000)}
    request = requests.Request("POST", live_installation.url, files=files).prepare()

    accepted = live_installation.api.post(
        "ingest/uploads", data=iter([request.body]), headers={"Content-Type": request.headers["Content-Type"]}
    )

    assert live_installation.api.wait_for_run(accepted)["report"]["files"]["customers"]["rows"] == 200_000


def test_truncated_upload_creates_no_run(live_installation):
    files = {file_type: (file_type, text * 5000) for file_type, text in SAMPLE_FILES.items()}
    request = requests.Request("POST", live_installation.url, files=files).prepare()
    headers = {"Host": "localhost", "Authorization": f"Bearer {live_installation.key}", **request.headers}
    header_lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())

    with (
        socket.create_connection(("127.0.0.1", live_installation.port)) as connection,
        contextlib.suppress(ConnectionError),
    ):
        connection.sendall(
            f"POST /api/v1/ingest/uploads HTTP/1.1\r\n{header_lines}\r\n".encode() + request.body[:-5000]
        )
        connection.shutdown(socket.SHUT_WR)
        connection.recv(1)
    time.sleep(0.3)

    assert live_installation.query("SELECT count(*) FROM runs") == ["0"]


def test_load_and_export_commands_round_trip_utf8_in_c_locale(live_installation, tmp_path):
    merchants_csv = "businessName,mccCode\nCafé,5814\n"
    (tmp_path / "m.csv").write_text(merchants_csv)

    preview = live_installation.run("load", "--merchants", tmp_path / "m.csv", "--dry-run")
    load = live_installation.run("load", "--merchants", "/dev/stdin", input=merchants_csv)
    export = live_installation.run("export", "merchants", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")

    assert "1 new" in preview.stdout
    assert "1 new" in load.stdout
    assert export.stdout.endswith("1,,Café,5814\n")


@pytest.mark.parametrize(
    ("arguments", "environment", "expected_message"),
    [
        (["load"], {}, "at least one file"),
        (["load", "--offers", "{directory}/none.csv"], {}, "There is no file"),
        (["load", "--offers", "{directory}/m.csv"], {}, "m.csv, line 1, rewardType"),
        (["reset"], {}, "Nothing was deleted"),
        (["up"], {}, "already running"),
        (["verify"], {"OFFERENGINE_DIRECT_KEYS": "lots"}, "number of megabytes"),
        (["verify"], {"OFFERENGINE_TIME_ZONE": "Mars/Base"}, "OFFERENGINE_TIME_ZONE"),
    ],
)
def test_command_exits_with_message_and_no_traceback(
    shared_installation, tmp_path, arguments, environment, expected_message
):
    (tmp_path / "m.csv").write_text("businessName,mccCode\nCafé,5814\n")
    arguments = [argument.format(directory=tmp_path) for argument in arguments]

    result = shared_installation.run(*arguments, check=False, input="", **environment)

    assert result.returncode == 1
    assert expected_message in result.stderr
    assert "Traceback" not in result.stderr


def test_batch_lookup_returns_offers_assigned_by_cafe_rewards_files(live_installation, third_party_data_directory):
    file_types = ("merchants", "customers", "offers", "assignments")
    files = {name: (third_party_data_directory / f"cafe-rewards/{name}.csv").read_text() for name in file_types}
    report = upload_and_wait(live_installation, **files)["report"]
    new_row_counts = {file_type: counts["new"] for file_type, counts in report["files"].items()}
    assert new_row_counts == {"merchants": 1, "customers": 8500, "offers": 8, "assignments": 30_680}
    assert get_live_offer_ids(live_installation, customer=4) == []

    # Every assignment ended in 2018, so shift the dates to make `reference_time` the present.
    reference_time = "2018-08-09T12:00:00Z"
    [offset] = live_installation.query(f"SELECT now() - '{reference_time}'")
    live_installation.query(
        f"UPDATE assignments SET start_date = start_date + '{offset}', end_date = end_date + '{offset}'"
    )
    expected_offer_ids = {int(row["customerId"]): set() for row in csv.DictReader(files["customers"].splitlines())}
    for row in csv.DictReader(files["assignments"].splitlines()):
        if row["startDate"] <= reference_time < row["endDate"]:
            expected_offer_ids[int(row["customerId"])].add(int(row["offerId"]))
    assert sum(map(len, expected_offer_ids.values())) > 5000
    wait_until(lambda: live_installation.run("verify", check=False).returncode == 0)

    for customer_ids in itertools.batched(expected_offer_ids, 1000, strict=False):
        pairs = [[customer_id, 1] for customer_id in customer_ids]
        response = live_installation.api.post("evaluations/batch", json={"pairs": pairs})
        offer_ids = [{offer["offerId"] for offer in offers} for offers in response.json()["results"]]
        assert response.headers["X-Served-From"] == "redis"
        assert offer_ids == [expected_offer_ids[customer_id] for customer_id in customer_ids]


def test_get_accepts_non_ascii_query_string_and_cookie(live_installation):
    upload_and_wait(live_installation, merchants="businessName,mccCode\nCafé,5814\nCafe,5814")
    header_lines = (
        f"Host: localhost\r\nAuthorization: Bearer {live_installation.key}\r\nCookie: other=é\r\nConnection: close"
    )

    with socket.create_connection(("127.0.0.1", live_installation.port)) as connection:
        connection.sendall(f"GET /api/v1/merchants?search=café HTTP/1.1\r\n{header_lines}\r\n\r\n".encode())
        response = connection.makefile(encoding="utf-8").read()

    assert response.startswith("HTTP/1.1 200")
    assert "Café" in response
    assert "Cafe" not in response


def test_export_aborts_response_after_database_error(live_installation):
    live_installation.query(
        "INSERT INTO merchants (business_name, mcc_code) SELECT repeat('M', 250), '5814' FROM generate_series(1, 150000)"
    )
    client = create_admin_session(live_installation)

    with client.get(f"{live_installation.url}/admin/export/merchants.csv", stream=True) as response:
        live_installation.query(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'FETCH%' AND xact_start IS NOT NULL"
        )
        with pytest.raises(requests.exceptions.ChunkedEncodingError):
            response.content  # noqa: B018


def test_upload_returns_413_for_content_length_above_maximum_before_body_is_sent(shared_installation):
    connection = HTTPConnection("127.0.0.1", shared_installation.port, timeout=10)

    connection.request("POST", "/api/v1/ingest/uploads", headers={"Content-Length": str(3 * 2**30)})

    assert connection.getresponse().status == 413
