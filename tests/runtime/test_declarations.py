import pytest

from tests.runtime.support import define, minutes

FIELD = '{ type: "number", description: "d" }'


def test_the_manifest(runtime):
    top = """
      const count = params.declare({ id: "count", type: "integer", default: 1 });
      for (let n = 0; n < count; n++) outputs.declare({ id: `l${n}`, kind: "line", pane: "own" });
      timeframes.use({ tf: "1h", session: { open: "09:00", close: "17:00", tz: "UTC", days: [1] } });"""
    manifest = runtime.derive(define("", top, 'shortName: "S", warmupDays: 2'), {"count": 2}).manifest
    assert (manifest.short_name, manifest.warmup_days, manifest.lookback_bars) == ("S", 2, 5000)
    assert [(each.id, each.pane, each.site.line) for each in manifest.outputs.values()] == [
        ("l0", "own", 4),
        ("l1", "own", 4),
    ]
    assert manifest.timeframes[0].session == {"open": "09:00", "close": "17:00", "tz": "UTC", "days": [1]}


@pytest.mark.parametrize(
    ("top", "rule", "words"),
    [
        ('events.declare({ id: "or-break" })', "declaration", "letters, digits"),
        ('events.declare({ id: "a" }); events.declare({ id: "a" })', "declaration", "twice"),
        ('events.declare({ id: "a", intent: "buy" })', "declaration", '"long", "short", "signal"'),
        ('events.declare({ id: "a", colour: "#000000" })', "declaration", 'did you mean "color"'),
        ('events.declare({ id: "a", payload: { v: { type: "number" } } })', "payload-field", "description"),
        ('events.declare({ id: "a", payload: { v: "number" } })', "payload-field", "{ type, description"),
        (
            f'events.declare({{ id: "a", payload: {{ day: {FIELD} }}, oncePer: {{ keys: ["dya"] }} }})',
            "payload-field",
            "day",
        ),
        ('outputs.declare({ id: "a", kind: "hline" })', "output-mode", "invalidateOnTouch"),
        ('outputs.declare({ id: "a", kind: "range", mode: "fixed" })', "output-mode", "bars"),
        (
            'outputs.declare({ id: "a", kind: "range", mode: "extend", bars: 3 })',
            "output-mode",
            "takes no bars",
        ),
        (
            'outputs.declare({ id: "a", kind: "range", mode: "invalidateOnEvent", eventIds: ["x"] })',
            "output-mode",
            '"x"',
        ),
        ('outputs.declare({ id: "a", kind: "layer", layout() {} })', "declaration", "paint"),
        (
            'params.declare({ id: "a", type: "integer", default: 0, min: 1 })',
            "declaration",
            "at least 1, not 0",
        ),
        ('params.declare({ id: "a", type: "enum", default: "x" })', "declaration", "options"),
        ('timeframes.use({ tf: "1H" })', "declaration", '"4h"'),
        (
            'timeframes.use({ tf: "1d", session: { open: "09:00", close: "10:00", tz: "NY" } })',
            "declaration",
            '"NY"',
        ),
        ('indicators.use({ indicatorId: "rsi", alias: "a" })', "dependency-version", "the latest is 1"),
        ("const now = Date.now()", "forbidden-global", "ctx.time"),
        ("undefined.x", "top-level", "TypeError"),
        ('throw "text"', "top-level", '"text" was thrown'),
    ],
)
def test_a_wrong_declaration_makes_the_definition_invalid(runtime, top, rule, words):
    result = runtime.run(define("", f"{top};"), minutes(1))
    (issue,) = result.issues
    assert (result.status, result.bars, issue.rule, issue.path, issue.line) == (
        "invalid",
        0,
        rule,
        "main.js",
        2,
    )
    assert words in str(issue)


def test_every_wrong_declaration_is_reported(runtime):
    top = 'events.declare({ id: "a" });\noutputs.declare({ id: "b", kind: "lines" });'
    files = {"main.js": define("", top, "lookbackBars: 100001")["main.js"].replace('"flow"', '"indicator"')}
    found = sorted((issue.line, issue.rule) for issue in runtime.derive(files).issues)
    assert found == [(1, "declaration"), (2, "events-need-flow"), (3, "declaration")]
