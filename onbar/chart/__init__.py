"""The chart state, its indicators, and what a model is told about a market."""

from onbar.chart.describe import describe_chart
from onbar.chart.levels import SwingLevel, find_swing_levels
from onbar.chart.readings import (
    format_interval,
    infer_step_ms,
    latest_atr,
    latest_ma,
    latest_macd,
    latest_rsi,
)
from onbar.chart.state import ChartState, PriceLine

__all__ = [
    "ChartState",
    "PriceLine",
    "SwingLevel",
    "describe_chart",
    "find_swing_levels",
    "format_interval",
    "infer_step_ms",
    "latest_atr",
    "latest_ma",
    "latest_macd",
    "latest_rsi",
]
