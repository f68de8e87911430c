import pytest

from apps.base.exceptions import ApplicationError
from apps.offers.cache_entries import CUSTOMER_ENTRY, MERCHANT_ENTRY
from tests.support.cache import run_verify_command


@pytest.mark.parametrize(
    "corrupting_command",
    [
        ("SET", *MERCHANT_ENTRY.build_keys([1]), "[]"),
        ("DEL", *CUSTOMER_ENTRY.build_keys([2])),
        ("SET", *CUSTOMER_ENTRY.build_keys([77]), "[[],{}]"),
        ("SET", "customer_offers:1:1", "[]"),
        ("DEL", "customer_offers:2:2"),
        ("SET", "customer_offers:77:1", "[]"),
        ("FLUSHALL",),
    ],
)
def test_verify_detects_and_repairs_corrupted_keys(redis_client, corrupting_command):
    run_verify_command()
    redis_client.execute_command(*corrupting_command)

    with pytest.raises(ApplicationError, match="differs"):
        run_verify_command()

    run_verify_command("--repair")
    run_verify_command()
