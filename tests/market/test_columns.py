"""Which column fills which role, with and without --column."""

import json

import pytest

from onbar.core.errors import UsageError
from onbar.history.jobs import DataFile
from tests.market.samples import (
    BARS,
    CLEAN,
    HEADER,
    ISO,
    TIMES,
    read,
    refusal,
    rows_of,
    table,
    text,
    warnings_of,
)

ROWS = table(ISO)
OWN_NAMES = ["when", "p1", "p2", "p3", "p4", "n"]
OWN_ROLES = dict(zip(HEADER, OWN_NAMES, strict=True))


def widened(names, cells):
    """The clean table, with more columns made from each bar."""
    return [[*HEADER, *names], *([*row, *cells(row)] for row in ROWS[1:])]


@pytest.mark.parametrize(
    "content",
    [
        table(ISO, OWN_NAMES),
        json.dumps({"reply": [dict(zip(OWN_NAMES, row, strict=True)) for row in ROWS[1:]]}),
        json.dumps(dict(zip(OWN_NAMES, zip(*ROWS[1:], strict=True), strict=True))),
    ],
    ids=["CSV", "JSON records", "JSON columns"],
)
def test_unknown_names_are_read_once_they_are_given(content):
    assert "--column" in refusal(content)
    bars = read(content, columns=OWN_ROLES)
    assert (rows_of(bars), bars.warnings) == (BARS, ())


def test_numbers_name_the_columns_of_a_file_with_no_header():
    rows = [[bar[index] for index in (0, 3, 2, 1, 4, 5)] for bar in BARS]
    assert rows_of(read(rows, columns={"low": 2, "open": 4})) == BARS


def test_a_sum_and_the_command_line(cli, tmp_path):
    rows = [[*HEADER[:5], "Up", "Down"], *([*row[:5], row[5] - 400, 400] for row in ROWS[1:])]
    assert "--column volume=Up+Down" in warnings_of(read(rows))["volume_missing"]
    (tmp_path / "bars.csv").write_text(text(rows))
    shown = cli(
        "data",
        tmp_path / "bars.csv",
        "--column",
        "volume=up+down",
        "--column",
        "close=high",
        "--column",
        "high=3",
        "--json",
    )
    first = json.loads(shown.out)["first"]
    assert (first["volume"], first["close"]) == (15_000, 1204.5)


@pytest.mark.parametrize("columns", [{"time": "D+K"}, {"date": "D", "time": "K"}, {"time": "K"}])
def test_a_date_and_a_clock(columns):
    rows = table([(f"{time:%Y-%m-%d}", f"{time:%H:%M}") for time in TIMES], ["D", "K", *HEADER[1:]])
    assert rows_of(read(rows, columns=columns)) == BARS


RIVALS = {
    "close": (widened(["Last"], lambda row: [row[1]]), "Last"),
    "volume": (widened(["Qty"], lambda row: [7]), "Qty"),
    "time": (widened(["timestamp"], lambda row: [row[0].replace("-13T", "-14T")]), "timestamp"),
    "symbol": (widened(["pair", "contract"], lambda row: ["X", row[1] > 1220]), "contract"),
}


@pytest.mark.parametrize("role", RIVALS)
def test_a_choice_is_reported_until_it_is_settled(role):
    rows, other = RIVALS[role]
    assert rows_of(read(rows)) == BARS
    assert f"--column {role}={other}" in warnings_of(read(rows))["columns_chosen"]
    settled = read(rows, columns={role: "none" if role == "symbol" else role})
    assert (rows_of(settled), settled.warnings) == (BARS, ())


def test_a_copy_or_an_empty_column_is_no_choice():
    assert not read(widened(["Last", "Qty", "Size"], lambda row: [row[4], row[5], 0])).warnings


@pytest.mark.parametrize("suffix", ["", ".1"])
def test_a_study_does_not_give_the_close(suffix):
    header = [*HEADER[:4], "Last", "volume", *(name + suffix for name in HEADER[1:4]), "close"]
    bars = read([header, *([*row, 5, 6, 4, 5] for row in ROWS[1:])])
    assert rows_of(bars) == BARS
    assert "--column close=close" in warnings_of(bars)["columns_chosen"]


def test_one_stated_price_brings_its_side():
    header = ["time", *(side + name.title() for side in ("Bid", "Ask") for name in HEADER[1:5]), "Volume"]
    bars = read(
        [header, *([row[0], 5, 6, 4, 5, *row[1:]] for row in ROWS[1:])], columns={"close": "AskClose"}
    )
    assert (rows_of(bars), bars.warnings) == (BARS, ())


@pytest.mark.parametrize("header", [[[*HEADER, "Lots"]], []], ids=["header", "no header"])
def test_a_turnover_is_not_the_volume(header):
    bars = read([*header, *([*row[:5], row[5] * row[4], row[5]] for row in ROWS[1:])])
    assert rows_of(bars) == BARS
    assert "--column volume=" in warnings_of(bars)["columns_chosen"]


def test_a_hostile_name_is_offered_by_number():
    message = warnings_of(read(widened(["Vol $(id)"], lambda row: [7])))["columns_chosen"]
    assert message.endswith("--column volume=7")


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"close": "clsoe"}, 'did you mean "close"'),
        ({"close": 99}, "from 1 to 8"),
        ({"close": "x"}, "columns 7 and 8"),
        ({"close": "open+high"}, "takes one column"),
        ({"volume": "volume+"}, "not among"),
    ],
)
def test_a_name_that_settles_nothing(columns, cause):
    assert cause in refusal(widened(["x", "x"], lambda row: [1, 2]), columns=columns)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [(["close"], "ROLE=NAME"), (["vol=x"], "roles"), (["low=a", "LOW=b"], "twice"), (5, "ROLE")],
)
def test_a_malformed_option(columns, cause):
    with pytest.raises(UsageError, match=cause):
        read(CLEAN, columns=columns)


def test_a_sweep_can_keep_files_by_their_options():
    assert len({DataFile("a", columns={"close": "Last"}), DataFile("a", columns=["close=Last"])}) == 1
