"""The first view takes in a layer whose latest record lies before the latest bars."""

from tests.browser.chart import Chart, eventually, time_of, wave

EARLY_LAYER = """\
meta({ kind: "indicator" });
outputs.declare({
  id: "block",
  kind: "layer",
  layout: (view) => view.data.map((record) => view.x(record.time)),
  paint(g, places) {
    for (const x of places) g.rect(x - 20, 100, 20, 40, { fill: "#aa00aa" });
  },
});

export function onBar(ctx) {
  if (ctx.barIndex === 100) ctx.outputs.layer("block", {});
}
"""


def test_in_a_file(page, runtime, tmp_path):
    file = tmp_path / "run.html"
    file.write_text(runtime.run({"main.js": EARLY_LAYER}, wave()).to_html(runtime=runtime), encoding="utf-8")
    page.goto(file.as_uri())
    assert Chart(page).patch("#aa00aa")


def test_in_the_builder_whose_run_comes_later(box, open_builder):
    chart = open_builder()
    assert chart.view()[0] > 100
    box.save({"main.js": EARLY_LAYER}, base_revision=0)
    eventually(lambda: chart.patch("#aa00aa"))
    eventually(lambda: box.viewport and box.viewport.start_ms < time_of(100))
