"""Bars, the readers that make them, timeframes and preset markets."""

from onbar.market.bars import Bars
from onbar.market.presets import DEFAULT_PRESET, PRESETS, preset
from onbar.market.read import read_bars
from onbar.market.timeframe import Timeframe

__all__ = ["DEFAULT_PRESET", "PRESETS", "Bars", "Timeframe", "preset", "read_bars"]
