"""An event is declared with `paint: "none"`.

It is emitted, but the chart shows nothing, so a trader cannot check it by eye and may think that the
definition is broken. Remove `paint`, unless the event is meant only for other definitions.
"""

from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.finding import Finding
from onbar.linker.problems import quoted

_REPAIR = 'remove paint: "none", unless the event is only for other definitions'


def check(code: Code) -> Iterator[Finding]:
    reported = set()
    for event in code.declarations("events.declare"):
        if event.id and code.origins.text(event.fields.value("paint")) == "none":
            reported.add(event.id)
            yield Finding(event.fields.entries["paint"], _message(event.id), _REPAIR)
    for id, declared in code.manifest.events.items() if code.manifest else ():
        if declared.paint == "none" and id not in reported:
            yield Finding(declared.site, _message(id), _REPAIR)


def _message(id: str) -> str:
    return f'the event {quoted(id)} has paint: "none", so the chart will not show it'
