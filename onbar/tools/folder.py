"""A folder and a flow's draft, kept in step by three-way merges.

A note of the flow holds the base: the files as both sides last knew them. Every step reads the folder
while it holds the flow's write lock, so several processes may serve one folder.
"""

import hashlib
import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from onbar.core.errors import UsageError
from onbar.core.limits import Limits
from onbar.core.merge import Merged, changed_paths, merge_files
from onbar.store import Draft, Flow, MergeConflictError, Store
from onbar.tools.folder_files import FolderError, check_writable, is_code, is_document, read_files, write_file
from onbar.tools.patches import check_size
from onbar.tools.results import Refusal

_LABELS = ("folder", "draft")


class UnrelatedFolderError(UsageError):
    """The folder and the draft differ and have no base, so neither can be told to be the newer."""


@dataclass(frozen=True)
class Sides:
    """The package's files on each side."""

    revision: int
    base: dict[str, str] | None
    """None until the first push or pull."""
    folder: dict[str, str]
    draft: dict[str, str]
    left_out: dict[str, str]
    """The draft's files that stay in the store, such as hidden ones."""


@dataclass(frozen=True)
class Transfer:
    revision: int
    paths: list[str]
    """The files that were written or deleted."""
    kept: list[str]
    """The files in which the receiving side has changes of its own."""
    left_out: list[str]


class _Outcome(NamedTuple):
    draft: dict[str, str]
    base: dict[str, str]
    changed: list[str]
    kept: list[str]


def resolved(folder: str | os.PathLike[str]) -> Path:
    if not os.fspath(folder) or "\0" in os.fspath(folder):
        raise UsageError(f"{os.fspath(folder)!r} is not a folder's name")
    path = Path(os.path.realpath(os.path.expanduser(folder)))  # noqa: PTH111 (never raises)
    if os.path.lexists(path) and not os.path.isdir(path):  # noqa: PTH112 (never raises)
        raise UsageError(f"{folder} is not a folder; give the folder that holds the definition")
    return path


def existing(folder: str | os.PathLike[str]) -> Path:
    path = resolved(folder)
    if not os.path.lexists(path):
        raise UsageError(f"there is no folder {folder}; onbar new makes one")
    return path


def linked_flow(store: Store, path: Path) -> str | None:
    """The flow that the folder has been in step with: the one of its name, or else the last changed."""
    linked = [each for each in store.flows() if store.flow(each.id).note(_note_name(path)) is not None]
    return max(linked, key=lambda each: (each.id == path.name, each.updated_at)).id if linked else None


def flow_of(store: Store, path: Path) -> str:
    """The folder's flow, or else an id made of its name. Two folders of one name get a flow each."""
    if linked := linked_flow(store, path):
        return linked
    name = path.name[:100].strip() or "folder"
    taken = {state.id for state in store.flows() if state.revision}
    numbered = (f"{name}-{number}" for number in itertools.count(2))
    return next(id for id in itertools.chain([name], numbered) if id not in taken)


def _note_name(path: Path) -> str:
    return f"folder-{hashlib.sha256(os.fsencode(path)).hexdigest()[:32]}"


