"""The two cache entry types that a lookup reads. eligibility.py decodes them."""

from apps.base import sql
from apps.cache.registry import EntryType

load_sql = sql.create_sql_loader("apps.offers")

# With 5,000 offers, a merchant's entry has 750 kB.
MERCHANT_ENTRY = EntryType("merchant", "merchants", "merchant_id", load_sql("build_merchant_entries"), batch_size=50)
CUSTOMER_ENTRY = EntryType("customer", "customers", "customer_id", load_sql("build_customer_entries"))
