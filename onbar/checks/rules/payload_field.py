"""A payload field lacks a type or a description, or `oncePer.keys` names no field.

Those who query events read the payload by its declaration. The types are `number`, `integer`, `string`,
`boolean` and `time`. `oncePer.keys` can name only fields of the same event's payload.

```js
events.declare({
  id: "or_break",
  payload: { session: "string" }, // write { type: "string", description: "Trading date" }
  oncePer: { keys: ["day"] }, // no such field
});
```
"""

from collections.abc import Collection, Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.analysis.origins import Fields
from onbar.checks.finding import Finding, repair_name
from onbar.linker.estree import Node
from onbar.linker.problems import clipped, quoted

_TYPES = ("number", "integer", "string", "boolean", "time")


def check(code: Code) -> Iterator[Finding]:
    origins = code.origins
    for event in code.declarations("events.declare"):
        payload = origins.fields(origins.only(event.fields.value("payload")))
        for name, entry in payload.entries.items() if payload else ():
            for finding in _check_field(code, name, entry):
                yield finding._replace(declaration=event.call.node)
        has_none = event.fields.names is not None and "payload" not in event.fields.names
        names = payload.names if payload else frozenset() if has_none else None
        once_per = origins.fields(origins.only(event.fields.value("oncePer")))
        if once_per and names is not None:
            for finding in _check_keys(code, once_per, dict.fromkeys(sorted(names))):
                yield finding._replace(declaration=event.call.node)


def _check_field(code: Code, name: str, entry: Node) -> Iterator[Finding]:
    value, subject = code.origins.only(entry.value), f"the payload field {quoted(name)}"
    field = code.origins.fields(value)
    type = code.origins.text(field.value("type") if field else value)
    form = f'write {clipped(name)}: {{ type: "{type if type in _TYPES else "number"}", description: "…" }}'
    if value and value.type == "Literal":
        yield Finding(entry, f"{subject} must be an object with a type and a description", form)
    if field is None:
        return
    missing = [key for key in ("type", "description") if field.names is not None and key not in field.names]
    description = code.origins.text(field.value("description"))
    for key in missing:
        yield Finding(entry, f"{subject} has no {key}", form)
    if description is not None and not description.strip():
        yield Finding(entry, f"{subject} has a blank description", "say what the value means")
    if type is not None and type not in _TYPES:
        repair = repair_name(type, _TYPES, "types", "choose another")
        yield Finding(field.entries["type"].value, f"{subject} has the unknown type {quoted(type)}", repair)


def _check_keys(code: Code, once_per: Fields, names: Collection[str]) -> Iterator[Finding]:
    for item in code.origins.items(once_per.value("keys")) or ():
        key = code.origins.text(item)
        if key is not None and key not in names:
            repair = repair_name(key, names, "fields", "add it to this event's payload")
            yield Finding(item, f"oncePer.keys names {quoted(key)}, which is no payload field", repair)
