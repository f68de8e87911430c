"""The lookup handler that the server calls in front of Django."""

import re
from collections.abc import Awaitable

from apps.base.api.responses import RawResponse
from apps.evaluation.lookups import submit_lookup

PATH_PATTERN = re.compile(r"/api/v1/evaluations/(db|redis)/customers/([0-9]{1,18})/merchants/([0-9]{1,18})")


def handle_fast_path(path_match: re.Match[str], query_string: bytes) -> Awaitable[RawResponse]:
    store, customer_id, merchant_id = path_match.groups()
    return submit_lookup((int(customer_id), int(merchant_id)), store)
