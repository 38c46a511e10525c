"""Layers for a page. The sandbox paints them, and the page only replays the commands."""

import math
from typing import TYPE_CHECKING

from onbar.chart.page.run_scene import problem
from onbar.chart.page.scene import Scene

if TYPE_CHECKING:
    from onbar.runtime import Painting, Result, Runtime

_PIXELS_A_BAR = 6
_HEIGHT = 600
_WIDEST = 8000
_BARS_A_STRETCH = 200
_MOST_STRETCHES = 16
_MOST_COMMANDS = 200_000


def painting_scene(painting: "Painting") -> Scene:
    view = painting.view
    return {
        "view": {
            "width": view.width,
            "height": view.height,
            "start": view.start,
            "end": view.end,
            "priceMin": view.price_min,
            "priceMax": view.price_max,
            "logScale": view.log_scale,
        },
        "commands": painting.commands,
    }


def painting_problems(layer: str, painting: "Painting") -> list[Scene]:
    return [
        {
            **problem("error", f'The layer "{layer}" failed: {failure.message}'),
            **{"path": failure.path, "line": failure.line, "column": failure.column},
        }
        for failure in painting.failures
    ]


def paint_whole_run(result: "Result", layer: str, runtime: "Runtime") -> tuple[list[Scene], list[Scene]]:
    """Paintings of adjoining stretches of bars, oldest first, and the problems met.

    A file has no server to ask, so each stretch is painted ahead, at about the zoom of a first view.
    The latest comes first, because the painting stops at a failure or when the file would grow too large.
    """
    from onbar.runtime import View

    times = result.market.time
    length = max(_BARS_A_STRETCH, math.ceil(len(times) / _MOST_STRETCHES))
    paintings: list[Scene] = []
    commands = 0
    for end in range(len(times), 0, -length):
        if commands > _MOST_COMMANDS:
            cut = f'The layer "{layer}" draws too much for one file, so its oldest {end:,} bars are left out.'
            return paintings, [problem("warning", cut)]
        stretch = times[max(0, end - length) : end]
        width = min(_WIDEST, _PIXELS_A_BAR * max(len(stretch), 1 if paintings else _BARS_A_STRETCH))
        painting = runtime.paint(result, layer, View(width, _HEIGHT, int(stretch[0]), int(stretch[-1])))
        paintings.insert(0, painting_scene(painting))
        commands += len(painting.commands)
        if painting.failures:
            return paintings, painting_problems(layer, painting)
    return paintings, []
