"""The page of one run: a single file that makes no request."""

import html
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from onbar.chart.page.document import Document
from onbar.chart.page.paintings import paint_whole_run
from onbar.chart.page.run_scene import run_scene
from onbar.chart.page.scene import market_scene
from onbar.chart.page.state_scene import state_scene
from onbar.chart.readings import checked
from onbar.chart.state import ChartState
from onbar.market.zones import shifted_zone

if TYPE_CHECKING:
    from onbar.runtime import Result, Runtime


@cache
def _document() -> Document:
    return Document(Path(__file__).parent / "js" / "offline.js")


def render_html(
    result: "Result",
    *,
    tz: str | None = None,
    title: str | None = None,
    state: ChartState | Mapping[str, Any] | None = None,
    runtime: "Runtime | None" = None,
) -> str:
    """The whole page. Save it as UTF-8.

    tz: the IANA zone in which times are first shown; by default UTC.
    title: by default the definition's name.
    state: indicators, levels and drawings to show as well.
    runtime: paints the layers; by default the shared one.
    """
    from onbar.runtime import default_runtime

    zone_name = shifted_zone("UTC" if tz is None else tz).key
    chart = checked(ChartState, {} if state is None else state)
    title = title or (result.manifest and result.manifest.name) or result.definition.name
    run, paintings = run_scene(result), {}
    for layer in [study["layer"] for study in run["studies"] if "layer" in study]:
        paintings[layer], problems = paint_whole_run(result, layer, runtime or default_runtime())
        run["problems"] += problems
    scene = {
        "title": title,
        "zone": zone_name,
        "params": result.params,
        "market": market_scene(result.market),
        "run": run,
        "state": state_scene(chart, result.market),
        "paintings": paintings,
    }
    return _document().render(title, scene)


def render_inline(result: "Result", *, height: int = 560, **options: Any) -> str:
    """The page in a frame that cannot reach the notebook around it. `options` are those of `render_html`."""
    return (
        '<iframe title="Chart" sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
        f'style="width:100%;height:{int(height)}px;border:0;outline:1px solid #8884" '
        f'srcdoc="{html.escape(render_html(result, **options))}"></iframe>'
    )
