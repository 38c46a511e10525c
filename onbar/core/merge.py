"""The three-way merge of a package's files, line by line, and their unified diff."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

Files = Mapping[str, str]
Side = Literal["ours", "theirs"]

# difflib's time grows with the cube of its input at worst, so a longer stretch counts as one change.
_MOST_LINE_PAIRS = 3000**2


@dataclass(frozen=True)
class Conflict:
    path: str
    line: int
    """Where it starts in the merged file."""
    ours: str | None
    theirs: str | None
    """Each side's lines, or None where that side deleted the file."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Merged:
    files: dict[str, str]
    """Each conflict stands between git's markers. A file that one side deleted and one changed is kept."""
    conflicts: list[Conflict]


class _Hunk(NamedTuple):
    """`lines` take the place of the base's lines from `start` up to `end`."""

    start: int
    end: int
    lines: list[str]


def changed_paths(before: Files, after: Files) -> list[str]:
    return sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))


def merge_files(
    base: Files,
    ours: Files,
    theirs: Files,
    *,
    labels: tuple[str, str] = ("yours", "theirs"),
    prefer: Side | None = None,
) -> Merged:
    """Both sides' changes since `base`. `prefer` settles every conflict for one side."""
    files, conflicts = {}, []
    for path in sorted({*base, *ours, *theirs}):
        old, mine, other = base.get(path), ours.get(path), theirs.get(path)
        if mine in (old, other):
            text = other
        elif other == old:
            text = mine
        elif mine is not None and other is not None:
            text, found = _merge_text(path, old or "", mine, other, labels, prefer)
            conflicts += found
        elif prefer:
            text = mine if prefer == "ours" else other
        else:
            text = other if mine is None else mine
            conflicts.append(Conflict(path, 1, mine, other))
        if text is not None:
            files[path] = text
    return Merged(files, conflicts)


def unified_diff(before: Files, after: Files, labels: tuple[str, str] = ("a", "b")) -> str:
    """As `diff -u` writes it. Empty where the files are equal."""
    output = []
    for path in changed_paths(before, after):
        old, new = (re.findall(r".*\n|.+", files.get(path, "")) for files in (before, after))
        output.append(f"--- {labels[0]}/{path}\n" if path in before else "--- /dev/null\n")
        output.append(f"+++ {labels[1]}/{path}\n" if path in after else "+++ /dev/null\n")
        if len(old) * len(new) <= _MOST_LINE_PAIRS:
            lines = list(difflib.unified_diff(old, new))[2:]
        else:
            lines = list(_without_context(old, new))
        output += [line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n" for line in lines]
    return "".join(output)


def _without_context(old: list[str], new: list[str]) -> Iterator[str]:
    shift = 0
    for start, end, lines in _hunks(old, new):
        # An empty range is named by the line before it.
        yield f"@@ -{start + (end > start)},{end - start} +{start + shift + bool(lines)},{len(lines)} @@\n"
        yield from (f"-{line}" for line in old[start:end])
        yield from (f"+{line}" for line in lines)
        shift += len(lines) - (end - start)


def _merge_text(
    path: str, base: str, ours: str, theirs: str, labels: tuple[str, str], prefer: Side | None
) -> tuple[str, list[Conflict]]:
    # An editor that changes a file's line endings has changed none of its lines.
    was_crlf, ours_crlf, theirs_crlf = map(_is_crlf, (base, ours, theirs))
    old, mine, other = (text.split("\r\n" if _is_crlf(text) else "\n") for text in (base, ours, theirs))
    merged: list[str] = []
    conflicts, done = [], 0
    for start, end, our_hunks, their_hunks in _regions(_hunks(old, mine), _hunks(old, other)):
        merged += old[done:start]
        done = end
        our_lines, their_lines = (_applied(old, start, end, hunks) for hunks in (our_hunks, their_hunks))
        if not our_hunks or our_lines == their_lines:
            merged += their_lines
        elif not their_hunks:
            merged += our_lines
        elif prefer:
            merged += our_lines if prefer == "ours" else their_lines
        else:
            conflicts.append(Conflict(path, len(merged) + 1, "\n".join(our_lines), "\n".join(their_lines)))
            merged += [f"<<<<<<< {labels[0]}", *our_lines, "=======", *their_lines, f">>>>>>> {labels[1]}"]
    text = "\n".join(merged + old[done:])
    is_crlf = theirs_crlf if ours_crlf == was_crlf else ours_crlf
    return re.sub(r"(?<!\r)\n", "\r\n", text) if is_crlf else text, conflicts


def _is_crlf(text: str) -> bool:
    return 0 < text.count("\r\n") == text.count("\n")


def _hunks(old: list[str], new: list[str]) -> list[_Hunk]:
    first = _common_start(old, new)
    last = _common_start(old[first:][::-1], new[first:][::-1])
    old, new = old[first : len(old) - last], new[first : len(new) - last]
    if len(old) * len(new) > _MOST_LINE_PAIRS:
        return [_Hunk(first, first + len(old), new)]
    return [
        _Hunk(first + start, first + end, new[new_start:new_end])
        for tag, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def _common_start(old: list[str], new: list[str]) -> int:
    differing = (index for index, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def _regions(ours: list[_Hunk], theirs: list[_Hunk]) -> Iterator[tuple[int, int, list[_Hunk], list[_Hunk]]]:
    """Stretches of the base in order, each with the hunks of both sides that cannot be applied apart."""
    pending = sorted([(hunk, side) for side, hunks in enumerate((ours, theirs)) for hunk in hunks])
    sides: tuple[list[_Hunk], list[_Hunk]] = ([], [])
    start = end = 0
    for hunk, side in pending:
        if not (sides[1 - side] and _collide(sides[1 - side][-1], hunk)):
            if any(sides):
                yield start, end, *sides
            sides, start = ([], []), hunk.start
        sides[side].append(hunk)
        end = max(end, hunk.end)
    if any(sides):
        yield start, end, *sides


def _collide(earlier: _Hunk, later: _Hunk) -> bool:
    if earlier.end != later.start:
        return earlier.end > later.start
    # Neighbours merge, unless their order is unknown or both add the same line, which would be doubled.
    return earlier.start == later.end or any(line.strip() for line in {*earlier.lines} & {*later.lines})


def _applied(base: list[str], start: int, end: int, hunks: list[_Hunk]) -> list[str]:
    lines: list[str] = []
    for hunk in hunks:
        lines += base[start : hunk.start] + hunk.lines
        start = hunk.end
    return lines + base[start:end]
