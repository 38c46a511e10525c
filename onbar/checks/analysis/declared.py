"""What a definition declares: by its manifest, and by its source where the manifest falls short."""

from collections.abc import Iterator
from dataclasses import dataclass

from onbar.checks.analysis.calls import Call
from onbar.checks.analysis.origins import Fields, Origins


@dataclass(frozen=True)
class Declaration:
    call: Call
    fields: Fields
    id: str | None


@dataclass(frozen=True)
class Ids:
    details: dict[str, str | None]
    """By id: an output's kind, or "oncePer" or "" for an event. None where that is not known."""
    is_complete: bool
    """Whether these are all the ids that can be declared."""


def declarations(origins: Origins, calls: list[Call]) -> Iterator[Declaration]:
    for call in calls:
        for fields in origins.objects(call.argument(0)):
            yield Declaration(call, fields, origins.text(fields.value("id")))


def written_ids(origins: Origins, calls: list[Call]) -> Ids:
    details: dict[str, str | None] = {}
    is_complete = True
    for call in calls:
        argument = call.argument(0)
        for origin in origins.of(argument) if argument else [None]:
            fields = origins.fields(origin.node) if origin else None
            value = fields.value("id") if fields else None
            texts = [found.text for found in origins.texts(value)] if value else [None]
            is_complete &= None not in texts
            detail = _detail(origins, call, fields) if fields else None
            for text in filter(None, texts):
                details[text] = detail if details.get(text, detail) == detail else None
    return Ids(details, is_complete)


def _detail(origins: Origins, call: Call, fields: Fields) -> str | None:
    if call.path == "outputs.declare":
        return origins.text(fields.value("kind"))
    if fields.names is None:
        return None
    return "oncePer" if "oncePer" in fields.names else ""
