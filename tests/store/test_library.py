import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import onbar
from onbar.cli.store_options import LazyResolver
from onbar.core.errors import UsageError
from onbar.store import InvalidDefinitionError, Store

BARS = onbar.preset("equity-1d")[:5]


def level(price, description="A fixed price"):
    return {
        "main.js": f"""meta({{ kind: "indicator", name: "Level", description: {json.dumps(description)} }});
outputs.declare({{ id: "level", kind: "line" }});
export function onBar(ctx) {{ ctx.outputs.line("level", {price}); }}
"""
    }


def reader(version):
    return {
        "main.js": f"""meta({{ kind: "flow", name: "Reader" }});
const source = indicators.use({{ indicatorId: "level", version: {version}, alias: "source" }});
events.declare({{ id: "read", description: "Saw a doji" }});
export function onBar(ctx) {{ ctx.emit("read", {{ label: "Read", price: source.value("level") }}); }}
"""
    }


@pytest.fixture
def sqlite_store():
    """The one that commands use."""
    with Store() as store:
        yield store


def test_version_2_changes_nothing_for_a_dependent_pinned_to_1(store, runtime):
    def prices(definition):
        return [event.price for event in runtime.run(definition, BARS, resolver=store).events]

    assert store.publish(level(10), "level", runtime=runtime).version == 1
    store.publish(reader(1), "reader", runtime=runtime)
    assert store.publish(level(20), "level", runtime=runtime).version == 2
    assert prices(store.resolve("reader", 1)) == [10] * 5
    assert prices(reader(2)) == [20] * 5
    assert store.resolve("level", 1).files == level(10)
    assert [(each.id, each.version) for each in store.published()] == [("level", 2), ("reader", 1)]
    assert [each.digest for each in store.versions("level")] == [
        onbar.load(level(n)).digest for n in (10, 20)
    ]
    assert store.resolve("level", 3) is store.resolve("level", 2**70) is store.latest_version("none") is None


def test_a_definition_with_errors_is_not_published(store, runtime):
    faults = {
        "syntax": ("{ ctx.outputs", "{ ) ctx.outputs"),
        "declaration": ('kind: "line"', 'kind: "curve"'),
        "lint": ("10", "Math.random()"),
        "types": ("10", "ctx.params.perod"),
    }
    for old, new in faults.values():
        with pytest.raises(InvalidDefinitionError, match=r"nothing was published\nmain\.js:[23]:"):
            store.publish({"main.js": level(10)["main.js"].replace(old, new)}, "level", runtime=runtime)
    with pytest.raises(InvalidDefinitionError) as refusal:
        store.publish(reader(1), "reader", runtime=runtime)
    assert refusal.value.report.issues[0].rule == "dependency-version"
    for id, reason in (("sma", "built-in"), ("My Level", "lowercase"), ("level\n", "lowercase")):
        with pytest.raises(UsageError, match=reason):
            store.publish(level(10), id, runtime=runtime)
    assert store.published() == []


def test_publishers_at_the_same_time_each_get_their_own_version(store, runtime):
    with ThreadPoolExecutor(4) as pool:
        versions = list(
            pool.map(lambda n: store.publish(level(n), "level", runtime=runtime).version, range(4))
        )
    assert sorted(versions) == [1, 2, 3, 4]
    assert [store.resolve("level", version).files for version in versions] == [level(n) for n in range(4)]


def test_a_draft_needs_its_approvals_and_its_version_outlives_it(store, runtime):
    store.publish(level(10), "level", runtime=runtime)
    flow = store.flow("idea", create=True)
    draft = flow.save(reader(1))
    with pytest.raises(InvalidDefinitionError, match=r'main\.js:2:.*not approved the indicator "level"'):
        store.publish(draft, "reader", runtime=runtime)
    flow.approve("level", 1)
    changes = flow.state().changes
    version = store.publish(draft, "reader", runtime=runtime)
    assert (version.flow_id, version.flow_revision) == ("idea", 1)
    assert (flow.versions(), flow.state().changes) == ([version], changes + 1)
    store.delete_flow("idea")
    assert store.resolve("reader", 1).files == reader(1)


def test_a_tenant_has_its_own_library(store, runtime):
    store.publish(level(10, "Secret"), "level", runtime=runtime)
    other = store.for_tenant("other")
    assert other.resolve("level", 1) is other.latest_version("level") is None
    assert other.search("secret", runtime=runtime) == other.versions("level") == other.published() == []
    with pytest.raises(UsageError) as refusal:
        other.entry("leve")
    assert '"level"' not in str(refusal.value)
    assert other.publish(level(20), "level", runtime=runtime).version == 1
    assert store.resolve("level", 1).files == level(10, "Secret")


