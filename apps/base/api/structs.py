"""Request bodies declared as msgspec structs, for endpoints in which DRF serializers would dominate the latency."""

from typing import Annotated, Any

import msgspec

from apps.base.exceptions import InvalidInputError
from apps.base.sql import MAX_ID

Id = Annotated[int, msgspec.Meta(ge=1, le=MAX_ID, extra_json_schema={"format": "int64"})]


def parse_body[T](data: object, body_type: type[T]) -> T:
    """Return `data` converted to `body_type`. Raise `InvalidInputError` with the path of the first invalid field."""
    try:
        return msgspec.convert(data, body_type, strict=False)
    except msgspec.ValidationError as error:
        description, _, location = str(error).partition(" - at `$")
        path = location.strip(".`")
        message = f"{description.replace('`', '')[:300].rstrip('.')}."
        raise InvalidInputError(f"{path}: {message}" if path else message, details={path: [message]}) from None


def build_openapi_schema(body_type: object) -> dict[str, Any]:
    """Return the OpenAPI 3.0 schema of `body_type`, with its references inlined."""
    schema = msgspec.json.schema(body_type)
    definitions = schema.pop("$defs", {})

    def convert_node(node: Any) -> Any:
        if not isinstance(node, dict):
            return [convert_node(item) for item in node] if isinstance(node, list) else node
        if "$ref" in node:
            node = definitions[node["$ref"].rpartition("/")[2]]
        if {"type": "null"} in node.get("anyOf", ()):
            [non_null_schema] = [convert_node(option) for option in node["anyOf"] if option != {"type": "null"}]
            nullable_schema = non_null_schema | {"nullable": True}
            if "enum" in non_null_schema:
                nullable_schema["enum"] = [*non_null_schema["enum"], None]
            return nullable_schema
        if node.get("format") == "decimal":
            return node | {"type": "number", "format": "double"}
        if "prefixItems" in node:
            return {
                "type": "array",
                "minItems": node["minItems"],
                "maxItems": node["maxItems"],
                "items": convert_node(node["prefixItems"][0]),
            }
        defaults = {"type": "string"} if "enum" in node else {}
        return defaults | {key: convert_node(value) for key, value in node.items() if (key, value) != ("required", [])}

    return convert_node(schema)


def build_request_schema(body_type: object) -> dict[str, Any]:
    """Return the `request` argument of `extend_schema` for a JSON body of `body_type`."""
    return {"application/json": build_openapi_schema(body_type)}
