"""Fills in `Declared` of onbar.d.ts from a manifest: the exact params, events, outputs and dependencies."""

import json
import re
from collections.abc import Iterable, Mapping

from onbar.core.diagnostics import Diagnostic
from onbar.core.manifest import DependencyUse, EventDeclaration, Manifest, Param
from onbar.linker import Linked

_TYPES = {"number": "number", "integer": "number", "time": "number", "string": "string", "boolean": "boolean"}
_ANY_PAYLOAD = "{ [field: string]: any }"
_DECLARERS = {
    "params": "id",
    "events": "id",
    "outputs": "id",
    "indicators": "alias",
    "imports": "alias",
    "symbols": "alias",
}


def declared_types(
    linked: Linked,
    manifest: Manifest | None,
    dependencies: Mapping[str, Manifest],
    issues: Iterable[Diagnostic],
) -> str:
    """What is unknown, because deriving failed or a declaration was not reached, accepts anything."""
    errors = [issue for issue in issues if issue.severity == "error"]
    if manifest is None or any(issue.rule in ("top-level", "limit", "forbidden-global") for issue in errors):
        return ""
    faulty = {(issue.path, issue.line) for issue in errors}
    written = {name: _written_ids(linked, name, key) for name, key in _DECLARERS.items()}
    params = {id: _param_type(param) for id, param in manifest.params.items()}
    events = {
        id: _ANY_PAYLOAD if (event.site.path, event.site.line) in faulty else _payload_type(event)
        for id, event in manifest.events.items()
    }
    handles = _handle_types(manifest, dependencies)
    handles |= dict.fromkeys(
        [*written["symbols"], *(use.alias for use in manifest.symbols)], "TimeframeHandle"
    )
    parts = {
        "params": dict.fromkeys(written["params"], "any") | params,
        "events": dict.fromkeys(written["events"], _ANY_PAYLOAD) | events,
        "outputs": dict.fromkeys(written["outputs"], "any") | _kinds(manifest),
        "deps": dict.fromkeys(written["indicators"] + written["imports"], "any") | handles,
    }
    return (
        f"interface DeclaredParams {_object(parts['params'], 'readonly ')}\n"
        f"interface DeclaredDependencies {_object(parts['deps'], 'readonly ')}\n"
        "interface Declared {\n  params: DeclaredParams;\n  deps: DeclaredDependencies;\n"
        f"  events: {_object(parts['events'])};\n  outputs: {_object(parts['outputs'])};\n}}\n"
    )


def _written_ids(linked: Linked, declarer: str, key: str) -> list[str]:
    """Ids spelled out in declarations, which may run only with other params than the defaults."""
    found = []
    for module in linked.modules.values():
        for name in module.scopes.globals.get(declarer, ()):
            call = name.parent.parent if name.parent.type == "MemberExpression" else name
            if (
                call.type != "CallExpression"
                or not call.arguments
                or call.arguments[0].type != "ObjectExpression"
            ):
                continue
            for field in call.arguments[0].properties:
                is_id = field.type == "Property" and field.key.type == "Identifier" and field.key.name == key
                if (
                    is_id
                    and field.value.type == "Literal"
                    and re.fullmatch(r".{1,200}", str(field.value.value))
                ):
                    found.append(str(field.value.value))
    return found


def _object(members: Mapping[str, str], modifier: str = "") -> str:
    return "{ " + "".join(f"{modifier}{json.dumps(name)}: {type}; " for name, type in members.items()) + "}"


def _param_type(param: Param) -> str:
    if param.type == "color":
        return "string"
    if param.type in ("enum", "source"):
        return " | ".join(map(json.dumps, param.options or [])) or "any"
    return _TYPES[param.type]


def _payload_type(event: EventDeclaration) -> str:
    return _object(
        {name: _TYPES[field.type] + " | null" * field.nullable for name, field in event.payload.items()}
    )


def _kinds(manifest: Manifest) -> dict[str, str]:
    return {id: json.dumps(output.kind) for id, output in manifest.outputs.items()}


def _handle_types(manifest: Manifest, dependencies: Mapping[str, Manifest]) -> dict[str, str]:
    """A further alias of a dependency refers to its first, so that aliases do not multiply the text."""
    handles: dict[str, str] = {}
    firsts: dict[tuple[str, int], str] = {}
    for alias, use in manifest.dependencies.items():
        found = dependencies.get(alias)
        first = firsts.setdefault((use.kind, id(found)), alias)
        handles[alias] = _handle_type(use, found) if first == alias else f'DeclaredDependencies["{first}"]'
    return handles


def _handle_type(use: DependencyUse, manifest: Manifest | None) -> str:
    if manifest is None:
        return "any"
    if use.kind == "indicator":
        return f"IndicatorHandle<{_object(_kinds(manifest))}>"
    return f"FlowHandle<{_object({id: _payload_type(event) for id, event in manifest.events.items()})}>"
