"""Applies a set of patches to a definition's files, in memory: all of them or none."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, islice
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from onbar.core.limits import Limits
from onbar.core.paths import is_test, is_well_formed
from onbar.tools.arguments import Arguments
from onbar.tools.results import Refusal, clip, no_such

_LINE_END = re.compile("\r\n|[\r\n]")
_FIELDS_BY_OP = {"create": ("content",), "replace": ("content",), "edit": ("old", "new"), "delete": ()}
_MATCHES_LISTED = 20
_NEAREST_LINES = 30
# A test may hold its bars, which take far more room than code.
_TEST_ROOM = 16


class Patch(Arguments):
    op: Literal["create", "replace", "edit", "delete"]
    path: Annotated[str, Field(min_length=1, max_length=200)]
    """Relative, such as main.js or lib/levels.js."""
    content: str | None = None
    """For create and replace: the whole file."""
    old: str | None = None
    """For edit: text that occurs exactly once in the file."""
    new: str | None = None
    """For edit: what takes its place. May be empty."""

    @model_validator(mode="after")
    def _has_the_fields_of_its_op(self) -> Self:
        wanted = _FIELDS_BY_OP[self.op]
        takes = f'op "{self.op}" takes {" and ".join(("path", *wanted))}'
        for name in ("content", "old", "new"):
            if name in wanted and getattr(self, name) is None:
                raise ValueError(f"{takes}, and {name} is missing")
            if name not in wanted and getattr(self, name):
                raise ValueError(f"{takes}, not {name}")
        if self.op == "edit" and not self.old:
            raise ValueError("old is empty; to insert, put a nearby line in old, and repeat it in new")
        return self


def with_line_feeds(text: str) -> str:
    return _LINE_END.sub("\n", text)


def apply_patches(files: Mapping[str, str], patches: Sequence[Patch]) -> dict[str, str]:
    patched = dict(files)
    for index, patch in enumerate(patches):
        try:
            _apply(patched, patch)
        except Refusal as refusal:
            raise Refusal(
                f"Nothing was saved. Patch {index + 1} of {len(patches)} ({patch.op} {clip(patch.path)}) "
                f"cannot be applied. {refusal}",
                failed_patch=index,
                **refusal.data,
            ) from None
    return patched


def check_change(before: Mapping[str, str], after: Mapping[str, str], limits: Limits) -> None:
    """Refuses whole files as patches would be refused: for a new path, or for their size."""
    check_size(before, after, limits)
    for path in after.keys() - before.keys():
        try:
            _check_new_path(path, {other: text for other, text in after.items() if other != path})
        except Refusal as refusal:
            raise Refusal(f'Nothing was saved, because of the name "{clip(path)}". {refusal}') from None


def check_size(before: Mapping[str, str], after: Mapping[str, str], limits: Limits) -> None:
    """The store keeps every revision, so a draft may not grow past what could ever run."""
    for are_tests, room in ((False, 1), (True, _TEST_ROOM)):
        old, new = (
            [len(text.encode(errors="replace")) for path, text in files.items() if is_test(path) == are_tests]
            for files in (before, after)
        )
        what, allowed = (" of tests", f"tests may take {room} times as much as ") if are_tests else ("", "")
        if len(new) > max(limits.files * room, len(old)):
            limit = f"Limits.files{', which' * are_tests} is {limits.files}"
            raise Refusal(f"Nothing was saved: that makes {len(new)} files{what}, and {allowed}{limit}.")
        if sum(new) > max(limits.source_kb * 1024 * room, sum(old)):
            limit = f"Limits.source_kb{', which' * are_tests} is {limits.source_kb}"
            raise Refusal(
                f"Nothing was saved: that makes {sum(new) / 1024:.1f} KB{what}, and {allowed}{limit}."
            )


def _apply(files: dict[str, str], patch: Patch) -> None:
    path = patch.path.removeprefix("./")
    if patch.op == "create":
        _check_new_path(path, files)
    elif path not in files:
        hint = ' A new file takes op "create".' if patch.op != "delete" else ""
        raise Refusal(no_such("file", path, files) + hint)
    if patch.op == "delete":
        del files[path]
    elif patch.op == "edit":
        files[path] = _edit(files[path], patch.old or "", patch.new or "")
    else:
        files[path] = patch.content or ""


def _check_new_path(path: str, files: Mapping[str, str]) -> None:
    if path in files:
        raise Refusal('The file exists. Use op "edit" to change a part of it, or "replace" for all of it.')
    if not is_well_formed(path):
        raise Refusal('A path is relative, has "/" between its names and no "..", such as "lib/levels.js".')
    for other in files:
        shorter, longer = sorted((f"{path.lower()}/", f"{other.lower()}/"), key=len)
        if longer.startswith(shorter):
            raise Refusal(f'It could not be kept on every disk beside "{clip(other)}". Choose another name.')


def _edit(text: str, old: str, new: str) -> str:
    plain, old = with_line_feeds(text), with_line_feeds(old)
    starts = list(islice(_occurrences(plain, old), _MATCHES_LISTED + 1))
    if not starts:
        raise Refusal(_no_match(plain, old))
    if len(starts) > 1:
        lines = [plain.count("\n", 0, start) + 1 for start in starts[:_MATCHES_LISTED]]
        times = f"{len(starts)} times" if len(starts) == len(lines) else f"over {len(lines)} times, first"
        raise Refusal(
            f"`old` occurs {times} on lines {', '.join(map(str, lines))}. "
            "Add the text around the one you mean, so that it occurs once.",
            lines=lines,
        )
    # Where each CRLF stands in `plain`, in which it is one character shorter.
    pairs = [found.start() - before for before, found in enumerate(re.finditer("\r\n", text))]
    start, end = (at + bisect_left(pairs, at) for at in (starts[0], starts[0] + len(old)))
    for line_end, _ in Counter(_LINE_END.findall(text)).most_common(1):
        new = line_end.join(_LINE_END.split(new))
    return text[:start] + new + text[end:]


def _occurrences(text: str, part: str) -> Iterator[int]:
    """Overlapping ones too, since either could be the one meant."""
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)


def _no_match(text: str, old: str) -> str:
    lines = text.split("\n")
    wanted = _triples(old)
    scores = [len(wanted & (own := _triples(line))) ** 2 / max(len(own), 1) for line in lines]
    totals = [0, *accumulate(scores)]
    height = min(old.strip("\n").count("\n") + 1, len(lines), _NEAREST_LINES)
    best = max(range(len(lines) - height + 1), key=lambda first: totals[first + height] - totals[first])
    nearest = range(max(best - 1, 0), min(best + height + 1, len(lines)))
    spacing = " It does if spaces and line breaks are ignored." if _squeeze(old) in _squeeze(text) else ""
    return "\n".join(
        [
            f"`old` does not occur in the file.{spacing} The nearest lines are:",
            *(f"{index + 1} | {clip(lines[index])}" for index in nearest),
            "Copy `old` exactly from these, without the line numbers, or call get_flow_files.",
        ]
    )


def _squeeze(text: str) -> str:
    return "".join(text.split())


def _triples(text: str) -> set[str]:
    squeezed = _squeeze(text)
    return {squeezed[at : at + 3] for at in range(len(squeezed) - 2)}
