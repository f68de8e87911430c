"""Names of merchant category codes (MCCs)."""

import functools

import iso18245


@functools.cache
def get_category_name(mcc: str) -> str:
    """Return the name of `mcc`, or an empty string if it is unknown."""
    try:
        category = iso18245.get_mcc(mcc)
    except iso18245.MCCNotFound, ValueError:
        return ""
    return (
        category.stripe_description
        or category.iso_description
        or category.visa_description
        or category.usda_description
    )
