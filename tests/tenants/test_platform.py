"""The library that every tenant shares."""

import pickle

import pytest

from onbar import Store, Toolbox, UsageError
from tests.store.test_library import BARS, level, reader


def price(runtime, store, definition):
    result = runtime.run(definition, BARS, resolver=store)
    assert result.status == "ok", result.issues
    return result.events[0].price


def test_every_tenant_finds_and_pins_it_and_none_can_change_it(store, runtime):
    for value in (10, 20):
        store.platform_library().publish(level(value, "The house's own fixing"), "level", runtime=runtime)
    acme = store.for_tenant("acme")
    found = acme.search("fixing", runtime=runtime)[0]
    assert (found.id, found.version, found.platform) == ("level", 2, True)
    assert acme.entry("level", 1).platform
    assert (len(acme.versions("level")), acme.published()) == (2, [])
    assert price(runtime, acme, reader(1)) == 10
    with pytest.raises(UsageError, match='"level" is in the platform library; publish under another id'):
        acme.publish(level(99), "level", runtime=runtime)
    with pytest.raises(UsageError):
        store.for_tenant(store.platform_library().tenant)
    with Toolbox(acme, "idea", runtime=runtime) as box:
        asked = box.call("request_add_indicator", {"id": "level", "version": 1, "reason": "for the level"})
        assert asked.ok, asked.result


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_pins_keep_their_meaning_when_ids_clash(store, runtime):
    acme, platform = store.for_tenant("acme"), store.platform_library()
    acme.publish(level(1), "level", runtime=runtime)
    for value in (10, 20):
        platform.publish(level(value), "level", runtime=runtime)
    doubled = level('2 * source.value("level")')["main.js"].replace(
        "outputs.declare",
        'const source = indicators.use({ indicatorId: "level", version: 1, alias: "source" });\n'
        "outputs.declare",
    )
    platform.publish({"main.js": doubled}, "doubled", runtime=runtime)

    assert (acme.latest_version("level"), acme.resolve("level", 2)) == (1, None)
    assert [each.platform for each in acme.library(runtime=runtime) if each.id == "level"] == [False]
    both = reader(1)["main.js"].replace(
        'source.value("level")', 'source.value("level") + theirs.value("level")'
    )
    both += 'const theirs = indicators.use({ indicatorId: "doubled", version: 1, alias: "theirs" });\n'
    assert price(runtime, acme, {"main.js": both}) == 1 + 2 * 10
    assert price(runtime, store.for_tenant("other"), {"main.js": both}) == 10 + 2 * 10
    sent = pickle.loads(pickle.dumps(acme.resolve("doubled", 1)))
    assert runtime.run(sent, BARS, resolver=acme).outputs["level"]["values"][0] == 20
    assert acme.publish(level(2), "level", runtime=runtime).version == 2


def test_it_builds_on_the_built_in_indicators_and_cannot_hide_one(runtime):
    with Store() as store:
        platform = store.platform_library()
        with pytest.raises(UsageError, match="built-in"):
            platform.publish(level(1), "supertrend", runtime=runtime)
        files = {
            "main.js": level(1)["main.js"]
            + 'indicators.use({ indicatorId: "sma", version: 1, alias: "a" });\n'
        }
        platform.publish(files, "level", runtime=runtime)
        assert price(runtime, store, reader(1)) == 1


def test_the_command_publishes_to_it(cli):
    assert cli("publish", "examples/opening-range-break", "--id", "house", "--platform").code == 0
    listed = cli("library", "house", "--tenant", "acme").out
    assert "platform" in next(line for line in listed.splitlines() if "house" in line)
