"""What the host and the engine must agree on. The values are in constants.json, which both read."""

import json
from pathlib import Path

_VALUES = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))

SLICE_BARS: int = _VALUES["SLICE_BARS"]
EARLIEST_TIME: int = _VALUES["EARLIEST_TIME"]
LATEST_TIME: int = _VALUES["LATEST_TIME"]
"""Every time is in the years 1700 to 2199."""
COLOR_PATTERN: str = _VALUES["COLOR_PATTERN"]
COLOR_FORMS: str = _VALUES["COLOR_FORMS"]

MOST_ACTIVE_ITEMS: int = _VALUES["MOST_ACTIVE_ITEMS"]
"""Of one output. Beyond it, the oldest is evicted."""
MOST_TABLE_ROWS: int = _VALUES["MOST_TABLE_ROWS"]
MOST_TABLE_COLUMNS: int = _VALUES["MOST_TABLE_COLUMNS"]
LEAST_WIDTH: float = _VALUES["LEAST_WIDTH"]
MOST_WIDTH: float = _VALUES["MOST_WIDTH"]
"""Of an output's stroke, in pixels."""
MOST_FAILED_BARS: int = _VALUES["MOST_FAILED_BARS"]
FAILURE_WINDOW_BARS: int = _VALUES["FAILURE_WINDOW_BARS"]
"""A run stops once MOST_FAILED_BARS fail among this many bars."""
MOST_QUESTIONS: int = _VALUES["MOST_QUESTIONS"]
"""About zones and calendars, in one call."""
MOST_ISSUES: int = _VALUES["MOST_ISSUES"]
MOST_WARNINGS: int = _VALUES["MOST_WARNINGS"]
MOST_TRACED_CONDITIONS: int = _VALUES["MOST_TRACED_CONDITIONS"]
"""On one bar. Beyond it, an explanation lists only results that are new, up to as many again."""
MOST_TRACED_CALL_DEPTH: int = _VALUES["MOST_TRACED_CALL_DEPTH"]

MOST_WARMUP_BARS: int = _VALUES["MOST_WARMUP_BARS"]
MOST_WARMUP_DAYS: int = _VALUES["MOST_WARMUP_DAYS"]
MOST_LOOKBACK_BARS: int = _VALUES["MOST_LOOKBACK_BARS"]
DEFAULT_LOOKBACK_BARS: int = _VALUES["DEFAULT_LOOKBACK_BARS"]

ROW_COLUMNS: dict[str, list[str]] = _VALUES["ROW_COLUMNS"]
"""Of the rows that a dependency passes to its dependents. Other tables begin with the same two columns."""
