"""Bars from a provider, by a name such as binance:BTC/USDT. docs/providers.md is the manual."""

from onbar.market.fetching.fetch import fetch_bars
from onbar.market.fetching.lookup import find_provider
from onbar.market.fetching.retrying import ProviderUnavailableError

__all__ = ["ProviderUnavailableError", "fetch_bars", "find_provider"]
