"""The built-in tools, in the order in which a model meets them."""

from onbar.tools.authoring import (
    checks,
    dependencies,
    draft,
    dry_run,
    events,
    explaining,
    inspection,
    layers,
    manual,
    revisions,
    testing,
)
from onbar.tools.charting import drawings, indicators, price_levels, view
from onbar.tools.markets import Markets
from onbar.tools.registry import Tool

WITHOUT_MARKET = frozenset(
    tool.name
    for tool in (
        draft.get_flow_files,
        draft.apply_flow_edits,
        draft.update_title,
        checks.lint_flow,
        checks.typecheck_flow,
        manual.read_flow_dsl,
        revisions.restore_revision,
        dependencies.search_indicators,
        dependencies.resolve_dependency_contract,
        dependencies.request_add_indicator,
    )
)
"""The tools whose results do not depend on the chart's market."""


def built_in_tools(markets: Markets) -> list[Tool]:
    return [
        draft.get_flow_state,
        draft.get_flow_files,
        draft.apply_flow_edits,
        checks.lint_flow,
        checks.typecheck_flow,
        manual.read_flow_dsl,
        dry_run.dry_run_tool(markets),
        testing.test_flow,
        layers.bench_layer,
        layers.dry_run_layer_paint,
        inspection.wait_for_preview,
        inspection.inspect_preview,
        events.query_events,
        explaining.explain_bar,
        explaining.probe_flow,
        explaining.get_flow_logs,
        dependencies.search_indicators,
        dependencies.resolve_dependency_contract,
        dependencies.request_add_indicator,
        draft.update_title,
        revisions.list_revisions,
        revisions.restore_revision,
        indicators.set_indicators,
        indicators.add_moving_average,
        indicators.remove_moving_average,
        drawings.add_drawing,
        drawings.update_drawing,
        drawings.remove_drawings,
        price_levels.add_price_level,
        price_levels.remove_price_levels,
        view.set_viewport,
        view.set_chart_display,
        view.get_market_context,
        view.get_chart_state,
    ]
