"""What a definition writes is shown as text, and a folder gives nothing from outside it."""

import csv
import json
import re

import pytest

import onbar
from tests.hostile.support import flow, rising

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m\r\x08\u202e"
MARKUP = "[/bold][link=x]y[/link][red]:smile:"
CONTROL_CODES = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
EVENT = 'events.declare({ id: "e", payload: { text: { type: "string", description: "Any" } } });'
EMIT = 'ctx.emit("e", { label: text, subtitle: text, payload: { text } });'

CHANNELS = {
    "event": flow(f"if (ctx.barIndex === 0) {EMIT}", f"const text = TEXT; {EVENT}"),
    "log": flow("if (ctx.barIndex === 0) ctx.log(TEXT);"),
    "throw": flow("throw new Error(TEXT);"),
    "throw while loading": flow("", "throw new Error(TEXT);"),
    "event id": flow('ctx.emit(TEXT, { label: "x" });'),
    "zone": flow("ctx.localTime(TEXT);"),
    "import": flow("", "import TEXT;"),
    "name": {"main.js": 'meta({ kind: "flow", name: TEXT });\nexport function onBar() {}'},
    "param": flow("", 'params.declare({ id: "p", type: "string", default: TEXT });'),
}


@pytest.fixture
def data(tmp_path):
    rising(3).to_frame().to_csv(tmp_path / "bars.csv")
    return tmp_path / "bars.csv"


def write(tmp_path, files, text):
    folder = tmp_path / "definition"
    folder.mkdir(exist_ok=True)
    for path, source in files.items():
        (folder / path).write_text(source.replace("TEXT", json.dumps(text)), encoding="utf-8")
    return folder


@pytest.mark.parametrize("channel", CHANNELS)
def test_the_terminal_gets_no_escape_or_markup_from_a(cli, tmp_path, data, channel):
    shown = cli("run", write(tmp_path, CHANNELS[channel], MARKUP + ESCAPES), "--data", data)
    assert not CONTROL_CODES.search(shown.out + shown.err)
    if channel != "param":
        assert MARKUP in shown.out + shown.err


def test_the_terminal_gets_no_escape_from_a_file_name_or_a_quoted_line(cli, tmp_path, data):
    files = {**flow("", "import './\x1b[2J.js';"), "\x1b[2J.js": "let x = ; // \x1b[2J[/red]"}
    shown = cli("run", write(tmp_path, files, ""), "--data", data)
    assert shown.code == 1
    assert not CONTROL_CODES.search(shown.out + shown.err)


def test_json_output_keeps_the_text_and_holds_no_control_code(cli, tmp_path, data):
    shown = cli("run", write(tmp_path, CHANNELS["event"], ESCAPES), "--data", data, "--json")
    assert not CONTROL_CODES.search(shown.out)
    assert json.loads(shown.out)["events"][0]["label"] == ESCAPES


def test_no_cell_of_a_csv_is_a_formula(cli, tmp_path, data):
    formulas = [
        "=1+1",
        "+1+1",
        "-1+1",
        "@SUM(A1)",
        "\t=1+1",
        "\r=1+1",
        " =1+1",
        'x",=1+1',
        "x\r=1+1",
        "x\n=1+1",
    ]
    files = flow(f"if (ctx.barIndex === 0) for (const text of TEXT) {EMIT}", EVENT)
    out = tmp_path / "events.csv"
    assert cli("run", write(tmp_path, files, formulas), "--data", data, "--out", out).code == 0
    with out.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.reader(file))[1:]
    assert len(rows) == len(formulas)
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(("=", "+", "-", "@"))]


@pytest.mark.parametrize("ending", ["csv", "json", "parquet"])
def test_text_that_is_not_unicode_can_still_be_written(cli, tmp_path, data, ending):
    out = tmp_path / f"events.{ending}"
    assert cli("run", write(tmp_path, CHANNELS["event"], "a\ud800\0"), "--data", data, "--out", out).code == 0
    assert out.stat().st_size > 0


@pytest.mark.parametrize(
    ("link", "target", "imported"),
    [
        ("lib.js", "secret.js", "lib.js"),
        ("lib", ".", "lib/secret.js"),
        ("README.md", "secret.js", "README.md"),
    ],
)
@pytest.mark.parametrize("entry", ["", "main.js"])
def test_loading_follows_no_link_out_of_the_folder(runtime, tmp_path, link, target, imported, entry):
    (tmp_path / "secret.js").write_text("export const password = 'hunter2';")
    folder = write(tmp_path, flow("", f'import "./{imported}";'), "")
    (folder / link).symlink_to(tmp_path / target)
    definition = onbar.load(folder / entry)
    assert "hunter2" not in str(definition.files)
    assert runtime.run(definition, rising(1)).status == "invalid"


def test_declared_fields_cannot_blow_up_a_table(runtime):
    top = """
      const field = { type: "boolean", description: "Never sent" };
      for (let i = 0; i < 50; i++) {
        const names = Array.from({ length: 200 }, (_, j) => `f${i}_${j}`);
        events.declare({ id: `e${i}`, payload: Object.fromEntries(names.map((name) => [name, field])) });
      }
      events.declare({ id: "e" });"""
    result = runtime.run(
        flow('for (let i = 0; i < 3000; i++) ctx.emit("e", { label: "x" });', top), rising(1)
    )
    with pytest.raises(onbar.UsageError, match="3,000 events with 10,000 payload fields"):
        result.events_frame()
