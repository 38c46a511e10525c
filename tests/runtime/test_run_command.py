import json

import pandas as pd
import pytest

import onbar
from tests.runtime.support import NEW_YORK, define, ms

EXAMPLE = "examples/opening-range-break"
WEEK = ("--from", "2024-03-11", "--to", "2024-03-15")


def test_the_main_job(cli, shared):
    outcome = cli(
        "run", shared / "cases/opening-range-break", "--data", shared / "data/markets/spy_1m_2011-03.csv.gz"
    )
    assert (outcome.code, outcome.out.count("OR break ↑")) == (0, 17)
    assert "ok: 17 events" in outcome.out


def test_json_equals_python(cli, runtime):
    printed = json.loads(cli("run", EXAMPLE, "--set", "minutes=15", *WEEK, "--tz", NEW_YORK, "--json").out)
    window = {"start": ms("2024-03-11", NEW_YORK), "end": ms("2024-03-16", NEW_YORK)}
    expected = runtime.run(EXAMPLE, onbar.preset("equity-5m"), {"minutes": 15}, **window).to_dict()
    assert {**printed, "usage": None} == {**expected, "usage": None}
    assert (printed["bars"], printed["market"]["synthetic"]) == (5 * 78, True)


def test_files(cli, tmp_path):
    for name in ("a.json", "a.csv", "a.parquet"):
        assert "synthetic" in cli("run", EXAMPLE, *WEEK, "--out", tmp_path / name).out
    sessions = [
        event["payload"]["session"] for event in json.loads((tmp_path / "a.json").read_text())["events"]
    ]
    assert sessions
    assert pd.read_csv(tmp_path / "a.csv").session.tolist() == sessions
    assert pd.read_parquet(tmp_path / "a.parquet").session.tolist() == sessions


@pytest.mark.parametrize(
    ("body", "code", "words"), [("if (", 1, "main.js:5:1: error"), ("null.x;", 3, "before the window")]
)
def test_a_bad_definition(cli, tmp_path, body, code, words):
    (tmp_path / "main.js").write_text(define(body)["main.js"])
    outcome = cli("run", tmp_path, *WEEK)
    assert outcome.code == code
    assert words in outcome.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--set", "minuts=5"], 'did you mean "minutes"'),
        (["--set", "minutes"], "key=value"),
        (["--set", "minutes=abc"], "whole number"),
        (["--from", "last week"], "--from"),
        (["--from", "2024-05-01", "--to", "2024-01-01"], "not before"),
        (["--out", "events.txt"], ".csv"),
        (["--out", "nowhere/events.csv"], "no folder"),
        (["--market", "stocks"], "equity-5m"),
        (["--data", "missing.csv"], "missing.csv"),
        (["--bogus"], "--bogus"),
        (["--tz", "Mars"], "time zone"),
    ],
)
def test_bad_usage(cli, arguments, words):
    outcome = cli("run", EXAMPLE, *arguments, "--json")
    assert outcome.code == 2
    assert words in json.loads(outcome.out)["error"]
