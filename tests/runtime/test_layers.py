import pytest

import onbar
from onbar import View
from tests.runtime.support import define, minutes


def layer(layout="() => null", paint="() => {}", body=""):
    top = 'let counted = 0; params.declare({ id: "n", type: "integer", default: 1 });\n'
    return define(
        body, top + f'outputs.declare({{ id: "l", kind: "layer", layout: {layout}, paint: {paint} }});'
    )


def test_records_are_copies_and_a_key_replaces(runtime):
    body = """
      const data = { n: ctx.barIndex };
      ctx.outputs.layer("l", data, { key: "k", start: 5 });
      if (ctx.barIndex === 1) ctx.outputs.layer("l", [NaN]);
      data.n = -1;"""
    bars = minutes(1500)
    assert runtime.run(layer(body=body), bars).outputs["l"]["items"] == [
        {"key": "k", "time": bars.time[-1], "start": 5, "data": {"n": 1499}},
        {"key": None, "time": bars.time[1], "start": bars.time[1], "data": [None]},
    ]


def test_the_view_and_the_display_list(runtime):
    paint = """(g, frame, view) => {
      g.text(view.x(view.from), view.y(view.priceMax), JSON.stringify(frame), { align: "left" });
      g.line(view.x(view.to), view.y(view.priceMin), view.x(view.to + 60000), view.y(105), { dash: [4, 2] });
      g.rect(1, 2, 3, 4, { fill: "#80ff0000" });
      g.circle(NaN, 1, 1);
      g.path([[1, 2], [3, 4]]);
    }"""
    layout = (
        "(v) => [v.bars.map((bar) => bar.close), v.data.map((record) => record.data), v.params.n, counted]"
    )
    body = 'counted++; if (ctx.barIndex) ctx.outputs.layer("l", ctx.barIndex, { start: ctx.bar(1).time });'
    bars = minutes(9)
    result = runtime.run(layer(layout, paint, body), bars, {"n": 4})
    painting = runtime.paint(result, "l", View(400, 200, int(bars.time[2]), int(bars.time[5]), 100, 110))
    assert (painting.failures, painting.not_finite) == ([], 1)
    assert painting.commands == [
        {
            "op": "text",
            "x": 50,
            "y": 0,
            "text": "[[102,103,104,105],[2,3,4,5,6],4,0]",
            "style": {"align": "left"},
        },
        {"op": "line", "x1": 350, "y1": 200, "x2": 450, "y2": 100, "style": {"dash": [4, 2]}},
        {"op": "rect", "x": 1, "y": 2, "w": 3, "h": 4, "style": {"fill": "#80ff0000"}},
        {"op": "path", "points": [[1, 2], [3, 4]], "style": {}},
    ]


@pytest.mark.parametrize(
    ("paint", "kind", "words"),
    [
        ('(g) => g.rect(1, 2, 3, 4, { fill: "url(x)" })', "script", "#rrggbb"),
        ('(g) => g.line(1, 2, "3", 4)', "script", 'not "3"'),
        ("() => { for (;;); }", "timeout", "Limits.execution_seconds"),
        ("(g) => { for (;;) try { g.circle(1, 1, 1); } catch {} }", "limit", "Limits.paint_commands"),
    ],
)
def test_a_layer_that_fails_names_its_line(paint, kind, words):
    with onbar.Runtime(onbar.Limits(execution_seconds=0.2, paint_commands=50)) as quick:
        result = quick.run(layer(paint=paint), minutes(3))
        (failure,) = quick.paint(result, "l", View(100, 100)).failures
        assert quick.bench_layer(result, "l").verdict == "too_slow"
    assert (result.status, failure.kind, failure.line) == ("ok", kind, 3)
    assert words in failure.message


def test_the_bench_tells_nothing_from_millions_of_steps(runtime):
    steps = 5e7 if runtime.engine == "v8" else 2e6
    empty, heavy = (
        runtime.bench_layer(runtime.run(layer(layout), minutes(600)), "l")
        for layout in ("() => 0", f"() => {{ for (let i = 0; i < {steps}; i++); }}")
    )
    assert (empty.verdict, heavy.verdict) == ("fast", "too_slow")
    assert [frame["bars"] for frame in empty.frames] == [100, 250, 500]


def test_the_volume_profile_example_keeps_all_volume(runtime):
    bars = onbar.preset("equity-5m")[: 78 * 3]
    result = runtime.run("examples/volume-profile", bars)
    volumes = [sum(record["data"]["volumes"]) for record in result.outputs["profile"]["items"]]
    assert volumes == pytest.approx(bars.volume.reshape(3, 78).sum(axis=1))
    assert len(runtime.paint(result, "profile", View(900, 500)).commands) == 3 * 24


def test_wrong_requests_are_the_hosts_mistake(runtime):
    result = runtime.run(layer(), minutes(3))
    for id, view in (("other", View(9, 9)), ("l", View(0, 9)), ("l", View(9, 9, price_min=2, price_max=1))):
        with pytest.raises(onbar.UsageError):
            runtime.paint(result, id, view)
