"""Binance, Coinbase Exchange, Kraken and Yahoo on loopback, as the sources of ccxt and yfinance expect them.

Import the `services` fixture. It sends every request of both libraries here before they make their first, and
fails a test in which anything connects elsewhere.
"""

import ipaddress
import json
import os
import socket
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote, urlsplit
from zoneinfo import ZoneInfo

import pytest

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
UNITS = {"s": 1000, "m": MINUTE, "h": HOUR, "d": DAY}
FORMING_CLOSE = 7.0
"""The close and low of any bar that is still forming. No closed bar is near it."""
HOURS = {
    "SPY": ("America/New_York", 570, 960),
    "QQQ": ("America/New_York", 570, 960),
    "7203.T": ("Asia/Tokyo", 540, 900),
}


def ms(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() * 1000)


def price(time):
    """The open of the bar at that time. Its high is 2 more, its low 1 less, and its close 1 more."""
    return 100.0 + time // MINUTE % 97


class Services:
    def __init__(self):
        self.now = ms("2024-03-13T15:02:30")
        """The host's clock."""
        self.behind = 0
        """How far the services' quotes and clocks are behind the host's."""
        self.listed = 0
        self.holes = []
        self.blank = set()
        """The times of bars that are sent without prices."""
        self.repeats = False
        self.factor = 1.0
        self.revised = {}
        """Closes by time."""
        self.failures = []
        """The status, headers and body of the next replies to requests for bars. None lets one through."""
        self.is_down = False
        self.requests = []
        """The query of each request for bars."""
        self.hosts = set()
        self.pauses = []
        """The seconds that onbar waited for, which pass at once."""
        self.throttles = []
        """The same for ccxt."""

    def row(self, time, step, closes=None):
        open = price(time)
        if time in self.blank:
            return [time, None, None, None, None, None]
        if (closes or time + step) > self.now - self.behind:
            return [time, open, open, FORMING_CLOSE, FORMING_CLOSE, 1]
        prices = open, open + 2, open - 1, self.revised.get(time, open + 1)
        return [time, *(each * self.factor for each in prices), 10]

    def exists(self, time):
        return self.listed <= time <= self.now - self.behind and not any(a <= time < b for a, b in self.holes)

    def candles(self, first, last, step):
        times = range(-(-max(first, self.listed) // step) * step, min(last, self.now) + 1, step)
        rows = [self.row(time, step) for time in times if self.exists(time)]
        return rows[:2] + rows[1:] if self.repeats else rows

    def answer(self, host, path, query):
        self.hosts.add(host)
        if path.endswith(("/klines", "/candles", "/OHLC")) or "period1" in query:
            self.requests.append(query)
            if self.failures and (failure := self.failures.pop(0)):
                return failure
        service = next(name for name in ("binance", "coinbase", "kraken", "yahoo") if name in host)
        reply = getattr(self, service)(host, path, query)
        return reply if isinstance(reply, tuple) else (200, {}, reply)

    def binance(self, host, path, query):
        """Gives the next 1,000 bars, however far away they are."""
        if path.endswith("/exchangeInfo"):
            filters = [{"filterType": "PRICE_FILTER", "tickSize": "0.01"}]
            pair = {"quoteAsset": "USDT", "status": "TRADING", "filters": filters}
            pairs = [{"symbol": f"{base}USDT", "baseAsset": base, **pair} for base in ("BTC", "ETH")]
            return {"symbols": pairs if host == "api.binance.com" else []}
        step = int(query["interval"][:-1]) * UNITS[query["interval"][-1]]
        rows = self.candles(int(query["startTime"]), self.now, step)[: min(int(query["limit"]), 1000)]
        return [[time, *(each and str(each) for each in rest), time + step - 1] for time, *rest in rows]

    def coinbase(self, host, path, query):
        """Gives a window of at most 300 bars, newest first."""
        if path == "/currencies":
            return []
        if path == "/products":
            return [{"id": "BTC-USD", "status": "online", "quote_increment": "0.01"}]
        step, first, last = int(query["granularity"]) * 1000, ms(query["start"]), ms(query["end"])
        if last - first > 300 * step:
            return 400, {}, {"message": "granularity too small for the requested time range"}
        rows = self.candles(first, last, step)[::-1]
        return [
            [time // 1000, low, high, open, close, volume] for time, open, high, low, close, volume in rows
        ]

    def kraken(self, host, path, query):
        """Has only its last 720 bars."""
        result = {}
        if path.endswith("/AssetPairs"):
            result = {"XXBTZUSD": {"altname": "XBTUSD", "base": "XBT", "quote": "USD", "pair_decimals": 1}}
        elif path.endswith("/OHLC"):
            step = int(query["interval"]) * MINUTE
            rows = self.candles(int(query["since"]) * 1000 + 1, self.now, step)[-720:]
            result = {
                "XXBTZUSD": [[row[0] // 1000, *map(str, row[1:5]), "0", str(row[5]), 1] for row in rows]
            }
        return {"error": [], "result": result}

    def yahoo(self, host, path, query):
        if path.endswith("/getcrumb"):
            return "a-crumb"
        if host == "fc.yahoo.com":
            return 404, {"Set-Cookie": "A3=a-cookie; Path=/"}, ""
        if path == "/consent":
            return "<html></html>"
        if path == "/v7/finance/quote":
            return {"quoteResponse": {"result": [], "error": None}}
        if query.get("crumb") != "a-crumb":
            return 401, {}, {"finance": {"result": None, "error": {"description": "Invalid Crumb"}}}
        if (symbol := unquote(path.rpartition("/")[2])) not in HOURS:
            return _yahoo_error(404, "No data found, symbol may be delisted")
        meta = {"instrumentType": "ETF", "currency": "USD", "exchangeTimezoneName": HOURS[symbol][0]}
        if "period1" not in query:
            return {"chart": {"result": [{"meta": meta}], "error": None}}
        first, stop, interval = int(query["period1"]) * 1000, int(query["period2"]) * 1000, query["interval"]
        step = int(interval[:-1]) * UNITS[interval[-1]]
        days = {"1m": 30, "1h": 730, "1d": 40_000}.get(interval, 60)
        if first < self.now - days * DAY:
            return _yahoo_error(422, f"The requested range must be within the last {days} days.")
        if interval == "1m" and stop - first > 8 * DAY:
            return _yahoo_error(422, "Only 8 days worth of 1m granularity data are allowed per request.")
        if stop < self.listed:
            return _yahoo_error(400, f"Data doesn't exist for startDate = {first}, endDate = {stop}")
        return {"chart": {"result": [self._chart(symbol, meta, first, stop, step)], "error": None}}

    def _chart(self, symbol, meta, first, stop, step):
        quoted_at = self.now - self.behind
        _, closes = [*_sessions(symbol, quoted_at - 5 * DAY, quoted_at)][-1]
        last_trade = min(quoted_at, closes)
        meta["regularMarketTime"] = last_trade // 1000
        sessions = [*_sessions(symbol, first, stop)]
        rows = [
            self.row(time, step, min(time + step, closes))
            for opens, closes in sessions
            for time in range(opens, closes, step)
            if first <= time < stop and self.exists(time)
        ]
        if not rows:
            return {"meta": meta, "indicators": {"quote": [{}]}}
        if step < DAY:
            zone = {"timezone": "X", "gmtoffset": 0}
            meta["tradingPeriods"] = [[{"start": a // 1000, "end": b // 1000, **zone}] for a, b in sessions]
            # The latest trade is a row of its own, whatever span was asked for.
            rows = rows[:1] * self.repeats + rows + [[last_trade, *[FORMING_CLOSE] * 4, 0]]
        times, *columns = map(list, zip(*rows, strict=True))
        quote = dict(zip(("open", "high", "low", "close", "volume"), columns, strict=True))
        adjusted = [close and close * 0.9 for close in quote["close"]]
        indicators = {"quote": [quote], "adjclose": [{"adjclose": adjusted}]}
        return {"meta": meta, "timestamp": [time // 1000 for time in times], "indicators": indicators}


def _yahoo_error(status, description):
    return status, {}, {"chart": {"result": None, "error": {"description": description}}}


def _sessions(symbol, first, stop):
    name, *minutes = HOURS[symbol]
    day = datetime.fromtimestamp(first / 1000, ZoneInfo(name)).replace(
        hour=0, minute=0, second=0, microsecond=0
    )
    while True:
        opens, closes = (int((day + timedelta(minutes=each)).timestamp() * 1000) for each in minutes)
        if opens >= stop:
            return
        if day.weekday() < 5:
            yield opens, closes
        day += timedelta(1)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        services, url = self.server.services, urlsplit(self.path)
        if services.is_down:
            return
        _, host, path = url.path.split("/", 2)
        status, headers, body = services.answer(host, f"/{path}", dict(parse_qsl(url.query)))
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response_only(status)
        date = formatdate((services.now - services.behind) / 1000, usegmt=True)
        for name, value in {"Date": date, "Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)


def _confine(monkeypatch, port):
    """Rewrites each URL to the stand-ins. Returns the list of whatever was refused for going elsewhere."""
    import curl_cffi
    import requests

    refused = []

    def require_loopback(host):
        try:
            is_loopback = ipaddress.ip_address(host).is_loopback
        except ValueError:
            is_loopback = False
        if not is_loopback:
            refused.append(host)
            pytest.fail(f"a connection to {host} was attempted")

    def before(owner, name, check):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, **named: check(*given) or original(*given, **named))

    def check_address(connection, address):
        if connection.family != socket.AF_UNIX:
            require_loopback(address[0])

    # libcurl opens its own sockets, so it is checked where it is given an address.
    def check_option(_, option, value):
        if option in (curl_cffi.CurlOpt.URL, curl_cffi.CurlOpt.PROXY) and value:
            require_loopback(urlsplit(os.fsdecode(value)).hostname)

    before(socket, "getaddrinfo", lambda host, *_: require_loopback(host))
    before(socket.socket, "connect", check_address)
    before(socket.socket, "connect_ex", check_address)
    before(curl_cffi.Curl, "setopt", check_option)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)

    def redirected(request):
        def send(session, method, url, *given, **named):
            local = url.replace("https://", f"http://127.0.0.1:{port}/", 1)
            return request(session, method, local + "/" * (url.count("/") == 2), *given, **named)

        return send

    for session in (requests.Session, curl_cffi.requests.Session):
        monkeypatch.setattr(session, "request", redirected(session.request))
    return refused


@pytest.fixture
def services(monkeypatch, tmp_path, tmp_path_factory):
    import yfinance

    from onbar.market.fetching import lookup, retrying

    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.services = state = Services()
    refused = _confine(monkeypatch, server.server_port)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yfinance.set_tz_cache_location(str(tmp_path_factory.getbasetemp() / "yfinance"))
    type(yfinance.data.YfData)._instances.clear()
    lookup._built_in.cache_clear()
    monkeypatch.setenv("ONBAR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(time, "time_ns", lambda: state.now * 1_000_000)
    monkeypatch.setattr(retrying, "pause", state.pauses.append)
    monkeypatch.setattr(
        import_module("ccxt.base.exchange"),
        "time",
        SimpleNamespace(**vars(time) | {"sleep": state.throttles.append}),
    )
    yield state
    server.shutdown()
    server.server_close()
    assert not refused
