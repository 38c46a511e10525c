"""Events are checked by the column, so one wrong value must be found among right ones of any kind."""

import json

import pytest

import onbar
from onbar.market.bars import EARLIEST, LATEST
from onbar.market.presets import random_bars
from onbar.runtime.audit import Audit
from onbar.runtime.replies import Page, parse
from onbar.sandbox import WorkerError

SOURCE = """meta({ kind: "flow" });
const field = (type, nullable = false) => ({ type, nullable, description: "A field" });
const numbers = { n: field("number", true), i: field("integer"), t: field("time") };
events.declare({ id: "numbers", payload: numbers });
events.declare({ id: "texts", payload: { a: field("string"), b: field("string", true) } });
export function onBar(ctx) {}"""
BARS = random_bars(3)
LIMITS = onbar.Limits()
HALF = "x" * (LIMITS.payload_bytes // 2)


@pytest.fixture(scope="module")
def manifest():
    with onbar.Runtime() as runtime:
        return runtime.derive({"main.js": SOURCE}).manifest


def check(manifest, number, values, subtitle=None, start=None):
    rows = [
        [0, 0, "a", None, None, None, [1.5, 2**53 - 1, EARLIEST]],
        [0, 1, "a", "b", None, int(BARS.time[0]), [HALF * 2, None]],
        [1, number, "a", subtitle, None, start, values],
        [2, 0, "a", None, None, None, [None, 1 - 2**53, LATEST - 1]],
        [2, 1, "a", None, None, int(BARS.time[2]), ["", HALF * 2]],
    ]
    audit = Audit(manifest, LIMITS)
    audit.check_page(parse(Page, json.dumps({"events": rows})), 0, BARS)


@pytest.mark.parametrize(
    ("number", "right", "wrong"),
    [
        (0, [1, 1, 0], [True, 1, 0]),
        (0, [None, 1, 0], [1, None, 0]),
        (0, [1, 1, 0], [1, 1.5, 0]),
        (0, [1, 2**53 - 1, 0], [1, 2**53, 0]),
        (0, [1, 1 - 2**53, 0], [1, -(2**53), 0]),
        (0, [1, 1, LATEST - 1], [1, 1, LATEST]),
        (0, [1, 1, EARLIEST], [1, 1, EARLIEST - 1]),
        (0, [1, 1, 0], ["a", "b"]),
        (1, ["a", None], [None, "a"]),
        (1, [HALF, HALF], [HALF, HALF + "x"]),
    ],
)
def test_one_wrong_payload_is_found(manifest, number, right, wrong):
    check(manifest, number, right)
    with pytest.raises(WorkerError, match="payload"):
        check(manifest, number, wrong)


@pytest.mark.parametrize(
    ("name", "most", "step"),
    [("subtitle", "x" * LIMITS.subtitle_chars, "x"), ("start", int(BARS.time[1]), 1)],
)
def test_one_field_just_past_its_bound_is_found(manifest, name, most, step):
    check(manifest, 0, [1, 1, 0], **{name: most})
    with pytest.raises(WorkerError, match=name):
        check(manifest, 0, [1, 1, 0], **{name: most + step})
