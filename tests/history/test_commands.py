import json
import os

import pandas as pd
import pytest

from onbar.store import Store
from tests.history.flows import BARS, CROSS, altered, as_emitted, publish, write_csv
from tests.store.databases import contents


@pytest.fixture(autouse=True)
def _published(runtime, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cross.js").write_text(CROSS["main.js"], encoding="utf-8")
    write_csv("short.csv", BARS[:500])
    write_csv("long.csv", BARS[:1000])
    with Store() as store:
        publish(store, runtime, CROSS, "cross")


def test_collect_then_query(cli, runtime):
    expected = as_emitted(runtime.run(CROSS, BARS[:1000], {"period": 5}).events)
    assert json.loads(cli("events", "cross", "--json").out)["events"] == []
    assert "onbar collect cross" in cli("events", "cross").out

    options = ("--set", "period=5", "--symbol", "SPY")
    first = json.loads(cli("collect", "cross", "--data", "short.csv", *options, "--json").out)
    second = cli("collect", "cross", "--data", "long.csv", *options)
    assert f"Added {len(expected) - first['added']} events" in second.out
    assert as_emitted(json.loads(cli("events", "cross", *options, "--json").out)["events"]) == expected

    table = cli("events", "cross").out.splitlines()
    assert (len(table), table[-1]) == (52, f"1 to 50 of {len(expected)}. For the next: --offset 50")
    query = (
        "--event",
        "day",
        "--from",
        "2024-01-02 19:00",
        "--tz",
        "America/New_York",
        "--where",
        "date<2024-01-04",
    )
    (day,) = json.loads(cli("events", "cross", *query, "--json").out)["events"]
    assert day["payload"]["date"] == "2024-01-03"
    assert "1,000 bars, from 2024-01-01T00:00:00Z" in cli("events", "cross", "--summary").out
    assert "cross v1 SPY 5m" in cli("events", "cross", "--symbol", "spy").out
    assert cli("events", "cross", "--out", "all.parquet").code == 0
    assert len(pd.read_parquet("all.parquet")) == len(expected)


def test_exit_codes_of_collect(cli):
    assert cli("collect", "cross", "--data", "long.csv").code == 0
    write_csv("changed.csv", altered(BARS[:1000], volume=BARS.volume[:1000] + 1))
    refused = cli("collect", "cross", "--data", "changed.csv")
    assert (refused.code, "--replace" in refused.err) == (2, True)
    assert cli("collect", "cross", "--data", "changed.csv", "--replace").code == 0
    failed = cli("collect", "cross", "--data", "long.csv", "--set", "failAt=700")
    assert (failed.code, "main.js:25" in failed.err, "planned" in failed.err) == (3, True, True)
    assert cli("collect", "absent").code == cli("events", "absent").code == 2


def test_forget_deletes_only_what_it_is_told_to(cli):
    for symbol in ("AAA", "BBB"):
        cli("collect", "cross", "--data", "short.csv", "--symbol", symbol)
    assert cli("forget", "cross").code == 2
    assert "Deleted cross v1 AAA 5m" in cli("forget", "cross", "--symbol", "AAA").out
    assert {event["symbol"] for event in json.loads(cli("events", "cross", "--json").out)["events"]} == {
        "BBB"
    }
    assert cli("forget", "cross", "--all").code == 0
    left = contents(os.environ["ONBAR_STORE"])
    assert [table for table, rows in left.items() if rows] == ["onbar_format", "onbar_versions"]


def test_sweep_prints_progress_and_a_table(cli, runtime):
    swept = cli(
        "sweep",
        "cross.js",
        "--data",
        "lo*.csv",
        "short.csv",
        "--set",
        "period=5,1,20",
        "--workers",
        1,
        "--out",
        "t.csv",
    )
    assert swept.code == 3
    head, *rows, total = (line.split() for line in swept.out.splitlines())
    assert head == ["job", "definition", "data", "period", "status", "bars", "events", "up", "day"]
    plain = runtime.run(CROSS, BARS[:500], {"period": 20})
    assert rows[5][2:7] == ["short.csv", "20", "ok", "500", str(plain.events_total)]
    assert " ".join(total) == "4 of 6 jobs succeeded."
    assert "3 of 6 jobs" in swept.err
    assert "error: job 2 and 1 more: " in swept.err
    assert pd.read_csv("t.csv")["status"].tolist() == ["ok", "error", "ok"] * 2


def test_sweep_as_json(cli, runtime):
    swept = cli("sweep", "cross.js", "--data", "short.csv", "--set", "period=7", "--json", "--events")
    (job,) = json.loads(swept.out)["jobs"]
    assert (swept.code, job["params"]["period"]) == (0, 7)
    assert job["events"] == as_emitted(runtime.run(CROSS, BARS[:500], {"period": 7}).events)
    for mistake in (["--out", "t.txt"], ["--out", "long.csv"], ["--tz", "Mars"], ["--set", 'period="1']):
        refused = cli("sweep", "cross.js", "--data", "*.csv", *mistake)
        assert (refused.code, refused.out) == (2, "")
