import queue

import pytest

import onbar
from onbar.core.errors import DataError, UsageError
from onbar.tools import Markets, Toolbox

BARS = onbar.preset("equity-5m")[:60]
EVERY_BAR = """meta({ kind: "flow" }); events.declare({ id: "bar" });
export function onBar(ctx) { ctx.emit("bar", { label: "Bar" }); }"""
OTHER_CLOSE = """meta({ kind: "flow" });
const other = symbols.use({ symbol: "other", alias: "other" });
export function onBar(ctx) { ctx.accum.close = other.close; }"""


@pytest.fixture
def opened(runtime):
    markets = Markets({"live": BARS[:10], "other": BARS[:5], "unused": BARS[:5]})
    with onbar.Store() as store, Toolbox(store, "a", markets=markets, runtime=runtime) as box:
        box.save({"main.js": EVERY_BAR}, base_revision=0)
        assert box.preview.wait().result.events_total == 10
        yield box, markets


def test_a_preview_follows_its_market_and_no_other(opened):
    box, markets = opened
    first = box.preview.wait()
    markets.append("unused", BARS[5:6])
    assert box.preview.wait() is first
    totals = queue.Queue()
    box.subscribe(lambda _: totals.put(box.preview.current().result.events_total))
    for index in range(10, 30):
        markets.append("live", BARS[index : index + 1])
        assert box.preview.current() is not None
    while totals.get(timeout=30) != 30:
        pass
    markets.set("live", BARS[:7])
    assert box.preview.wait().result.events_total == 7


def test_a_preview_follows_the_other_symbols_that_it_reads(opened):
    box, markets = opened
    box.save({"main.js": OTHER_CLOSE}, base_revision=1)
    assert box.preview.wait().result.accum == {"close": BARS.close[4]}
    markets.append("other", BARS[5:8])
    assert box.preview.wait().result.accum == {"close": BARS.close[7]}


def test_a_new_market_can_be_used_and_refreshed(opened):
    box, markets = opened
    loads = iter([BARS[:20], BARS[:25], None])
    markets.add("new", lambda: next(loads))
    assert box.call("dry_run_flow", {"market": "new"}).data["events_total"] == 20
    markets.refresh("new")
    with pytest.raises(UsageError, match="must be Bars"):
        markets.refresh("new")
    assert box.call("dry_run_flow", {"market": "new"}).data["events_total"] == 25


@pytest.mark.parametrize(
    ("new", "cause"), [(BARS[9:12], "use set"), (onbar.preset("equity-1d")[-1:], "cannot take")]
)
def test_bars_that_do_not_follow_are_refused(new, cause):
    markets = Markets({"live": BARS[:10]})
    with pytest.raises(DataError, match=cause):
        markets.append("live", new)
    assert len(markets.bars("live")) == 10
