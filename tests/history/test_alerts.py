import base64
import hmac
import logging
import subprocess
import sys
import time

import pytest

import onbar
from onbar import history
from onbar.history import Notifier, Webhook, delivery
from onbar.history.delivery import unlogged
from tests.history.flows import BARS, CROSS
from tests.history.watching import SECRET, receiver
from tests.store.databases import contents

FLOW = onbar.Definition(CROSS, name="cross")
HOSTILE = "<b>x</b> **y** @everyone <!channel> [a](https://example.invalid)"


def emitting(label, times=1):
    text = f"""
meta({{ kind: "flow", name: "Loud" }});
events.declare({{ id: "ping" }});
export function onBar(ctx) {{
  for (let i = 0; i < {times}; i++) ctx.emit("ping", {{ label: {label!r} }});
}}"""
    return onbar.Definition({"main.js": text}, name="loud")


@pytest.fixture
def server():
    with receiver() as running:
        yield running


@pytest.fixture
def start(tmp_path, runtime):
    def run(flow, feed, destinations, store=None):
        options = {"symbol": "A", "timeframe": "5m", "runtime": runtime, "warn": run.notices.append}
        options |= {"destinations": destinations, "clock": lambda: 0}
        return list(history.watch_bars(store or local, flow, feed, **options))

    run.notices = []
    with onbar.Store(tmp_path / "alerts.db") as local:
        yield run


def test_a_webhook_is_signed_by_the_standard_webhooks_scheme(start, server):
    alerts = start(FLOW, BARS[:80], [Webhook(f"http://{server.address}/", SECRET)])
    assert server.bodies() == alerts != []
    for (headers, body), alert in zip(server.posts, alerts, strict=True):
        signed = f"{alert['id']}.{headers['webhook-timestamp']}.".encode() + body
        signature = base64.b64encode(hmac.digest(b"secret for a test", signed, "sha256")).decode()
        assert (headers["webhook-id"], headers["webhook-signature"]) == (alert["id"], f"v1,{signature}")
        assert abs(int(headers["webhook-timestamp"]) - time.time()) < 300


def test_alerts_wait_for_the_receiver_and_no_secret_shows(start, server, store, location, caplog):
    caplog.set_level(1)
    both = [
        Webhook(f"http://{server.address}/t0ken", SECRET),
        Notifier(f"json://me:t0ken@{server.address}/t0ken"),
    ]
    server.is_up = False
    alerts = start(FLOW, BARS[:40], both, store)
    waiting = contents(location)
    assert len(waiting["onbar_alerts"]) == 2 * len(alerts) > 0
    assert {notice.code for notice in start.notices} == {"alert_pending"}
    server.is_up = True
    start(FLOW, [], both, store)
    assert [body for body in server.bodies() if "id" in body] == alerts
    assert [b["message"].split()[-1] for b in server.bodies() if "message" in b] == [a["id"] for a in alerts]
    assert not contents(location)["onbar_alerts"]
    shown = f"{waiting} {start.notices} {caplog.text}"
    assert "t0ken" not in shown and SECRET[6:] not in shown


def test_only_what_is_logged_during_a_send_is_dropped(caplog):
    logger = logging.getLogger("httpx")
    with unlogged():
        logger.warning("dropped")
    logger.warning("kept")
    assert caplog.messages == ["kept"]


@pytest.mark.parametrize("make", [Notifier, lambda url: Webhook(url, SECRET)])
def test_a_bad_url_is_refused_and_not_shown(make, caplog):
    with pytest.raises(onbar.UsageError) as refusal:
        make("nowhere://t0ken")
    assert "t0ken" not in f"{refusal.value} {caplog.text}"


def test_forget_takes_the_start_and_the_waiting_alerts_of_that_collection(start, server, store, location):
    server.is_up, hooks = False, [Webhook(f"http://{server.address}/", SECRET)]
    start(FLOW, BARS[:40], hooks, store)
    start(emitting("x"), BARS[:3], hooks, store)
    assert len(history.forget(store, "cross")) == 1
    left = contents(location)
    # The other collection keeps its first start and its source.
    assert (len(left["onbar_watches"]), len(left["onbar_alerts"])) == (2, 3)


@pytest.mark.parametrize(
    ("url", "field", "wanted"),
    [
        ("json://{}/", "message", "<b>x</b> **y** @everyone"),
        ("json://{}/?format=html", "message", "&lt;b&gt;x&lt;/b&gt;"),
        ("json://{}/?format=markdown", "message", r"\*\*y\*\*"),
        ("mmost://{}/token", "text", r"\<b\>x\</b\> \*\*y\*\*"),
    ],
)
def test_a_label_stays_text(start, server, url, field, wanted):
    start(emitting(HOSTILE), BARS[:1], [Notifier(url.format(server.address))])
    (body,) = server.bodies()
    assert wanted in body[field].replace("\u200b", "")
    assert not any(markup in body[field] for markup in ("@everyone", "<!channel", "](", "://"))


def test_a_bars_flood_is_capped_with_a_summary(start, server):
    alerts = start(emitting("x", 26), BARS[:1], [Webhook(f"http://{server.address}/", SECRET)])
    *single, summary = server.bodies()
    assert len(alerts) == 26 and single == alerts[:20]
    assert (summary["type"], summary["counts"]) == ("summary", [{"symbol": "A", "event": "ping", "count": 6}])


def test_people_get_ten_messages_and_a_summary(start, server):
    start(emitting("x", 26), BARS[:4], [Notifier(f"json://{server.address}/")])
    assert [body["title"] for body in server.bodies()] == ["A 5m: ping"] * 10 + ["94 more events"]


def test_after_a_summary_alerts_wait_for_the_next_minute(start, server, monkeypatch):
    monkeypatch.setattr(delivery, "_SHORTEST_PAUSE", 0.01)
    monkeypatch.setattr(delivery, "_WINDOW_SECONDS", 3600)

    def feed():
        yield BARS[:15]
        deadline = time.monotonic() + 60
        while len(server.posts) < 11 and time.monotonic() < deadline:
            time.sleep(0.01)
        for index in (15, 16, 17):
            yield BARS[index : index + 1]
            time.sleep(0.05)

    start(emitting("x"), feed(), [Notifier(f"json://{server.address}/")])
    assert [body["title"] for body in server.bodies()[10:]] == ["5 more events", "3 more events"]


def test_fifty_kills_lose_no_event_and_no_alert(tmp_path):
    command = [sys.executable, "-m", "tests.history.killed_watch", tmp_path / "killed.db"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
