"""Completion and hover."""

import pytest

SAVED = """\
meta({ kind: "flow" });
params.declare({ id: "length", type: "integer", default: 5 });
events.declare({ id: "mark" });
const helper = (c) => c.close;
export function onBar(ctx) {
  // 😀
  helper(ctx);
}
"""


def names(runtime, question, old, new):
    before, after = SAVED.replace(old, new).split("|")
    offset = len(before.encode("utf-16-le")) // 2
    found = runtime.names_at(
        {"main.js": SAVED}, question, "main.js", offset, unsaved={"main.js": before + after}
    )
    return {each.name: each for each in found}


@pytest.mark.parametrize(
    ("old", "new", "wanted", "unwanted"),
    [
        ("// 😀", "'😀'; ctx.ta.|\n  if (ctx.close) return;", "sma", "close"),
        ("// 😀", "ctx.params.| +;", "length", "close"),
        ("// 😀", 'ctx.emit("|")', "mark", "length"),
        ("// 😀", "ctx.ta.sma(5, { | })", "ago", "helper"),
        ("// 😀", "hel|", "helper", "close"),
        ("c.close", "c.|", "barIndex", "sma"),
    ],
)
def test_completion_offers_what_fits_the_place(runtime, old, new, wanted, unwanted):
    found = names(runtime, "complete", old, new)
    assert wanted in found and unwanted not in found


def test_hover_gives_the_declaration_and_its_comment(runtime):
    (found,) = names(runtime, "hover", "// 😀", "ctx.|random();").values()
    assert found.signature == "random(): number"
    assert found.doc == "From 0 up to 1; the same sequence in every run."
    assert names(runtime, "hover", "// 😀", "// |ctx") == {}
