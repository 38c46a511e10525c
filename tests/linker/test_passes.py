"""Each optional pass can be left out, and new passes and engines fit in beside the others."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import onbar
from onbar.core.diagnostics import Position
from onbar.core.limits import Limits
from onbar.linker import Linker, load
from onbar.linker.edits import wrap
from onbar.linker.optimizations import OPTIMIZATIONS
from onbar.linker.quickjs import QUICKJS
from onbar.linker.target import Target
from onbar.market.presets import preset
from tests.linker.packages import entry

# The classifier is there to be too slow for QuickJS.
WORKLOADS = sorted(
    path
    for path in (Path(__file__).parents[2] / "benchmarks/workloads").glob("*.js")
    if path.stem != "classifier"
)
BARS = preset("equity-5m")[:1500]


def without(passes, left_out):
    return tuple(each for each in passes if each is not left_out)


def outcomes(runtime):
    results = [runtime.run(path, BARS) for path in WORKLOADS]
    assert all(result.status == "ok" and result.events for result in results)
    return [(result.events, result.outputs, result.suppressed_by_event) for result in results]


def wrap_conditions(program, module):
    """As a tracer would: around each condition, and around its operands."""
    same = program.variable("same", "(value) => value")
    for statement in module.nodes("IfStatement"):
        test = statement.test
        for node in (*(test.children() if test.type.startswith(("Binary", "Logical")) else ()), test):
            yield wrap(node, f"{same}((", "))")


@pytest.fixture(scope="module")
def plain():
    with onbar.Runtime(workers=1, optimize=False) as runtime:
        yield runtime, outcomes(runtime)


@pytest.mark.parametrize("left_out", [*OPTIMIZATIONS, *QUICKJS.workarounds], ids=lambda each: each.__name__)
def test_results_are_the_same_without_a_pass(plain, sandbox, monkeypatch, left_out):
    runtime, expected = plain
    target = replace(QUICKJS, workarounds=without(QUICKJS.workarounds, left_out))
    monkeypatch.setattr(
        runtime, "_linker", Linker(sandbox, Limits(), without(OPTIMIZATIONS, left_out), target)
    )
    assert outcomes(runtime) == expected


def test_a_pass_that_wraps_expressions_nests_with_the_others(plain, sandbox, monkeypatch):
    runtime, expected = plain
    monkeypatch.setattr(runtime, "_linker", Linker(sandbox, Limits(), (wrap_conditions, *OPTIMIZATIONS)))
    assert outcomes(runtime) == expected


@pytest.mark.parametrize("path", WORKLOADS, ids=lambda path: path.stem)
def test_the_switch_takes_the_optimizations_out(plain, runtime, path):
    assert len(plain[0].derive(path).linked.program.source) < len(runtime.derive(path).linked.program.source)


def test_an_engine_with_no_workarounds_places_its_frames(sandbox):
    files = {"main.js": entry('import "./a.js";'), "a.js": '\nfor (;;) { "😀é"; missing; }'}
    program = Linker(sandbox, Limits(), (), Target()).link(load(files)).program
    script = Path(__file__).with_name("first_frame.js")
    node = Path(sys.executable).with_name("node")
    ran = subprocess.run([node, script], input=program.source.encode(), capture_output=True, check=True)
    assert program.locate(*json.loads(ran.stdout)) == Position("a.js", 2, 18)
