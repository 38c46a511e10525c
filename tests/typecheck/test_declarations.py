"""onbar.d.ts says what the running language has: no more, and no less."""

import json
import re
from pathlib import Path

import pytest

import onbar
from onbar.market.presets import random_bars
from onbar.stdlib import BUILT_INS, reference
from tests.typecheck.node import node

HERE = Path(__file__).parent
ALWAYS = """meta({ kind: "flow" }); events.declare({ id: "tick" });
export function onBar(ctx) { ctx.emit("tick", { label: "x" }); }"""

# For each declaration's options, a call with an unknown one.
SPECS = {
    "MetaSpec": 'meta({ kind: "flow", zzzzzzzz: 1 })',
    "ParamSpec": 'params.declare({ id: "a", type: "number", default: 1, zzzzzzzz: 1 })',
    "EventSpec": 'events.declare({ id: "a", zzzzzzzz: 1 })',
    "PayloadFieldSpec": 'events.declare({ id: "b", payload: { a: { zzzzzzzz: 1 } } })',
    "SeriesSpec": 'series.declare({ id: "s", compute: () => 1, zzzzzzzz: 1 })',
    "TimeframeSeriesSpec": 'series.declare({ id: "u", compute: () => 1, zzzzzzzz: 1 })',
    "SeriesPlot": 'series.declare({ id: "t", compute: () => 1, plot: { zzzzzzzz: 1 } })',
    "TimeframeSpec": 'timeframes.use({ tf: "1h", zzzzzzzz: 1 })',
    "SymbolSpec": 'symbols.use({ alias: "spy", symbol: "SPY", zzzzzzzz: 1 })',
    "ColumnSpec": 'columns.use({ name: "oi", zzzzzzzz: 1 })',
    "SessionHours": 'timeframes.use({ tf: "1h", session: { zzzzzzzz: 1 } })',
    "PlainOutputSpec": 'outputs.declare({ id: "a", kind: "line", zzzzzzzz: 1 })',
    "ItemOutputSpec": 'outputs.declare({ id: "b", kind: "hline", mode: "extend", zzzzzzzz: 1 })',
    "FillSpec": 'outputs.declare({ id: "d", kind: "fill", zzzzzzzz: 1 })',
    "TableSpec": 'outputs.declare({ id: "e", kind: "table", zzzzzzzz: 1 })',
    "LayerSpec": 'outputs.declare({ id: "c", kind: "layer", layout() {}, paint() {}, zzzzzzzz: 1 })',
    "IndicatorSpec": 'indicators.use({ indicatorId: "sma", version: 1, alias: "a", zzzzzzzz: 1 })',
    "ImportSpec": 'imports.use({ flowId: "always", version: 1, alias: "b", zzzzzzzz: 1 })',
}
# These have no members of their own, or only lend theirs to others.
ABSTRACT = {"Declared", "Accum", "OutputSpec", "ItemOptions", "Item", "DependencySpec"}
# The runtime only warns of other options than these, so there is no refusal to read them from.
LENIENT = {"PlotOptions"}


class Library:
    def resolve(self, id, version):
        return onbar.load({"main.js": ALWAYS})

    def latest_version(self, id):
        return 1


@pytest.fixture(scope="module")
def declared():
    return json.loads(
        node(HERE / "declared_members.mjs", Path(reference.__file__).with_name("onbar.d.ts")).stdout
    )


@pytest.fixture(scope="module")
def running(runtime):
    result = runtime.run(HERE / "survey.js", random_bars(80, "1h", 1), resolver=Library())
    assert (result.issues, result.failures) == ([], [])
    painting = runtime.paint(result, "layer", onbar.View(100, 100))
    painted = json.loads("".join(command["text"] for command in painting.commands))
    source = ";\n".join([*SPECS.values(), "export function onBar(ctx) {}"])
    issues = runtime.derive({"main.js": source}, resolver=Library()).issues
    refusals = {list(SPECS)[issue.line - 1]: str(issue) for issue in issues if "zzzzzzzz" in issue.message}
    return {
        "found": result.accum["found"] | painted["found"],
        "accepted": result.accum["accepted"] | painted["accepted"] | refusals,
        "globals": result.accum["globals"],
    }


def test_the_declarations_compile_strictly(declared):
    assert declared["errors"] == []


def test_every_interface_is_compared(declared, running):
    assert set(declared["interfaces"]) - ABSTRACT - LENIENT == set(running["found"]) | set(
        running["accepted"]
    )


def test_objects_have_the_declared_members_and_types(declared, running):
    for name, members in running["found"].items():
        expected = declared["interfaces"][name]
        assert {
            key: "any" if expected.get(key) == "any" else kind for key, kind in members.items()
        } == expected, name


def test_calls_take_the_declared_options(declared, running):
    options = {name: set(members) for name, members in declared["interfaces"].items()}
    # The runtime lists the options of all kinds of output together.
    kinds = ["PlainOutputSpec", "FillSpec", "TableSpec", "ItemOutputSpec", "LayerSpec"]
    options |= dict.fromkeys(kinds, set().union(*(options[name] for name in kinds)))
    for name, refusal in running["accepted"].items():
        assert set(re.findall(r'"(\w+)"', refusal.split("one of")[1])) == options[name], name


def test_the_declared_globals_are_those_that_javascript_lacks(declared, running):
    import _quickjs

    engines = json.loads(_quickjs.Context().eval("JSON.stringify(Object.getOwnPropertyNames(globalThis))"))
    assert set(running["globals"]) - set(engines) == set(declared["globals"])


def test_the_table_of_built_ins_names_their_params_and_outputs(runtime):
    rows = re.findall(r"^ \*   (\S.*?)  +(\S.*)$", reference.declarations("dependencies"), re.MULTILINE)[1:]
    described = {id: set(re.findall(r"\w+", rest)) | {id} for ids, rest in rows for id in ids.split(", ")}
    assert set(described) == set(BUILT_INS.ids)
    for id, words in described.items():
        manifest = runtime.derive(BUILT_INS.resolve(id, 1)).manifest
        assert {*manifest.params, *manifest.outputs} <= words, id


def test_the_topics_together_are_the_whole_file():
    parts = [reference.declarations(topic).split("\n// The other topics:")[0] for topic in reference.TOPICS]
    assert reference.declarations().endswith("\n".join(parts))
    assert reference.declarations().startswith(reference.declarations_file())


def test_the_core_is_short_and_names_all_the_rest(declared):
    core = reference.core()
    assert len(core) < 30_000
    for topic in reference.TOPICS:
        assert f"// #topic {topic}:" in core or f"//   {topic}:" in core
    assert [name for name in declared["interfaces"]["Ta"] if f" {name}(" not in core] == []


def test_the_reference_states_the_hosts_limits():
    assert "Memory: 77 MB" in reference.declarations("limits", onbar.Limits(memory_mb=77))


def test_an_unknown_topic_names_the_nearest():
    with pytest.raises(onbar.UsageError, match='did you mean "sessions"'):
        reference.declarations("session")


def test_the_worked_example_checks_clean_and_emits(runtime):
    example = reference.declarations("example").split("/*\n")[1].split("*/")[0]
    _, *pieces = re.split(r"^// (\S+\.js)\n", example, flags=re.MULTILINE)
    files = dict(zip(pieces[::2], pieces[1::2], strict=True))
    assert runtime.check(files).issues == []
    result = runtime.run(files, random_bars(3000, "5m", 1))
    assert result.status == "ok"
    assert result.events
