"""Reads a page's chart as a user does: from its pixels, its axes and its text."""

import re
import time
from datetime import UTC, datetime

import numpy as np

import onbar

STEP = 300_000
FIRST = int(datetime(2024, 3, 11, tzinfo=UTC).timestamp() * 1000)
PATIENCE_SECONDS = 40
MARKUP = "</script><!--<img src=x onerror=alert(1)><b>&amp;"


def wave(count=300, first=FIRST):
    """Closes that swing between 90 and 110, with a period of 50 bars."""
    index = np.arange(count)
    close, open = (np.round(100 + 10 * np.sin(2 * np.pi * (index - lag) / 50), 2) for lag in (0, 1))
    high, low = np.maximum(open, close) + 0.25, np.minimum(open, close) - 0.25
    return onbar.Bars(
        first + index * STEP, open, high, low, close, 1000 + index, timeframe="5m", symbol="WAVE"
    )


def time_of(index):
    return FIRST + index * STEP


def eventually(read):
    """The first true value that `read` gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := read()):
        assert time.monotonic() < deadline, f"still {value!r} after {PATIENCE_SECONDS} s"
        time.sleep(0.1)
    return value


class Chart:
    def __init__(self, page):
        self.page = page
        self.element = page.locator(".chart")
        eventually(lambda: self.element.get_attribute("aria-label"))
        self.settle()

    def settle(self):
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def texts(self):
        return self.page.evaluate("probe.texts()")

    def places(self, text):
        return sorted((each["x"], each["y"]) for each in self.texts() if each["text"] == text)

    def patch(self, color):
        return self.page.evaluate("(rgb) => probe.patch(rgb)", list(bytes.fromhex(color[1:])))

    def color_at(self, x, y):
        return "#" + bytes(self.page.evaluate("(point) => probe.colorAt(point)", [x, y])).hex()

    def view(self):
        """The indexes at the two edges, for the bars of `wave` in UTC."""
        edges = re.findall(r"\d{4}-\d\d-\d\d \d\d:\d\d", self.element.get_attribute("aria-label"))
        times = [datetime.fromisoformat(edge).replace(tzinfo=UTC).timestamp() * 1000 for edge in edges]
        return tuple(round((each - FIRST) / STEP) for each in times)

    def pane(self):
        return self.element.locator("canvas").first.bounding_box()

    def x(self, index):
        (first, last), pane = self.view(), self.pane()
        return pane["x"] + (index - first + 0.5) * pane["width"] / (last - first + 1)

    def index(self, x):
        return (x - self.x(0)) / (self.x(1) - self.x(0))

    def bars_labelled(self, text):
        return [self.index(x) for x, _ in self.places(text)]

    def y(self, price):
        """From the labels of a linear price axis."""
        pane = self.pane()
        ticks = [
            (float(each["text"]), each["y"])
            for each in self.texts()
            if re.fullmatch(r"\d+\.00", each["text"])
            and each["x"] > pane["x"] + pane["width"]
            and each["y"] < pane["y"] + pane["height"]
        ]
        return float(np.polyval(np.polyfit(*zip(*ticks, strict=True), 1), price))

    def drag(self, pixels):
        pane, mouse, before = self.pane(), self.page.mouse, self.view()
        x, y = pane["x"] + pane["width"] / 2 - pixels / 2, pane["y"] + pane["height"] - 20
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + pixels, y, steps=4)
        mouse.up()
        mouse.move(0, 0)
        eventually(lambda: self.view() != before)
        self.settle()
