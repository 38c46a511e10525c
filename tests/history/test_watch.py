import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import onbar
from onbar import history
from onbar.history.watching import watch
from onbar.history.webhook import Webhook

SECRET = "whsec_c2VjcmV0IGZvciBhIHRlc3Q="
FLOW = "examples/opening-range-break"


def test_restarts_equal_one_run_and_the_receiver_gets_every_alert(tmp_path):
    verifier = pytest.importorskip("standardwebhooks").Webhook(SECRET)
    received, is_up = {}, False

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            if is_up:
                received[self.headers["webhook-id"]] = verifier.verify(body, dict(self.headers))
            self.send_response(204 if is_up else 503)
            self.end_headers()

    bars = onbar.preset("equity-5m")[:900]
    expected = onbar.run(onbar.load(FLOW), bars).events
    with HTTPServer(("127.0.0.1", 0), Receiver) as server, onbar.Store(tmp_path / "s.db") as store:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        store.publish(FLOW, "orb")
        hooks, notices = [Webhook(f"http://127.0.0.1:{server.server_port}/token", SECRET)], []

        def start(feed, at):
            options = {"symbol": bars.symbol, "timeframe": "5m", "webhooks": hooks, "warn": notices.append}
            return list(watch(store, "orb", feed, now=int(bars.time[at]), **options))

        first = start([bars[:200], bars[200:400]], 200)
        is_up = True
        second = start([bars[300:700], bars[700:]], 700)
        server.shutdown()
        stored = history.events(store, "orb").events
        assert [(e.bar_index, e.payload) for e in stored] == [(e.bar_index, e.payload) for e in expected]
        wanted = [(e.bar_index, 400 <= e.bar_index < 700) for e in expected if e.bar_index >= 200]
        assert first and [(a["bar_index"], a["late"]) for a in first + second] == wanted
        assert received == {a["id"]: a for a in first + second}
        assert any(n.code == "alert_pending" for n in notices) and "token" not in str(notices)
        halved = [getattr(bars, name) / 2 for name in ("open", "high", "low", "close", "volume")]
        with pytest.raises(onbar.DataError, match="differs from the stored"):
            start([onbar.Bars(bars.time, *halved, timeframe="5m")], 899)
