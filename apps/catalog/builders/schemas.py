"""The bodies of storefront responses. The builders encode these structs, and the OpenAPI schema is derived from them.

Fields are encoded in the order of their declaration.
"""

from decimal import Decimal
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, UnsetType

from apps.catalog.constants import CHARGES

VersionNumber = Annotated[int | None, Meta(description="Null for a promotion.")]
Totals = Annotated[dict[str, Decimal], Meta(description="ONE_TIME and MONTHLY, with the default quantities.")]
PRODUCT_ONLY = Meta(description="Only for a product.")
PROMOTION_ONLY = Meta(description="Only for a promotion.")


class StorefrontStruct(msgspec.Struct, rename="camel", gc=False):
    pass


class ChargePrice(StorefrontStruct, omit_defaults=True):
    charge: Annotated[str, Meta(extra_json_schema={"enum": list(CHARGES)})]
    amount: Decimal
    list_amount: Annotated[Decimal | None, Meta(description="Before overrides and adjustments, if there are any.")] = (
        None
    )
    percent_off: Decimal | None = None
    amount_off: Decimal | None = None
    months: Annotated[int | None, Meta(description="The number of months for which `amount` applies.")] = None
    then_amount: Annotated[Decimal | None, Meta(description="The amount after those months.")] = None


OwnPrices = Annotated[list[ChargePrice], Meta(description="Its own prices, without those of its children.")]


class PricedNode(StorefrontStruct):
    code: str
    version: VersionNumber
    name: str
    path: str
    virtual: bool
    min: int
    max: int
    default: int
    attributes: dict[str, Any]
    price_key: str | None
    prices: OwnPrices
    children: Annotated[list[PricedNode], Meta(description="Nodes with the same schema as this one.")]
    totals: Totals


class LineItem(StorefrontStruct):
    item: Annotated[str, Meta(description="The code of the promotion's product that it belongs to.")]
    path: str
    code: str
    version: VersionNumber
    name: str
    quantity: int
    prices: OwnPrices


class ItemSummary(StorefrontStruct):
    name: str
    product: str


class PromotionWrapper(StorefrontStruct):
    """An entry of the `promotion_wrapper` job. `OfferDetails` includes its fields."""

    items: list[ItemSummary]
    line_items: list[LineItem]
    totals: Totals
    ongoing_monthly: Decimal


class OfferSummary(StorefrontStruct):
    code: str
    version: VersionNumber
    offer_type: Annotated[str, Meta(description="PRODUCT or PROMOTION.")]
    id: int
    name: str
    description: str
    attributes: dict[str, Any]
    attachments: list[Any]
    extra: dict[str, Any]


class OfferItem(OfferSummary):
    """An entry of the `offer_items` job."""

    price_keys: list[str]
    products: Annotated[list[OfferItem], PROMOTION_ONLY] | UnsetType = UNSET


class OfferCard(OfferItem, kw_only=True):
    """An encoded `OfferItem` to which its entry of the `prices` job is appended."""

    prices: OwnPrices


class OfferPage(StorefrontStruct):
    offers: list[OfferCard]
    total: int
    next: Annotated[str | None, Meta(description="The path and query of the next page.")]


class OfferDetails(OfferSummary, kw_only=True):
    """An entry of the `offer_details` job."""

    virtual: Annotated[bool, PRODUCT_ONLY] | UnsetType = UNSET
    price_key: Annotated[str | None, PRODUCT_ONLY] | UnsetType = UNSET
    prices: OwnPrices
    children: list[PricedNode]
    items: Annotated[list[ItemSummary], PROMOTION_ONLY] | UnsetType = UNSET
    line_items: Annotated[list[LineItem], PROMOTION_ONLY] | UnsetType = UNSET
    totals: Totals
    ongoing_monthly: (
        Annotated[Decimal, Meta(description="Only for a promotion: the monthly total after its timed discounts end.")]
        | UnsetType
    ) = UNSET


class PriceResult(StorefrontStruct):
    path: str
    code: str
    version: VersionNumber
    price_key: str | None
    prices: OwnPrices


class OfferPrices(StorefrontStruct):
    code: str
    version: VersionNumber
    offer_type: str
    prices: OwnPrices
    totals: Totals
    results: Annotated[list[PriceResult], Meta(description="Every priced node of the tree.")]
