"""Requests that wait for a lock, against one web process."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from apps.base.locks import LockId
from tests.support.data import SAMPLE_FILES
from tests.support.installation import (
    HttpClient,
    create_admin_session,
    find_free_port,
    is_responding,
    upload_and_wait,
    wait_until,
)

WAITING_REQUEST_COUNT = 16
PURCHASE = {"transactionId": "first", "customerId": 1, "merchantId": 1, "amount": 100}


@pytest.fixture(scope="module")
def server_url(shared_installation):
    port = find_free_port()
    url = f"http://127.0.0.1:{port}"
    with shared_installation.spawn("serve", "--port", port, "--processes", 1) as server:
        try:
            wait_until(lambda: is_responding(f"{url}/healthz"))
            yield url
        finally:
            server.terminate()


@pytest.fixture
def client(live_installation, server_url):
    upload_and_wait(live_installation, **SAMPLE_FILES)
    client = HttpClient(server_url, live_installation.key)
    assert client.post("transactions", json=PURCHASE).status_code == 201
    return client


@contextlib.contextmanager
def block_requests(installation, url, lock_id, send_request):
    """Hold `lock_id` while `send_request(client, index)` is called 16 times. Assert that every call succeeds later."""
    waiters_query = f"SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND objid = {lock_id:d} AND NOT granted"
    with ThreadPoolExecutor(WAITING_REQUEST_COUNT) as pool, installation.connect() as connection:
        connection.execute(f"SELECT pg_advisory_lock({lock_id:d})")
        futures = [
            pool.submit(send_request, HttpClient(url, installation.key), index)
            for index in range(WAITING_REQUEST_COUNT)
        ]
        wait_until(lambda: installation.query(waiters_query))
        yield
    assert all(future.result().ok for future in futures)


def assert_reads_succeed(installation, client):
    assert client.get(f"{client.url}/healthz").status_code == 200
    assert client.get("customers/1").status_code == 200
    assert client.post("evaluations/batch", json={"pairs": [[1, 1]]}).status_code == 200
    admin_session = create_admin_session(SimpleNamespace(url=client.url, password=installation.password))
    assert admin_session.get(f"{client.url}/admin/offers/offer/", allow_redirects=False).status_code == 200


def post_refund(client, index):
    return client.post("transactions/first/refunds", json={"refundId": f"R{index}", "amount": 1})


def test_reads_and_payments_return_2xx_while_writes_wait(live_installation, client):
    def patch_offer(client, index):
        return client.patch("offers/1", json={"title": f"Title {index}"})

    with block_requests(live_installation, client.url, LockId.WRITE, patch_offer):
        assert_reads_succeed(live_installation, client)
        assert post_refund(client, 0).status_code == 201
        assert client.post("transactions/batch", json=[PURCHASE | {"transactionId": "second"}]).status_code == 201


def test_reads_return_200_while_refunds_wait(live_installation, client):
    with block_requests(live_installation, client.url, LockId.PAYMENT, post_refund):
        assert_reads_succeed(live_installation, client)
