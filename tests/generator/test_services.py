from pathlib import Path

import msgspec
import pytest

from apps.base.exceptions import InvalidInputError
from apps.generator.services import build_catalog_parameters, build_file_parameters


def test_build_file_parameters_returns_defaults_under_the_stored_keys():
    parameters = build_file_parameters({"customer_count": None, "offers_per_merchant": 0, "seed": 0}, Path("/mock"))

    assert msgspec.to_builtins(parameters) == {
        "customer_count": 100_000,
        "merchant_count": 500,
        "offers_per_merchant": 0,
        "seed": 0,
        "folder": "/mock",
    }


def test_build_file_parameters_raises_for_an_offer_count_above_maximum():
    with pytest.raises(InvalidInputError) as error:
        build_file_parameters({"merchant_count": 1_000_000})

    assert error.value.message == (
        "merchantCount (1,000,000) * offersPerMerchant (15) is 15,000,000; the maximum is 5,000,000."
    )


def test_build_catalog_parameters_returns_defaults_under_the_stored_keys():
    stored = msgspec.to_builtins(build_catalog_parameters({"seed": 1}))

    assert stored == {"products": 5000, "promotions": 500, "slices": 50, "dimensions": 3, "seed": 1}
