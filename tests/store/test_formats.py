"""Stores that released versions wrote must open whole, for ever."""

from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import onbar
from onbar import history
from onbar.store import Store, schema
from tests.store.databases import connected, contents

DUMPS = Path(__file__).parent / "formats"
FIRST_BAR = 1_704_067_200_000


def restore(format, location):
    is_postgres = "://" in location
    script = (DUMPS / f"{format}.{'postgres' if is_postgres else 'sqlite'}.sql").read_text(encoding="utf-8")
    with connected(location) as connection:
        driver = connection.connection.driver_connection
        (driver.execute if is_postgres else driver.executescript)(script)


def bars(first, closes):
    times = [FIRST_BAR + 60_000 * index for index, _ in enumerate(closes, first)]
    flat = ([value] * len(closes) for value in (10, 20, 5))
    return onbar.Bars(times, *flat, closes, [100] * len(closes), timeframe="1m", symbol="ABC")


def test_the_current_format_has_a_dump_with_rows_in_every_table(location):
    restore(schema.FORMAT, location)
    assert {table for table, rows in contents(location).items() if rows} > set(schema.metadata.tables)
    with connected(location) as connection:
        context = MigrationContext.configure(connection, opts={"version_table": schema.FORMAT_TABLE})
        assert compare_metadata(context, schema.metadata) == []


@pytest.mark.parametrize("format", ["0001", "0002"])
def test_each_format_opens_whole(format, location, runtime):
    restore(format, location)
    with Store(location, tenant="acme") as store:
        assert [(state.id, state.title, state.revision) for state in store.flows()] == [
            ("idea", "My idea", 2)
        ]
        assert [state.id for state in store.for_tenant("other").flows()] == ["theirs"]
        flow = store.flow("idea")
        assert flow.draft(1).files == {"notes.txt": "nul \0, lone \ud83d, \ufdd0, 😀\r\n"}
        assert [(each.id, each.status, each.reason) for each in flow.approvals()] == [
            ("level", "approved", "for the level"),
            ("sma", "pending", "to smooth"),
        ]
        assert (flow.chart(), flow.viewport()) == ({"chartType": "line"}, {"startMs": 1, "endMs": 2})
        authors = [each.author for each in flow.revisions()]
        assert (authors, flow.settings()) == (
            ([None, None], {}) if format == "0001" else (["agent", None], {"params": {"margin": 2}})
        )
        assert flow.note("conversation") == [{"text": "hello"}]

        (version,) = flow.versions()
        assert (version.id, version.flow_revision) == ("above", 2)
        assert version.digest == flow.draft().definition.digest == store.resolve("above", 1).digest
        assert (version.manifest.outputs["zone"].bars, version.manifest.dependencies["level"].version) == (
            2,
            1,
        )
        assert store.latest_version("level") == 2

        def events():
            found = history.events(store, "above").events
            assert {(each.label, each.subtitle, each.intent) for each in found} == {
                ("Above ↑", "sub", "long")
            }
            return [
                ((each.known_at - FIRST_BAR) // 60_000, each.price, each.payload["nth"]) for each in found
            ]

        assert events() == [(2, 12, 1), (4, 13.5, 2)]
        # Going on from here needs the collection's key, its bars and its pinned dependency.
        with pytest.raises(history.BarsChangedError, match=r"close 14\.0, which was 13\.5"):
            history.collect(store, "above", bars(3, [14]), {"margin": 1}, runtime=runtime)
        collected = history.collect(store, "above", bars(4, [8, 15]), {"margin": 1.0}, runtime=runtime)
        assert (collected.added, collected.removed) == (1, 0)
        assert events() == [(2, 12, 1), (4, 13.5, 2), (6, 15, 3)]
        assert flow.save({}, base_revision=2).revision == 3
