"""Finds the provider that a name such as binance:BTC/USDT stands for."""

import re
from collections.abc import Mapping
from functools import cache

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError
from onbar.market.fetching.crypto import CcxtProvider
from onbar.market.fetching.paged import library
from onbar.market.providers import Provider

# A provider's name has two letters or more, which tells it from a drive of Windows.
_MARKET = re.compile(r"([A-Za-z][A-Za-z0-9_-]{1,39}):([^\s/\\]\S{0,59})")


def names_a_market(text: str) -> bool:
    return _MARKET.fullmatch(text) is not None


def split_market(market: str) -> tuple[str, str]:
    """The provider's name and the symbol, which may hold a colon of its own."""
    if not isinstance(market, str) or not (found := _MARKET.fullmatch(market.strip())):
        raise UsageError(
            f'a market is PROVIDER:SYMBOL, such as binance:BTC/USDT or yahoo:SPY, not "{market!s:.100}"'
        )
    return found[1].lower(), found[2]


def find_provider(market: str, providers: Mapping[str, Provider] | None = None) -> tuple[Provider, str]:
    """The provider and the symbol of PROVIDER:SYMBOL. `providers` are a host's own. It makes no request."""
    name, symbol = split_market(market)
    own = {each.lower(): provider for each, provider in (providers or {}).items()}
    return own[name] if name in own else _built_in(name), symbol


@cache
def _built_in(name: str) -> Provider:
    """One for each process, so that its symbols share a rate limit and one list of markets."""
    if name == "yahoo":
        from onbar.market.fetching.yahoo import YahooProvider

        return YahooProvider()
    ccxt = library("ccxt")
    if name not in ccxt.exchanges:
        repair = (
            did_you_mean(name, ["yahoo", *ccxt.exchanges])
            or "give yahoo, or an exchange's id in ccxt, such as binance, kraken or coinbaseexchange"
        )
        raise UsageError(f'"{name}" is not a provider; {repair}')
    # By default ccxt ignores HTTPS_PROXY and its like.
    return CcxtProvider(getattr(ccxt, name)({"requests_trust_env": True}))
