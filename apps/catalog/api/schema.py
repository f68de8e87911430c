"""Derives the OpenAPI components of the storefront from the structs that its responses are encoded from."""

from typing import Any

from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import build_array_type, build_object_type
from drf_spectacular.utils import Direction
from msgspec import inspect

from apps.base.api.serializers import MoneyField
from apps.catalog.builders import schemas

JSONSchema = dict[str, Any]

# The published component names. Any other struct, and a struct inside itself, is documented as a free-form object.
COMPONENT_NAMES: dict[type, str] = {
    schemas.ChargePrice: "Charge",
    schemas.LineItem: "LineItem",
    schemas.OfferCard: "Card",
    schemas.OfferDetails: "Details",
    schemas.OfferPage: "OfferPage",
    schemas.OfferPrices: "OfferPrices",
    schemas.PricedNode: "Node",
    schemas.PriceResult: "PriceResult",
}
_PRIMITIVE_TYPE_NAMES: dict[type, str] = {
    inspect.BoolType: "boolean",
    inspect.IntType: "integer",
    inspect.StrType: "string",
}


class StorefrontStructExtension(OpenApiSerializerExtension):
    """Lets `extend_schema` accept a `StorefrontStruct` as a serializer. Importing this module registers it."""

    target_class = schemas.StorefrontStruct
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: Direction) -> str:
        return COMPONENT_NAMES[self.target]

    def map_serializer(self, auto_schema: AutoSchema, direction: Direction) -> JSONSchema:
        struct_type = inspect.type_info(self.target)
        assert isinstance(struct_type, inspect.StructType)
        properties = {}
        for field in struct_type.fields:
            schema = self._map_type(field.type, auto_schema, direction)
            if field.default is None and self.target.__struct_config__.omit_defaults:
                del schema["nullable"]  # The field is omitted instead of being null.
            properties[field.encode_name] = schema
        required = [field.encode_name for field in struct_type.fields if field.required]
        return build_object_type(properties, required)

    def _map_type(self, type_info: inspect.Type, auto_schema: AutoSchema, direction: Direction) -> JSONSchema:
        match type_info:
            case inspect.Metadata():
                return self._map_type(type_info.type, auto_schema, direction) | (type_info.extra_json_schema or {})
            case inspect.UnionType():
                [member] = [member for member in type_info.types if not isinstance(member, inspect.NoneType)]
                return self._map_type(member, auto_schema, direction) | {"nullable": True}
            case inspect.ListType():
                return build_array_type(self._map_type(type_info.item_type, auto_schema, direction))
            case inspect.DictType():
                value_schema = self._map_type(type_info.value_type, auto_schema, direction)
                return {"type": "object", "additionalProperties": value_schema}
            case inspect.StructType() if type_info.cls in COMPONENT_NAMES and type_info.cls is not self.target:
                return auto_schema.resolve_serializer(type_info.cls, direction).ref  # type: ignore[arg-type]
            case inspect.StructType():
                return {"type": "object", "additionalProperties": {}}
            case inspect.DecimalType():
                return auto_schema._map_serializer_field(MoneyField(), direction)
            case inspect.AnyType():
                return {}
        return {"type": _PRIMITIVE_TYPE_NAMES[type(type_info)]}
