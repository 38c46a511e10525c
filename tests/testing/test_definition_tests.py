"""A definition's own tests: their files, `onbar test`, and what publishing asks of them."""

import hashlib
import json
from pathlib import Path

import pytest

import onbar
from onbar.store import InvalidDefinitionError
from onbar.testing import run_tests

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*/"))
SOURCE = """meta({ kind: "flow" });
params.declare({ id: "level", type: "number", default: 10 });
const payload = { by: { type: "number", description: "Excess" }, at: { type: "time", description: "Bar" } };
events.declare({ id: "above", payload });
outputs.declare({ id: "twice", kind: "line" });
export function onBar(ctx) {
  ctx.outputs.line("twice", 2 * ctx.close);
  const by = ctx.close - ctx.params.level;
  if (by > 0) ctx.emit("above", { label: "Above", payload: { by, at: ctx.time } });
}
"""
BARS = [[f"2024-03-11T09:{minute}", c, c, c, c, 1] for minute, c in ((30, 9), (35, 11), (40, 10), (45, 12.5))]
FIRST, SECOND = ({"event": "above", "time": f"2024-03-11T09:{minute}"} for minute in (35, 45))


def package(source=SOURCE, **fields):
    test = {"bars": BARS, "expect": [FIRST, SECOND], **fields}
    text = json.dumps({name: value for name, value in test.items() if value is not None}, indent=1)
    return {"main.js": source, "tests/a.json": text}


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_each_example_passes_its_test(runtime, example):
    assert [test.status for test in run_tests(example, runtime=runtime).tests] == ["passed"]


@pytest.mark.parametrize(
    "fields",
    [
        {"expect": [SECOND, FIRST | {"payload": {"by": 1.0000001, "at": "2024-03-11T05:35-04:00"}}]},
        {"expect": [FIRST | {"time": 1_710_149_700_000 + 299_999}, SECOND]},
        {"tz": "America/New_York", "expect": [FIRST | {"time": "2024-03-11T13:35Z"}, SECOND]},
        {"params": {"level": 12}, "expect": [SECOND]},
        {"from": "2024-03-11T09:40", "expect": [SECOND]},
        {"outputs": {"twice": [18, 22, 20, 25]}},
    ],
)
def test_what_agrees_passes(runtime, fields):
    assert run_tests(package(**fields), runtime=runtime).tests[0].status == "passed"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"expect": [FIRST]}, "above at 2024-03-11T09:45Z was emitted, and not expected"),
        ({"expect": [FIRST, FIRST, SECOND]}, "above at 2024-03-11T09:35Z was expected, and not emitted"),
        ({"expect": [FIRST, SECOND | {"payload": {"by": 2.51}}]}, "by is 2.5, not 2.51"),
        ({"expect": [FIRST | {"payload": {"by": True}}, SECOND]}, "not true"),
        ({"expect": [FIRST | {"payload": {"at": "2024-03-11T09:35:01"}}, SECOND]}, "at is 1710149700000"),
        ({"outputs": {"twice": [18, 22, None, 25]}}, "twice at 2024-03-11T09:40Z is 20.0, not null"),
        ({"source": SOURCE.replace('"flow"', '"flow", warmupBars: 2')}, "among the 2 of the warm-up"),
    ],
)
def test_each_difference_fails(runtime, fields, message):
    (test,) = run_tests(package(**fields), runtime=runtime).tests
    assert (test.status, test.differences_total) == ("failed", 1)
    assert message in test.differences[0].message


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"expect": None}, "--update"),
        ({"expects": []}, 'did you mean "expect"?'),
        ({"data": "equity-1d"}, "give either"),
        ({"expect": [FIRST | {"event": "abov"}]}, 'did you mean "above"?'),
        ({"expect": [FIRST | {"payload": {"size": 1}}]}, 'no payload field "size"'),
        ({"expect": [FIRST | {"time": "2024-03-11T09:50"}]}, "no bar contains"),
        ({"expect": [FIRST | {"time": None}]}, "expect[0].time must be"),
        ({"expect": [FIRST | {"time": 10**400}]}, "expect[0].time"),
        ({"bars": [BARS[1], BARS[0]]}, "bars[1] is not later"),
        ({"bars": [BARS[0]]}, '"timeframe"'),
        ({"bars": [BARS[0], [1_710_149_700, 1, 1, 1, 1, 1]]}, "epoch seconds"),
        ({"bars": [BARS[0], [None, 1, 1, 1, 1, 1]]}, "bars[1]"),
        ({"bars": [BARS[0], [BARS[1][0], "1", 1, 1, 1]]}, "with numbers"),
        ({"params": {"levle": 1}}, "level"),
        ({"tz": "Mars/Base"}, "Mars/Base"),
        ({"from": "2030-01-01"}, "no bar opens"),
        ({"source": SOURCE.replace("2 * ctx.close", "null.x")}, "the run failed: main.js:7"),
    ],
)
def test_a_faulty_test_fails_with_its_cause(runtime, fields, problem):
    (test,) = run_tests(package(**fields), runtime=runtime).tests
    assert test.status == "failed"
    assert problem in test.problem


def test_the_starters_test_passes_and_notices_a_change(cli, tmp_path):
    cli("new", tmp_path / "mine")
    entry = tmp_path / "mine" / "main.js"
    assert cli("test", entry).code == 0
    entry.write_text(entry.read_text().replace("wasBelow && ", ""))
    outcome = cli("test", entry.parent)
    assert outcome.code == 1
    assert "cross_up at 2024-03-11 was emitted, and not expected" in outcome.out


