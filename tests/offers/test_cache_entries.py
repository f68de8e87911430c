import pytest
from django.db import transaction

from apps.base import sql
from apps.offers.cache_entries import CUSTOMER_ENTRY, MERCHANT_ENTRY
from tests.support.data import CUSTOMERS_CSV, MERCHANTS_CSV
from tests.support.loading import assert_run_succeeded


@pytest.mark.parametrize(
    ("entry_type", "index"), [(CUSTOMER_ENTRY, "assignment_start"), (MERCHANT_ENTRY, "offers_by_merchant")]
)
@pytest.mark.slow
def test_entry_query_uses_key_index_with_empty_table_statistics(load_files, entry_type, index):
    """The statistics are stale in this way when a load is confirmed after its preview's rows were vacuumed."""
    assert_run_succeeded(load_files(merchants=MERCHANTS_CSV, customers=CUSTOMERS_CSV))
    rows = (
        "INSERT INTO offers (merchant_id, reward_type, reward_value, start_date) "
        "SELECT n % 997, 'FLAT', 1, now() FROM generate_series(1, 90000) n;"
        "INSERT INTO assignments (customer_id, offer_id) SELECT n * 7919 % 100003, n % 997 FROM generate_series(1, 100000) n"
    )
    with transaction.atomic():
        sql.execute(rows)
        transaction.set_rollback(True)
    sql.execute("VACUUM (TRUNCATE false, ANALYZE) offers, assignments")
    with transaction.atomic():
        sql.execute(rows)
        plan = sql.fetch_all(f"EXPLAIN {entry_type.query.format(ids='ARRAY[1, 2]')}")
        transaction.set_rollback(True)
    assert index in str(plan)
