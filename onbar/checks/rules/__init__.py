"""`onbar check` and `Runtime.lint` report every problem that they can find, each once, with its place and
a repair. A report is `ok` when it has no error. Safety does not depend on lint: the sandbox enforces the
language's rules again when the definition runs.

`onbar run` shows the same findings beside its result. It refuses a definition with `index-on-number`,
`series-as-condition` or `stream-remade`, since those mistakes give wrong events and no failure. `--no-lint`
runs it anyway.

The rules follow `ctx`, ids and handles through helpers, other files, classes, constants, renaming and
destructuring, and a local variable called `events` or `Date` is left alone. Where a value cannot be read
from the source, as with an id computed from prices, they report nothing. Files that the entry does not
import are only parsed. There is no comment that turns a rule off. A rule reports at most 100 findings.

## Other issues

Joining the files (linking) and running their top level (deriving the manifest) add these to the same report.

| Rule | Finds |
|---|---|
| `syntax` | Text that is not ES2023, or TypeScript that cannot be erased. A warning in an unused file |
| `missing-file`, `missing-export` | An import of a file or a name that is not there |
| `import-cycle` | Files that import each other; the message names the whole cycle |
| `import-assignment` | An assignment to an imported name |
| `file` | A file that is not UTF-8, cannot be read, has an unusable path, or links out of the folder |
| `declaration` | Any other wrong argument to `meta`, `declare` or `use` |
| `top-level` | A throw while the files load |
| `limit` | A limit was passed. A warning where the code is too tangled for every rule to be checked |
| `crash` | The worker that parsed or loaded the files died |
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module

from onbar.checks.analysis.code import Code
from onbar.checks.finding import Finding
from onbar.core.diagnostics import Severity

SILENT_ERRORS = ("index-on-number", "series-as-condition", "stream-remade")
"""JavaScript runs these mistakes without a word, so only lint can tell that the result is wrong."""
_ERRORS = (
    *("entry-file", "relative-import", "events-need-flow", "emit-undeclared", "emit-label", "payload-field"),
    *("output-undeclared", "output-mode", "effect-in-timeframe", "dependency-version", "forbidden-global"),
    *("effect-in-series", "changing-level", "pine-name"),
    *SILENT_ERRORS,
)
_WARNINGS = (
    *("event-invisible", "dedupe-in-accum", "manual-session", "ungated-timeframe-emit", "rebuilt-indicator"),
    *("stream-skipped", "surplus-argument"),
)


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity
    page: str
    check: Callable[[Code], Iterable[Finding]]


def _rule(id: str, severity: Severity) -> Rule:
    module = import_module(f"{__name__}.{id.replace('-', '_')}")
    return Rule(id, severity, (module.__doc__ or "").strip(), module.check)


RULES = (*(_rule(id, "error") for id in _ERRORS), *(_rule(id, "warning") for id in _WARNINGS))
"""Errors come first, so that they are checked even where the work runs out."""
