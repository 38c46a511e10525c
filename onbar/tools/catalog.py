"""The built-in tools. A module is imported when its tool is wanted, since a command may call just one."""

from importlib import import_module

from onbar.tools.markets import Markets
from onbar.tools.registry import Tool

_MODULES = {
    "get_flow_state": "authoring.draft",
    "get_flow_files": "authoring.draft",
    "apply_flow_edits": "authoring.draft",
    "lint_flow": "authoring.checks",
    "typecheck_flow": "authoring.checks",
    "read_flow_dsl": "authoring.manual",
    "dry_run_flow": "authoring.dry_run",
    "test_flow": "authoring.testing",
    "bench_layer": "authoring.layers",
    "dry_run_layer_paint": "authoring.layers",
    "wait_for_preview": "authoring.inspection",
    "inspect_preview": "authoring.inspection",
    "query_events": "authoring.events",
    "explain_bar": "authoring.explaining",
    "probe_flow": "authoring.explaining",
    "get_flow_logs": "authoring.explaining",
    "search_indicators": "authoring.dependencies",
    "resolve_dependency_contract": "authoring.dependencies",
    "request_add_indicator": "authoring.dependencies",
    "update_title": "authoring.draft",
    "list_revisions": "authoring.revisions",
    "restore_revision": "authoring.revisions",
    "set_indicators": "charting.indicators",
    "add_moving_average": "charting.indicators",
    "remove_moving_average": "charting.indicators",
    "add_drawing": "charting.drawings",
    "update_drawing": "charting.drawings",
    "remove_drawings": "charting.drawings",
    "add_price_level": "charting.price_levels",
    "remove_price_levels": "charting.price_levels",
    "set_viewport": "charting.view",
    "set_chart_display": "charting.view",
    "get_market_context": "charting.view",
    "get_chart_state": "charting.view",
}
"""Where each tool is, in the order in which a model meets them."""

WITHOUT_MARKET = frozenset(
    {
        "get_flow_files",
        "apply_flow_edits",
        "update_title",
        "lint_flow",
        "typecheck_flow",
        "read_flow_dsl",
        "restore_revision",
        "search_indicators",
        "resolve_dependency_contract",
        "request_add_indicator",
    }
)
"""The tools whose results do not depend on the chart's market."""


def fixed_tool(name: str) -> Tool | None:
    """A built-in tool that is the same in every toolbox. The dry run's schema names the markets."""
    if name not in _MODULES or name == "dry_run_flow":
        return None
    found: Tool = getattr(import_module(f"onbar.tools.{_MODULES[name]}"), name)
    return found


def built_in_tools(markets: Markets) -> list[Tool]:
    from onbar.tools.authoring.dry_run import dry_run_tool

    return [fixed_tool(name) or dry_run_tool(markets) for name in _MODULES]
