"""The schema of the JSON document. Fields have their model's names, and `name=` sets a different JSON name."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, field

from apps.catalog import constants

Amount = str | int | float
Quantity = Annotated[int, Meta(ge=0, le=constants.MAX_QUANTITY)]
Name = Annotated[str, Meta(max_length=constants.MAX_NAME_LENGTH)]
StatusName = Literal["DRAFT", "RELEASED"]
ChargeName = Literal["ONE_TIME", "MONTHLY"]
ValueTypeName = Literal["TEXT", "NUMBER", "DATE"]


class RecordSchema(msgspec.Struct, rename="camel", forbid_unknown_fields=True, kw_only=True):
    pass


class DatedSchema(RecordSchema, kw_only=True):
    starts: str | None = field(default=None, name="from")
    ends: str | None = field(default=None, name="until")


class OfferSchema(DatedSchema, kw_only=True):
    """The fields that a version and a promotion share."""

    status: StatusName = "RELEASED"
    name: Name | None = None
    description: str = ""
    attributes: dict[str, Any] = {}
    attachments: list[Any] = []
    extra: dict[str, Any] = {}
    rule_sets: list[str] = []


class QuantitiesSchema(RecordSchema, kw_only=True):
    minimum: Quantity | None = field(default=None, name="min")
    maximum: Quantity | None = field(default=None, name="max")
    default: Quantity | None = None


class DimensionSchema(RecordSchema):
    code: str
    type: ValueTypeName | None = None
    values: list[Any] = []
    default: Any = None
    cacheable: bool = True


class RuleSetSchema(RecordSchema):
    code: str
    rule: str
    type: str = constants.QUALIFICATION


class RuleAssignmentSchema(RecordSchema):
    """An item of `ruleSets` in a version or promotion, which the document writes as only a code."""

    rule_set: str


class PriceSchema(DatedSchema):
    charge: ChargeName
    amount: Amount
    price_list: str | None = None


class ChildSchema(QuantitiesSchema):
    product: str


class OverrideSchema(QuantitiesSchema):
    path: Annotated[str, Meta(max_length=constants.MAX_PATH_LENGTH)] = ""
    charge: ChargeName | None = None
    amount: Amount | None = None


class AdjustmentSchema(OverrideSchema):
    percent_off: Amount | None = None
    amount_off: Amount | None = None
    months: Annotated[int, Meta(ge=1, le=constants.MAX_MONTHS)] | None = None


class VersionSchema(OfferSchema):
    number: Annotated[int, Meta(ge=0, le=10**9)] = field(default=1, name="version")
    prices: list[PriceSchema] = []
    children: list[ChildSchema] = []
    overrides: list[OverrideSchema] = []


class ProductSchema(RecordSchema):
    code: str
    virtual: bool | None = None
    versions: list[VersionSchema] = []


class ItemSchema(DatedSchema):
    product: str
    name: Name = ""
    adjustments: list[AdjustmentSchema] = []


class PromotionSchema(OfferSchema):
    code: str
    items: list[ItemSchema] | None = None


class ListingSchema(DatedSchema):
    product: str | None = None
    promotion: str | None = None
    sequence: Annotated[int, Meta(ge=-(10**9), le=10**9)] = 0


class CatalogSchema(RecordSchema):
    code: str
    name: Name = ""
    price_list: str | None = None
    offers: list[ListingSchema] | None = None


class DocumentSchema(RecordSchema):
    dimensions: list[DimensionSchema] = []
    rule_sets: list[RuleSetSchema] = []
    products: list[ProductSchema] = []
    promotions: list[PromotionSchema] = []
    catalogs: list[CatalogSchema] = []


# The fields that contain other records. All other fields are columns.
NESTED_FIELDS = frozenset(
    {"versions", "prices", "children", "overrides", "rule_sets", "items", "adjustments", "offers"}
)
