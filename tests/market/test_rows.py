"""Numbers, columns, and rows that are missing, repeated or wrong."""

import json

import pytest

from tests.market.samples import BARS, HEADER, ISO, read, refusal, rows_of, table, text, warnings_of, workbook

ROWS = table(ISO)
SWAPPED = str.maketrans(",.", ".,")


def changed(row, **cells):
    """`row` counts the header as 1, as messages do."""
    rows = table(ISO)
    for name, value in cells.items():
        rows[row - 1][HEADER.index(name)] = value
    return rows


def flat(prices, separator="\t"):
    return text(
        [HEADER, *([time, *[price] * 4, 1] for time, price in zip(ISO, prices, strict=False))], separator
    )


SPELLINGS = {
    "thousands commas": "{:,}".format,
    "decimal comma": lambda number: str(number).translate(SWAPPED),
    "thousands points": lambda number: f"{number:,}".translate(SWAPPED),
    "no-break spaces": lambda number: f"{number:,}".replace(",", "\u00a0").replace(".", ","),
    "apostrophes": lambda number: f"{number:,}".replace(",", "’"),
    "dollars": "${:,.2f}".format,
    "euros": lambda number: f"{number:,.2f} €".translate(SWAPPED),
    "exponents": "{:.6E}".format,
    "padded": " {} ".format,
    "full-width digits": lambda number: "".join(chr(ord(digit) + 0xFEE0) for digit in str(number)),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_spelling_of_numbers(spelling):
    rows = [HEADER, *([row[0], *map(SPELLINGS[spelling], row[1:])] for row in ROWS[1:])]
    quoted = [[f'"{cell}"' for cell in row] for row in rows]
    for content in (text(rows, ";"), text(rows, "\t"), quoted, json.dumps(rows), workbook(Sheet=rows)):
        bars = read(content)
        assert (rows_of(bars), bars.warnings) == (BARS, ())


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["147.106", "147.250"], [147.106, 147.25]),
        (["998", "1.001"], [998, 1001]),
        (["998", "1,001"], [998, 1001]),
        (["149", "150,125"], [149, 150.125]),
        (["0,998", "1,001"], [0.998, 1.001]),
        (["-37.63", "(2.5)", "−1.25", "0"], [-37.63, -2.5, -1.25, 0]),
        (["1.2e-8", "0.000000013"], [1.2e-8, 1.3e-8]),
        (["29.2K", "1.07m", "4.1B"], [29_200, 1_070_000, 4_100_000_000]),
        (["0", "1", "2"], [0, 1, 2]),
    ],
)
def test_the_column_decides_what_a_mark_means(cells, numbers):
    bars = read(flat(cells))
    assert (bars.close.tolist(), bars.warnings) == (numbers, ())


def test_a_comma_that_fits_both_ways_needs_an_option():
    content = flat(["71,200", "71,350"])
    assert "--decimal" in refusal(content)
    assert read(content, decimal="point").close.tolist() == [71_200, 71_350]
    assert read(content, decimal="comma").close.tolist() == [71.2, 71.35]


@pytest.mark.parametrize(("mark", "option"), [(",", "point"), (".", "comma")])
def test_between_semicolons_a_doubtful_mark_is_reported(mark, option):
    content = flat([f"147{mark}106", f"147{mark}250"], ";")
    assert read(content).close.tolist() == [147.106, 147.25]
    assert f"--decimal {option}" in warnings_of(read(content))["decimal_assumed"]
    assert read(content, decimal=option).close.tolist() == [147_106, 147_250]


def test_two_decimal_marks_are_refused():
    assert 'row 4: "1,75"' in refusal(flat(["1.25", "1.5", "1,75"]))


@pytest.mark.parametrize(
    "cell", ["", "NaN", "inf", "1e999", "#DIV/0!", "about 1204", "12.04.25", "120²", "0x4B4"]
)
def test_a_bad_price_is_refused_with_its_row(cell):
    assert f'row 3: "{cell}" in "open" is not a price' in refusal(changed(3, open=cell))


def test_prices_in_an_unknown_spelling_are_not_taken_for_missing():
    assert "row 4" in refusal(flat(["110.5", "110.25", "110'165/32"]))


@pytest.mark.parametrize("cell", ["-5", "lots", "inf"])
def test_a_bad_volume_is_refused_with_its_row(cell):
    assert f'row 3: "{cell}" in "volume" is not a volume' in refusal(changed(3, volume=cell))


@pytest.mark.parametrize("cell", ["", "null", "NaN", "#N/A", "-", "0"])
def test_a_row_with_no_prices_is_dropped(cell):
    bars = read(changed(4, open=cell, high=cell, low=cell, close=cell))
    assert rows_of(bars) == BARS[:2] + BARS[3:]
    assert warnings_of(bars) == {"rows_dropped": "dropped 1 row (row 4) with no prices"}


@pytest.mark.parametrize("cell", ["", "-", "N/A"])
def test_a_blank_volume_is_zero(cell):
    bars = read(changed(4, volume=cell))
    assert bars.volume[2] == 0
    assert "row 4" in warnings_of(bars)["volume_missing"]


