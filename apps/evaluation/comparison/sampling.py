"""Random requests for a latency comparison."""

import random
from urllib.parse import urlencode

from apps.base.api.json import encode
from apps.base.exceptions import InvalidInputError
from apps.catalog.models import Catalog, Dimension
from apps.evaluation.comparison.catalog import CatalogRequest
from apps.evaluation.lookups import LookupPair
from apps.offers.models import Customer, Merchant


def sample_pairs(count: int) -> list[LookupPair]:
    """Return `count` random pairs of an existing customer and an existing merchant."""
    return list(zip(_sample_ids(Customer, count), _sample_ids(Merchant, count), strict=True))


def sample_catalog_requests(catalog_code: str, count: int) -> list[CatalogRequest]:
    """Return `count` requests, alternately for the list and for one offer, each in a random cacheable context."""
    rows = Catalog.objects.filter(code=catalog_code).values_list("offers__product__code", "offers__promotion__code")
    offer_codes = [product or promotion for product, promotion in rows if product or promotion]
    if not offer_codes:
        raise InvalidInputError(f"The catalog {catalog_code} has no offers to request. List some products in it first.")
    dimensions = [dimension for dimension in Dimension.objects.filter(cacheable=True) if dimension.values]

    requests = []
    for index in range(count):
        offer_code = random.choice(offer_codes) if index % 2 else None
        context = {dimension.code: random.choice(dimension.values) for dimension in dimensions}
        requests.append(CatalogRequest(catalog_code, offer_code, urlencode({"context": encode(context)})))
    return requests


def _sample_ids(model: type[Customer | Merchant], count: int) -> list[int]:
    """Return `count` random ids of `model`, with repeats only if it has fewer rows."""
    ids = list(model.objects.order_by("?").values_list("pk", flat=True)[:count])
    if not ids:
        raise InvalidInputError(
            f"There are no {model._meta.verbose_name_plural} to look up. Load some customers and merchants first."
        )
    return ids if len(ids) == count else random.choices(ids, k=count)
