LOOKUP_PERMISSIONS = ["offers.view_customer", "offers.view_offer"]

# Both are keyed by the name that the X-Served-From header gives the store.
STORE_LABELS = {"postgres": "PostgreSQL", "redis": "Redis"}
STORE_URL_NAMES = {"postgres": "db", "redis": "redis"}

MAX_COMPARISON_LOOKUP_COUNT = 200_000
MAX_COMPARISON_CONCURRENCY = 32
