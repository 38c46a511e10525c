"""Kills a watch 50 times, and checks the store and the receiver. Run it with the path of a new store.

It has a process of its own, so that each watch is a quick fork with no test runner's threads in it.
"""

import os
import random
import signal
import sys
import time
import traceback

import onbar
from onbar import history
from onbar.history import Webhook
from tests.history.flows import BARS, CROSS, as_emitted
from tests.history.watching import SECRET, receiver

FLOW = onbar.Definition(CROSS, name="cross")
KILLS, STRIDE, STEP = 50, 20, 4


def watch(path, destination, runtime, until, reached=None):
    """With `reached`, it tells that pipe when it comes to the bar `until`, and goes on until it is killed."""

    def feed():
        yield BARS[: max(until - 2 * STRIDE, 0)]
        for first in range(max(until - 2 * STRIDE, 0), until + STRIDE * bool(reached), STEP):
            if first == until:
                os.write(reached, b"x")
            yield BARS[first : first + STEP]
        if reached:
            time.sleep(60)

    with onbar.Store(path) as store:
        options = {"symbol": "A", "timeframe": "5m", "clock": lambda: 0, "warn": lambda _: None}
        list(history.watch_bars(store, FLOW, feed(), destinations=[destination], runtime=runtime, **options))


def main(path):
    chance, total = random.Random(20), (KILLS + 2) * STRIDE
    history.delivery._SHORTEST_PAUSE = 0.005
    with onbar.Runtime() as runtime, receiver() as server:
        expected = as_emitted(runtime.run(FLOW, BARS[:total]).events)
        hook, progress = Webhook(f"http://{server.address}/", SECRET), set()
        watch(path, hook, runtime, STEP)
        for number in range(1, KILLS + 1):
            server.is_up = chance.random() < 0.6
            reading, writing = os.pipe()
            if not (child := os.fork()):
                try:
                    watch(path, hook, runtime, number * STRIDE, writing)
                except BaseException:
                    traceback.print_exc()
                os._exit(1)
            os.close(writing)
            os.read(reading, 1)
            os.close(reading)
            time.sleep(chance.uniform(0, 0.05))
            os.kill(child, signal.SIGKILL)
            assert os.waitpid(child, 0)[1] == signal.SIGKILL
            with onbar.Store(path) as store:
                so_far = as_emitted(history.events(store, "cross").events)
            assert so_far == expected[: len(so_far)]
            # Where in its stride a kill falls depends on the machine, so the stride's start is what counts.
            least, most = (
                sum(event["bar_index"] < stride * STRIDE for event in expected)
                for stride in (number, number + 1)
            )
            assert least <= len(so_far) <= most, "each kill falls in its own stride"
            progress.add(least)
        assert len(progress) > 35 and max(progress) > 0.9 * len(expected), "the kills are spread over the run"
        assert server.posts, "some were killed while they delivered"
        server.is_up = True
        watch(path, hook, runtime, total)
        with onbar.Store(path) as store:
            assert as_emitted(history.events(store, "cross").events) == expected
        # An alert that came twice under two ids would be in here twice.
        received = {body["id"]: body for body in server.bodies()}
        assert [{name: body[name] for name in expected[0]} for body in received.values()] == expected
        print(f"{len(expected)} events, {len(server.posts)} posts, {len(progress)} places")


if __name__ == "__main__":
    main(sys.argv[1])
