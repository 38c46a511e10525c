import pytest

from onbar.core.errors import CancelledError
from onbar.core.limits import Limits
from onbar.linker import Linker, estree, load
from onbar.sandbox import Cancellation
from tests.linker.packages import ENTRY, entry


def chain(length):
    files = {f"m{i}.js": f'export * from "./m{i + 1}.js";' for i in range(length)}
    return {
        "main.js": entry('import { x } from "./m0.js"; log(x);'),
        f"m{length}.js": "export let x = 7;",
        **files,
    }


@pytest.mark.parametrize(
    ("files", "limits", "kind", "words"),
    [
        (chain(63), Limits(), "limit", "65 source files; Limits.files allows 64"),
        ({"main.js": ENTRY + "//" + "é" * 270_000}, Limits(), "limit", "Limits.source_kb allows 512"),
        ({"main.js": ENTRY}, Limits(link_seconds=1e-6), "timeout", "Limits.link_seconds"),
    ],
    ids=["files", "source", "time"],
)
def test_a_limit_names_itself(sandbox, files, limits, kind, words):
    linked = Linker(sandbox, limits).link(load(files))
    assert linked.failure_kind == kind
    assert [words in issue.message for issue in linked.issues] == [True]


def test_the_longest_chain_of_imports_runs(execute):
    assert execute(chain(62))["lines"] == [[7]]


def test_a_chain_longer_than_pythons_stack_links(sandbox):
    assert Linker(sandbox, Limits(files=2000)).link(load(chain(1100))).ok


DEEP = {
    "parentheses": lambda n: "(" * n + "1" + ")" * n,
    "arrays": lambda n: "[" * n + "]" * n,
    "blocks": lambda n: "{" * n + "}" * n,
    "sum": lambda n: "1" + "+1" * n,
    "members": lambda n: "log" + "?.a" * n,
    "else if": lambda n: "if (0); else " * n + ";",
    "patterns": lambda n: "(" + "[" * n + "a" + "]" * n + ") => 1",
    "regular expression": lambda n: "/" + "(?:" * n + ")" * n + "/",
}


@pytest.mark.parametrize("shape", DEEP)
def test_deep_nesting_runs_or_is_a_limit(link, execute, shape):
    assert execute({"main.js": entry(f"{DEEP[shape](100)};log(1)")})["lines"] == [[1]]
    linked = link({"main.js": entry(DEEP[shape](20_000))})
    assert linked.failure_kind == "limit"
    assert [issue.message for issue in linked.issues] == ["the code is nested too deeply to parse"]


def test_deep_types_are_a_limit(link):
    assert link({"main.ts": entry("type A = " + "[" * 50_000 + "]" * 50_000)}).failure_kind == "limit"


def test_stars_cannot_multiply_a_small_source(link):
    names = ",".join(f"a as b{i}" for i in range(300))
    stars = {f"m{i}.js": "".join(f'export * from "./m{j}.js";' for j in range(i)) for i in range(1, 30)}
    linked = link({"main.js": entry('import "./m29.js";'), "m0.js": f"let a; export {{ {names} }};", **stars})
    assert linked.failure_kind == "limit" and "export *" in linked.issues[0].message


def test_errors_are_capped_and_clipped(link):
    linked = link({"main.js": entry("".join(f'import "{"x" * 500}{i}";' for i in range(150)))})
    assert len(linked.issues) == 100
    assert max(len(str(issue)) for issue in linked.issues) < 400


def test_a_link_can_be_cancelled(sandbox):
    cancel = Cancellation()
    cancel.cancel()
    with pytest.raises(CancelledError):
        Linker(sandbox, Limits()).link(load({"main.js": ENTRY}), cancel)


def test_an_edit_parses_only_the_file_that_changed(link):
    first, second = (link({"main.js": entry('import "./a.js";', body), "a.js": "1"}) for body in "12")
    assert first.modules["a.js"] is second.modules["a.js"]
    assert first.program.source != second.program.source


PROGRAM, EMPTY, THIS = map(list(estree.LAYOUT).index, ("Program", "EmptyStatement", "ThisExpression"))


@pytest.mark.parametrize(
    "values",
    [
        [],
        [PROGRAM, 0, 1, [True]],
        [PROGRAM, 0, 2, []],
        [PROGRAM, 0, 1, [True], THIS, 0, 1],
        [PROGRAM, 0, 1, [True], EMPTY, 1, 0],
        [PROGRAM, 0, 1, [None]],
        [PROGRAM, 0, 1, True],
        [999, 0, 1],
        [EMPTY, 0, 1],
    ],
)
def test_a_tree_from_a_broken_worker_is_refused(values):
    assert estree.decode([PROGRAM, 0, 1, [True], EMPTY, 0, 1], 1).body[0].type == "EmptyStatement"
    with pytest.raises(estree.MalformedTreeError):
        estree.decode(values, 1)
