"""Makes real workers lie, as a broken engine could: their messages are changed on the way to the host."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

from onbar.sandbox import Worker

Lie = Callable[[str, str], str]
"""Given "reply" or "ask" and the true text, returns what the host gets."""

EDIT_BYTES = 5
_ODD_VALUES = [
    None, True, False, 0, 1, -1, 2, 7, 0.5, -0.0, 255, 10**6, 2**31, 2**53, 2**63, -(2**63), 10**400, 1e18,
    1e308, -1e308, float("nan"), float("inf"), "", " ", "x", "1", "AAAA", "\0", "\ud800", "\x1b[2J",
    "x" * 20_000, "__proto__", "../x", "{0}", "UTC", "24:00", "1m", "1mo", "XNYS", [], [[]], [None],
    [0] * 300, {}, {"": {}},
]  # fmt: skip


@contextmanager
def lying(lie: Lie, about_data: Callable[[bytes], bytes] = bytes) -> Iterator[None]:
    """`about_data` changes the raw bytes of a reply that has some."""
    honest = Worker._next_frame

    def next_frame(worker: Worker, *arguments: Any) -> Any:
        frame = honest(worker, *arguments)
        kind = {2: "reply", 3: "ask"}.get(frame.kind)
        data = frame.data and about_data(frame.data)
        return frame._replace(text=lie(kind, frame.text), data=data) if kind else frame

    with mock.patch.object(Worker, "_next_frame", next_frame):
        yield


def edits(data: bytes, messages: int) -> Lie:
    """Each five bytes are one edit: which of the first `messages`, where (two bytes), how, and with what."""
    plan = [data[at : at + EDIT_BYTES] for at in range(0, len(data) - EDIT_BYTES + 1, EDIT_BYTES)]
    seen = -1

    def lie(_kind: str, text: str) -> str:
        nonlocal seen
        seen += 1
        mine = [edit for edit in plan if edit[0] % messages == seen]
        if not mine:
            return text
        try:
            root = [json.loads(text)]
        except ValueError:
            return text[: mine[0][1]]
        for _, high, low, how, choice in mine:
            places = list(_places(root))
            if places:
                _edit(*places[(high << 8 | low) % len(places)], how, choice, places)
        return json.dumps(root[0]) if root else ""

    return lie


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


def _edit(holder: Any, key: Any, how: int, choice: int, places: list[tuple[Any, Any]]) -> None:
    old = holder[key]
    how %= 6
    if how == 0:
        del holder[key]
    elif how == 1:
        other, other_key = places[choice * len(places) // 256]
        holder[key] = json.loads(json.dumps(other[other_key]))
    elif how == 2 and isinstance(old, int | float):
        holder[key] = old + choice - 128
    elif how == 2 and isinstance(old, str | list):
        holder[key] = json.loads(json.dumps((old * 2)[: choice * len(old) // 128]))
    elif how == 3 and isinstance(holder, dict):
        holder[key + "x"] = holder.pop(key)
    else:
        holder[key] = json.loads(json.dumps(_ODD_VALUES[choice % len(_ODD_VALUES)]))