class Folder:
    def __init__(self, flow: Flow, path: str | os.PathLike[str], limits: Limits | None = None) -> None:
        self.flow = flow
        self.path = resolved(path)
        self._limits = limits or Limits()
        self._note = _note_name(self.path)

    def sides(self) -> Sides:
        return self._sides(self.flow.draft(), self.flow.note(self._note))

    def push(self, *, force: bool = False, mark_conflicts: bool = False) -> Transfer:
        """Saves the folder's changes to the draft. `force` makes the draft equal to the folder.

        A conflict raises MergeConflictError, unless `mark_conflicts` saves both sides between markers.
        """

        def step(sides: Sides) -> _Outcome:
            files = sides.folder if force else self._merge(sides, mark_conflicts).files
            self._check_size(sides.draft, files)
            changed, kept = changed_paths(sides.draft, files), changed_paths(sides.folder, files)
            return _Outcome(files, sides.folder, changed, kept)

        return self._transfer(step)

    def pull(self, *, force: bool = False) -> Transfer:
        """Writes the draft's changes to the folder. `force` makes the package equal to the draft."""
        failures: list[FolderError] = []

        def step(sides: Sides) -> _Outcome:
            # A folder that was emptied or made anew asks for everything.
            files = sides.draft if force or not sides.folder else self._merge(sides, False).files
            # Deletions come first, for a file whose name changed only in case.
            changed = sorted(changed_paths(sides.folder, files), key=files.__contains__)
            for path in changed:
                check_writable(self.path, path, files.get(path))
            base = dict(sides.draft)
            for path in changed:
                try:
                    write_file(self.path, path, files.get(path), sides.folder.get(path))
                except FolderError as error:
                    # The other files are written, so the base must be saved, with this file as it was.
                    failures.append(error)
                    base.pop(path, None)
                    if sides.folder and sides.base and path in sides.base:
                        base[path] = sides.base[path]
            return _Outcome(sides.draft, base, sorted(changed), changed_paths(sides.draft, files))

        transfer = self._transfer(step)
        if failures:
            raise failures[0]
        return transfer

    def check_change(self, before: dict[str, str], after: dict[str, str]) -> None:
        """Raises unless the folder can take this change of the draft."""
        for path in changed_paths(before, after):
            is_foreign = is_document(path) and path not in before and os.path.lexists(self.path / path)
            if not is_foreign and (is_code(path) or is_document(path)):
                check_writable(self.path, path, after.get(path))
            elif path in after:
                raise FolderError(
                    f"{path} is not the definition's to write in the folder {self.path}, which takes "
                    ".js and .ts files, tests/*.json, and new .md and .txt files, none of them hidden"
                )

    def _transfer(self, step: Callable[[Sides], _Outcome]) -> Transfer:
        reports = []

        def change(draft: Draft, note: Any) -> tuple[dict[str, str], Any]:
            sides = self._sides(draft, note)
            files, base, changed, kept = step(sides)
            reports.append((changed, kept, sorted(sides.left_out)))
            return files | sides.left_out, {"files": base}

        saved = self.flow.edit_with_note(self._note, change, author="folder")
        return Transfer(saved.revision, *reports[-1])

    def _sides(self, draft: Draft, note: Any) -> Sides:
        base = note["files"] if note else None
        documents = set(filter(is_document, {*draft.files, *(base or ())}))
        folder = read_files(self.path, documents)
        for path in documents - set(base or ()):
            if folder.get(path, draft.files[path]) != draft.files[path]:
                # The folder has a file of its own by that name.
                documents.remove(path)
                del folder[path]
        package = {path: text for path, text in draft.files.items() if is_code(path) or path in documents}
        left_out = {path: text for path, text in draft.files.items() if path not in package}
        return Sides(draft.revision, base, folder, package, left_out)

    def _merge(self, sides: Sides, mark_conflicts: bool) -> Merged:
        ours, theirs = (
            {path: side[path] for path in filter(is_code, side)} for side in (sides.folder, sides.draft)
        )
        if sides.base is None and ours and theirs and ours != theirs:
            raise UnrelatedFolderError(
                f'the folder {self.path} and the flow "{self.flow.id}" differ, and have never been in step; '
                "onbar diff shows how, onbar push --force keeps the folder's files, "
                "and onbar pull --force the draft's"
            )
        merged = merge_files(sides.base or {}, sides.folder, sides.draft, labels=_LABELS)
        if merged.conflicts and not mark_conflicts:
            raise MergeConflictError(merged, sides.revision)
        return merged

    def _check_size(self, before: dict[str, str], after: dict[str, str]) -> None:
        try:
            check_size(before, after, self._limits)
        except Refusal as refusal:
            raise FolderError(
                f"the folder {self.path} holds too much for one definition. {refusal}"
            ) from None
