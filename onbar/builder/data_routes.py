"""Makes a market of a file that the user picked in the browser, or of a provider's that they named."""

import io
import itertools
import threading
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import Base64Bytes, Field

from onbar.builder.routes import Name, reply
from onbar.chart.state import Part
from onbar.market import Bars
from onbar.market.anomalies import anomalies
from onbar.market.fetching import fetch_bars
from onbar.market.read import read_file
from onbar.market.reading.options import Options
from onbar.tools.markets import Markets

MOST_FILE_BYTES = 100 * 2**20


class Upload(Part):
    name: Annotated[str, Field(min_length=1, max_length=255)]
    content: Base64Bytes
    options: Annotated[str, Field(max_length=2000)] = ""


class Named(Part):
    market: Name
    tf: Name = ""
    last: Name = ""


def data_routes(markets: Markets, parse_options: Callable[[str], Options]) -> APIRouter:
    router = APIRouter()
    naming = threading.Lock()

    @router.post("/data")
    def open_file(upload: Upload) -> Response:
        file = io.BytesIO(upload.content)
        file.name = upload.name
        return offer(upload.name, read_file(file, parse_options(upload.options)))

    @router.post("/fetch")
    def fetch(named: Named) -> Response:
        bars = fetch_bars(named.market, named.tf or None, last=named.last or None)
        return offer(f"{named.market} {bars.timeframe}", bars)

    def offer(wanted: str, bars: Bars) -> Response:
        # Runs are kept by their market's name, so a name never passes to other bars.
        names = itertools.chain([wanted], (f"{wanted} ({count})" for count in itertools.count(2)))
        with naming:
            name = next(each for each in names if each not in markets.descriptions)
            markets.add(name, bars)
        warnings = [notice.message for notice in (*bars.warnings, *anomalies(bars))]
        return reply({"market": name, "description": markets.descriptions[name], "warnings": warnings})

    return router