@pytest.mark.parametrize("first", [0, 1], ids=["header", "no header"])
def test_no_volume_column(first):
    bars = read([row[:5] for row in ROWS[first:]])
    assert rows_of(bars) == [[*bar[:5], 0] for bar in BARS]
    assert list(warnings_of(bars)) == ["volume_missing"]


def test_exact_repeats_are_merged():
    bars = read([*ROWS[:4], ROWS[3], ROWS[3], *ROWS[4:]])
    assert rows_of(bars) == BARS
    assert warnings_of(bars) == {"duplicates_merged": "merged 2 exact repeats (the first is row 5)"}


def test_overlapping_downloads_are_sorted_and_merged():
    bars = read([*ROWS[:9], *ROWS[5:]])
    assert rows_of(bars) == BARS
    assert set(warnings_of(bars)) == {"rows_sorted", "duplicates_merged"}


@pytest.mark.parametrize("cells", [{"close": 1209}, {"volume": 1}])
def test_two_bars_at_one_time_are_refused(cells):
    assert "row 4 and row 14 are different bars at one time" in refusal([*ROWS, changed(4, **cells)[3]])


def test_a_high_below_its_low_is_refused_with_the_line_that_an_editor_shows():
    rows = changed(5, high=1)
    assert "row 5: the high 1.0 is below the low" in refusal(rows)
    spaced = [["Title"], [], *rows[:3], [], *rows[3:]]
    assert "row 8: the high" in refusal(spaced)
    assert "row 8: the high" in refusal(workbook(Sheet=spaced))
    assert "row 10: the high" in refusal([HEADER, *rows[:0:-1]])


@pytest.mark.parametrize("cells", [{"open": 1300}, {"close": 1100}])
def test_an_open_or_close_outside_the_range_is_kept_with_a_warning(cells):
    rows = changed(5, **cells)
    bars = read(rows)
    assert rows_of(bars)[3][1:] == rows[4][1:]
    assert "1 row (row 5)" in warnings_of(bars)["price_outside_range"]


@pytest.mark.parametrize("name", ["Symbol", "<TICKER>", "Name", None])
def test_several_symbols_need_one_chosen(name):
    rows = [[*row, "XY"] for row in ROWS[1:]] + [[time, 5, 6, 4, 5, 1, "AB"] for time in ISO]
    content = [*([[*HEADER, name]] if name else []), *sorted(rows, key=lambda row: row[0])]
    assert '2 symbols: "XY", "AB"; choose one with --symbol' in refusal(content)
    assert 'is not among its symbols: "XY", "AB"' in refusal(content, symbol="ZZ")
    bars = read(content, symbol="xy")
    assert (rows_of(bars), bars.symbol, bars.warnings) == (BARS, "XY", ())


def test_one_symbol_typed_in_two_ways_is_one():
    rows = [
        [*HEADER, "symbol"],
        *([*row, "SPY"] for row in ROWS[1:-2]),
        [*ROWS[-2], "spy "],
        [*ROWS[-1], "ＳＰＹ"],
    ]
    assert (rows_of(read(rows)), read(rows).symbol) == (BARS, "SPY")


def test_symbol_names_bars_that_have_no_name():
    assert read(ROWS, symbol="ACME").symbol == "ACME"


def test_raw_prices_are_preferred_to_adjusted_ones():
    header = ["date", "adjOpen", "adjHigh", "adjLow", "adjClose", "adjVolume", *HEADER[1:]]
    assert rows_of(read([header, *([row[0], 5, 6, 4, 5, 1, *row[1:]] for row in ROWS[1:])])) == BARS


def test_an_adjusted_close_does_not_stand_in_for_the_close():
    assert "no close column" in refusal(table(ISO, ["date", "open", "high", "low", "adj close", "volume"]))


def test_a_choice_between_bid_and_ask_is_reported():
    header = ["time", *(side + name.title() for side in ("Ask", "Bid") for name in HEADER[1:5]), "Volume"]
    bars = read([header, *([row[0], 5, 6, 4, 5, *row[1:]] for row in ROWS[1:])])
    assert rows_of(bars) == BARS
    assert '"BidOpen"' in warnings_of(bars)["columns_chosen"]


def test_the_volume_of_the_base_asset_is_preferred():
    header = [*HEADER[:5], "Volume USD", "Volume BTC"]
    rows = [header, *([*row[:5], 9, row[5]] for row in ROWS[1:])]
    assert rows_of(read(rows, symbol="BTC/USD")) == BARS
    assert '"Volume USD" was read' in warnings_of(read(rows))["columns_chosen"]


def test_with_no_header_a_steady_volume_is_not_a_price():
    rows = [[*row[:5], 1000 + index, 0] for index, row in enumerate(ROWS[1:])]
    assert read(rows).volume.tolist() == list(range(1000, 1012))


def test_with_no_header_an_adjusted_close_is_not_the_volume():
    assert rows_of(read([[*row[:5], row[4] * 0.9, row[5]] for row in ROWS[1:]])) == BARS