def test_update_writes_only_the_tests_that_differ(cli, tmp_path):
    files = package(expect=None, tz="America/New_York") | {"tests/b.json": package()["tests/a.json"]}
    folder = write(tmp_path / "mine", files)
    assert json.loads(cli("test", folder, "--update", "--json").out)["updated"] == ["tests/a.json"]
    written = json.loads((folder / "tests/a.json").read_text())
    time = "2024-03-11T09:45-04:00"
    assert written["expect"][1] == {"event": "above", "time": time, "payload": {"by": 2.5, "at": time}}
    assert written["bars"] == BARS
    assert (folder / "tests/b.json").read_text() == files["tests/b.json"]
    assert cli("test", folder).code == 0


def test_a_tests_bar_is_explained_with_its_params_and_zone(cli, tmp_path):
    folder = write(tmp_path / "mine", package(params={"level": 12}, tz="Asia/Tokyo"))
    outcome = cli("explain", folder, "--test", "tests/a.json", "--at", "2024-03-11T09:35")
    assert "above was not emitted" in outcome.out
    assert "by -1" in outcome.out
    assert 'did you mean "tests/a.json"?' in cli("explain", folder, "--test", "tests/b.json").err


def test_a_draft_is_tested_and_updated(cli):
    with onbar.Store() as store:
        store.flow("mine", create=True).save(package(expect=[]))
    assert [cli("test", "--flow", "mine", *more).code for more in ([], ["--update"], [])] == [1, 0, 0]


def test_a_market_comes_only_from_the_caller(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "\n".join(",".join(map(str, row)) for row in BARS)
    write(tmp_path, {"spy.csv": f"time,open,high,low,close,volume\n{rows}\n"})
    folder = write(tmp_path / "mine", package(bars=None, data="spy.csv"))
    unsupplied = cli("test", folder)
    assert unsupplied.code == 2
    assert "was not supplied" in unsupplied.err
    assert cli("test", folder, "--data", "spy.csv", "--tz", "UTC").code == 0


def test_publishing_needs_the_self_contained_tests_to_pass(runtime):
    others = {
        "tests/real.json": '{"data": "spy.csv", "expect": []}',
        "tests/fixture.json": "[1, 2]",
    }
    with onbar.Store() as store:
        failing = package(expect=[FIRST, SECOND, FIRST | {"time": "2024-03-11T09:30"}]) | others
        with pytest.raises(InvalidDefinitionError) as refusal:
            store.publish(failing, "mine", runtime=runtime)
        (issue,) = refusal.value.report.issues
        assert "09:30" in failing[issue.path].splitlines()[issue.line]
        assert store.versions("mine") == []
        store.publish(package() | others, "mine", runtime=runtime)
        assert store.resolve("mine", 1).files == package() | others


def test_large_tests_are_loaded_and_an_unreadable_one_fails(runtime, tmp_path):
    small = package()
    folder = write(tmp_path, small | {"tests/dump.json": json.dumps([0] * 50_000)})
    digest = hashlib.sha256(json.dumps(small).encode()).hexdigest()
    assert onbar.load(folder).digest == digest
    write(folder, {"tests/b.json": "\ufeff" + small["tests/a.json"] + " " * 100_000})
    (folder / "tests/c.json").write_text(small["tests/a.json"], encoding="utf-16")
    tests = run_tests(folder, runtime=runtime).tests
    assert [test.status for test in tests] == ["passed", "passed", "failed"]
    assert "UTF-8" in tests[2].problem


def test_colors_and_candles_are_compared_on_each_bar(runtime):
    source = SOURCE.replace(
        "2 * ctx.close);",
        """2 * ctx.close, { color: "#ff0000" });
  ctx.outputs.barColor("barColor", ctx.close > 10 ? "#00ff00" : null);
  ctx.outputs.candle("candle", { open: 1, high: 20, low: 1, close: ctx.close });""",
    )
    source += 'for (const kind of ["barColor", "candle"]) outputs.declare({ id: kind, kind });'
    outputs = {
        "twice": [{"value": 18, "color": "#ff0000"}, {}, {}, {"color": None}],
        "barColor": [None, "#00ff00", None, "#0000ff"],
        "candle": [{"close": 9}, {"high": 20}, {}, {"close": 12}],
    }
    (outcome,) = run_tests(package(source, outputs=outputs), runtime=runtime).tests
    last = 1_710_150_300_000
    assert [(each.id, each.bar_time) for each in outcome.differences] == [(id, last) for id in outputs]


def test_matching_a_bar_s_many_events_is_bounded(runtime, monkeypatch):
    monkeypatch.setattr("onbar.testing.comparing._MOST_FIELDS_COMPARED", 500)
    source = """meta({ kind: "flow" });
      events.declare({ id: "e", payload: { n: { type: "number", description: "N" } } });
      export function onBar(ctx) {
        for (let n = 0; n < 100; n++) ctx.emit("e", { label: "L", payload: { n } });
      }"""

    def outcome(numbers):
        expect = [{"event": "e", "time": "2024-03-04", "payload": {"n": n}} for n in numbers]
        case = {"bars": [["2024-03-04", 1, 1, 1, 1]], "timeframe": "1d", "expect": expect}
        return run_tests({"main.js": source, "tests/a.json": json.dumps(case)}, runtime=runtime).tests[0]

    assert outcome(range(100)).status == "passed"
    assert "expect[5]: too many entries" in outcome([-1] * 100).problem