def test_a_built_in_indicator_and_a_tenants_own_never_take_each_others_place(store, runtime):
    source = reader(1)["main.js"].replace('indicatorId: "level"', 'indicatorId: "supertrend"')
    store.publish(level(10), "supertrend", runtime=runtime)
    assert runtime.run({"main.js": source}, BARS, resolver=store).events[0].price == 10
    assert not store.entry("supertrend").built_in
    assert [each.built_in for each in store.library(runtime=runtime) if each.id == "supertrend"] == [False]

    other = store.for_tenant("other")
    other.publish({"main.js": source.replace('"level"', '"trend"')}, "reader", runtime=runtime)
    with pytest.raises(UsageError, match="a published definition depends on"):
        other.publish(level(10), "supertrend", runtime=runtime)
    assert other.entry("supertrend", runtime=runtime).built_in


def test_search_puts_what_was_meant_first(sqlite_store, runtime):
    sqlite_store.publish(level(1, "Old words"), "level", runtime=runtime)
    sqlite_store.publish(level(1, "Round numbers. " + "sma rsi gaps " * 50), "level", runtime=runtime)
    sqlite_store.publish(reader(1), "reader", runtime=runtime)
    meant = {
        "fair-value-gaps": ["fair value gap", "FVG", "gap zones", "fairValueGaps"],
        "rsi": ["rsi", "relative strength", "RSI overbought"],
        "sma": ["sma", "simple moving average"],
        "ema": ["exponential moving average"],
        "atr": ["average true range"],
        "bollinger-bands": ["bolinger", "boll"],
        "swing-points": ["swing highs and lows"],
        "session-range": ["the range of a session"],
        "vwap": ["volume weighted price"],
        "floor-pivots": ["pivot points", "camarilla"],
        "previous-levels": ["previous day high", "PDH"],
        "market-structure": ["break of structure", "choch"],
        "order-blocks": ["order block", "supply and demand"],
        "relative-volume": ["rvol", "relative volume"],
        "level": ["round number"],
        "reader": ["doji"],
    }
    for id, queries in meant.items():
        for query in queries:
            assert sqlite_store.search(query, runtime=runtime)[0].id == id, query
    for query in ("zzzqqq", "old", "%", "(["):
        assert sqlite_store.search(query, runtime=runtime) == []
    assert len(sqlite_store.search(" ", runtime=runtime)) == 17 + 2


def test_the_commands_publish_list_search_and_describe(cli, tmp_path):
    source = tmp_path / "level.js"
    source.write_text(level(10, "Red \x1b[31m [bold]alert")["main.js"])
    for version in (1, 2):
        published = json.loads(cli("publish", source, "--id", "level", "--json").out)
        assert (published["id"], published["version"]) == ("level", version)

    source.write_text(level("ctx.params.perod")["main.js"])
    refused = cli("publish", source, "--id", "level")
    assert (refused.code, refused.out) == (1, "")
    assert "level.js:3:" in refused.err
    assert json.loads(cli("publish", source, "--id", "level", "--json").out)["ok"] is False
    assert cli("publish", "--id", "level").code == cli("publish", source, "--id", "Level").code == 2

    listing = cli("library").out
    assert len(listing.splitlines()) == 1 + 17 + 1
    assert "Red \\x1b[31m [bold]alert" in listing
    (match,) = json.loads(cli("library", "red", "alert", "--json").out)["matches"][:1]
    assert (match["id"], match["version"], match["built_in"]) == ("level", 2, False)
    described = cli("library", "--id", "fair-value-gaps").out
    assert (
        'indicators.use({ indicatorId: "fair-value-gaps", version: 1, alias: "fairValueGaps" })' in described
    )
    assert "bullish" in described
    assert "its latest is 2" in cli("library", "--id", "level", "--version", "3").err
    assert "alert" not in cli("library", "--tenant", "other").out


def test_the_command_publishes_a_draft(cli, sqlite_store):
    sqlite_store.flow("idea", create=True).save(level(10))
    assert cli("publish", "--flow", "idea", "--id", "level").code == 0
    assert sqlite_store.version("level").flow_id == "idea"


def test_the_lazy_resolver_opens_a_store_only_when_it_must(tmp_path, sqlite_store, runtime):
    (tmp_path / "broken.db").write_text("no store at all")
    uses_sma = {"main.js": reader(1)["main.js"].replace('"level"', '"sma"')}
    with LazyResolver(str(tmp_path / "broken.db")) as resolver:
        assert runtime.check(uses_sma, resolver=resolver).ok
    with LazyResolver(str(tmp_path / "absent.db")) as resolver:
        assert not runtime.check(reader(1), resolver=resolver).ok
    assert not (tmp_path / "absent.db").exists()
    sqlite_store.publish(level(10), "level", runtime=runtime)
    with LazyResolver(None) as resolver:
        assert runtime.check(reader(1), resolver=resolver).ok
