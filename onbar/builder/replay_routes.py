"""The page's questions that replay the preview: one bar, the funnel, and the logs of a span."""

from typing import TYPE_CHECKING, Any

from fastapi import APIRouter
from fastapi.responses import Response

from onbar.builder.routes import reply
from onbar.builder.threads import OwnThreadRoute
from onbar.chart.state import Part, TimeMs, TimeRange
from onbar.core.errors import UsageError
from onbar.market import Bars
from onbar.tools import Toolbox

if TYPE_CHECKING:
    from onbar.runtime.explaining.records import Condition, Explanation, Funnel

_MOST_CONDITIONS = 200
_MOST_LOG_LINES = 2000


class Moment(Part):
    time: TimeMs


class Scope(Part):
    view: TimeRange | None = None


def replay_routes(box: Toolbox) -> APIRouter:
    router = APIRouter(route_class=OwnThreadRoute)

    def previewed() -> tuple[int, dict[str, Any]]:
        """The revision that the chart shows, and the runtime's arguments that repeat its run."""
        preview = box.preview.wait()
        if preview is None or preview.result is None:
            raise UsageError("This revision has not run, so there is nothing to replay.")
        result, bars = preview.result, box.markets.bars(preview.market)
        arguments = {"definition": result.definition, "bars": bars, "params": result.params}
        return preview.revision, {**arguments, "resolver": box.store, "others": box.markets.others(bars)}

    @router.post("/explain")
    def explain(asked: Moment) -> Response:
        revision, arguments = previewed()
        found: Explanation = box.runtime.explain(at=asked.time, **arguments)
        events = [
            {
                "event": each.event,
                "outcome": each.outcome,
                "oncePer": each.once_per,
                "conditions": [
                    _condition(step, each.blocked_by) for step in each.decided_by[-_MOST_CONDITIONS:]
                ],
            }
            for each in found.events
        ]
        return reply(
            {
                "revision": revision,
                "barTime": found.bar_time,
                "events": events,
                "conditions": [_condition(each, None) for each in found.conditions[:_MOST_CONDITIONS]],
                "conditionsTotal": len(found.conditions) + found.conditions_dropped,
                "logs": [log.message for log in found.logs[:_MOST_LOG_LINES]],
                "notes": _notes(found),
            }
        )

    @router.post("/funnel")
    def funnel(scope: Scope) -> Response:
        revision, arguments = previewed()
        window = _window(arguments["bars"], scope.view) if scope.view else {}
        found: Funnel = box.runtime.explain(**arguments, **window)
        events = [each.to_dict() for each in found.funnel]
        return reply({"revision": revision, "bars": found.bars, "events": events, "notes": _notes(found)})

    @router.post("/logs")
    def logs(view: TimeRange) -> Response:
        _, arguments = previewed()
        found = box.runtime.logs(**arguments, **_window(arguments["bars"], view))
        kept = [log.to_dict() for log in found.logs[:_MOST_LOG_LINES]]
        return reply({"logs": kept, "logsDropped": found.logs_dropped + len(found.logs) - len(kept)})

    return router


def _window(bars: Bars, view: TimeRange) -> dict[str, Any]:
    """A view may reach past the bars, or lie wholly beside them. Then it stands for the nearest."""
    first, last = (
        min(max(time, int(bars.time[0])), int(bars.time[-1])) for time in (view.start_ms, view.end_ms)
    )
    return {"start": first, "end": last + 1}


def _condition(condition: "Condition", blocker: "Condition | None") -> dict[str, Any]:
    values = [
        [each.source, f"{each.value:.10g}" if isinstance(each.value, float) else each.text]
        for each in condition.values
    ]
    return {**condition.to_dict(), "values": values, "blocks": condition is blocker}


def _notes(found: "Explanation | Funnel") -> list[str]:
    failures = (f"{each.path}:{each.line}: {each.message}" for each in found.failures[:5])
    return [*failures, *(each.message for each in found.warnings[:5])]
