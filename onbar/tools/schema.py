"""JSON Schema that every provider takes: an object root, and no references or combinators."""

from typing import Any

from pydantic import BaseModel

from onbar.core.colors import COLOR_PATTERN
from onbar.core.errors import UsageError

Schema = dict[str, Any]
_COMBINATORS = ("anyOf", "oneOf", "allOf")


def flat_schema(model: type[BaseModel]) -> Schema:
    root = model.model_json_schema()
    definitions = root.pop("$defs", {})
    root.pop("description", None)

    def flatten(node: Schema, within: tuple[str, ...]) -> Schema:
        node = {key: value for key, value in node.items() if key not in ("title", "discriminator")}
        if "$ref" in node:
            name = node.pop("$ref").rpartition("/")[2]
            if name in within:
                raise UsageError(f"{model.__name__} cannot be a tool's arguments: {name} contains itself")
            return flatten(definitions[name] | node, (*within, name))
        for combinator in _COMBINATORS:
            if combinator in node:
                options = [option for option in node.pop(combinator) if option.get("type") != "null"]
                return flatten(_merge(options, model) | node, within)
        if "properties" in node:
            node["properties"] = {name: flatten(part, within) for name, part in node["properties"].items()}
            node["additionalProperties"] = False
        if "prefixItems" in node:
            node["prefixItems"] = [flatten(part, within) for part in node["prefixItems"]]
        for key in ("items", "additionalProperties", "propertyNames"):
            if isinstance(node.get(key), dict):
                node[key] = flatten(node[key], within)
        return _tidy(node)

    return flatten(root, ())


def _merge(options: list[Schema], model: type[BaseModel]) -> Schema:
    if len(options) == 1:
        return options[0]
    if all(option.keys() == {"type"} for option in options):
        return {"type": [option["type"] for option in options]}
    raise UsageError(
        f"{model.__name__} cannot be a tool's arguments: some providers reject unions; "
        "use an optional field for each choice"
    )


def _tidy(node: Schema) -> Schema:
    if node.get("default", True) is None:
        del node["default"]
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if node.get("pattern") == COLOR_PATTERN:
        # The expression is long, and tells a model less than these words do.
        del node["pattern"]
        node["description"] = f"{node.get('description', '')} #rrggbb, #aarrggbb or rgba(r,g,b,a).".lstrip()
    if "description" in node:
        node["description"] = " ".join(node["description"].split())
    return node
