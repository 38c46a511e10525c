"""Stand-ins that the tests of a watch share: a clock, a provider and a receiver on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np

from tests.history.flows import altered

SECRET = "whsec_c2VjcmV0IGZvciBhIHRlc3Q="
PRICES = ("open", "high", "low", "close")


class Clock:
    """Also a watch's `stop`: a wait moves it on, and it is set from `until` on."""

    def __init__(self, now, until):
        self.now, self.until = int(now), int(until)

    def __call__(self):
        return self.now

    def wait(self, seconds):
        self.now += round(seconds * 1000)

    def is_set(self):
        return self.now >= self.until

    def options(self):
        return {"clock": self, "stop": self}


class Exchange:
    """Gives what `view(now)` has, with other prices in the forming bar."""

    def __init__(self, view):
        self.view = view if callable(view) else lambda _: view
        self.requests = 0

    def fetch(self, symbol, timeframe, start, end):
        self.requests += 1
        bars = self.view(end)
        bars = bars[int(np.searchsorted(bars.time, start)) : int(np.searchsorted(bars.time, end))]
        return scaled(bars, np.where(bars.close_time > end, 3, 1)) if len(bars) else None


def scaled(bars, factor):
    return altered(bars, **{name: getattr(bars, name) * factor for name in PRICES})


@contextmanager
def receiver():
    """`posts` has the headers and the body of what it accepted, which it does while `is_up`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body, is_up = self.rfile.read(size := int(self.headers["content-length"])), server.is_up
            if is_up and len(body) == size:
                server.posts.append((self.headers, body))
            self.send_response(200 if is_up else 503)
            self.end_headers()

        def handle(self):
            # A sender may be killed at any point of its request.
            with suppress(OSError, TypeError):
                super().handle()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.is_up, server.posts = True, []
        server.address = f"127.0.0.1:{server.server_port}"
        server.bodies = lambda: [json.loads(body) for _, body in server.posts]
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
