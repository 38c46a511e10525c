"""A dependency is not pinned to a version, or does not exist.

A published version never changes, so a pinned definition gives the same events a year later. `version` is
a whole number, and the message names the latest one. Indicators come in by `indicators.use`, and flows by
`imports.use`.

```js
indicators.use({ indicatorId: "fair-value-gaps", alias: "gaps" }); // add version: 1
```
"""

import re
from collections.abc import Iterator
from itertools import islice

from onbar import stdlib
from onbar.checks.analysis.code import Code
from onbar.checks.analysis.declared import Declaration
from onbar.checks.finding import Finding
from onbar.core.manifest import PUBLISHED_ID_PATTERN
from onbar.linker.problems import nearest, quoted

# Each dependency that is checked costs a query of the host's library.
_MAX_LOOKUPS = 64


def check(code: Code) -> Iterator[Finding]:
    for use in islice(code.declarations("indicators.use", "imports.use"), _MAX_LOOKUPS):
        if not code.was_accepted(use.call.node):
            yield from (finding._replace(declaration=use.call.node) for finding in _check_use(code, use))


def _check_use(code: Code, use: Declaration) -> Iterator[Finding]:
    fields, resolver = use.fields, code.subject.resolver
    id_node = fields.value("indicatorId" if use.call.path == "indicators.use" else "flowId")
    id = code.origins.text(id_node)
    if id_node is None or id is None:
        return
    latest = resolver.latest_version(id) if re.fullmatch(PUBLISHED_ID_PATTERN, id) else None
    if latest is None:
        near = nearest(id, stdlib.BUILT_INS.ids) if use.call.path == "indicators.use" else None
        repair = near or "search the library for its id, or publish it first"
        yield Finding(id_node, f"there is no {quoted(id)} in the library", repair)
        return
    given, repair = fields.value("version"), f"write version: {latest}, which is the latest"
    value, version = code.origins.only(given), code.origins.number(given)
    is_complete = version is not None and version.is_integer()
    if fields.names is not None and "version" not in fields.names:
        yield Finding(fields.node, f"{quoted(id)} is not pinned to a version; the latest is {latest}", repair)
    elif given and value and value.type == "Literal" and not is_complete:
        yield Finding(
            given, f"the version of {quoted(id)} must be a whole number; the latest is {latest}", repair
        )
    elif given and version is not None and is_complete:
        exists = 1 <= version <= latest and resolver.resolve(id, int(version)) is not None
        if not exists:
            yield Finding(given, f"{quoted(id)} has no version {version:g}; the latest is {latest}", repair)
