"""Reads a definition from a folder, a file or a mapping. Nothing is parsed or run here."""

import os
import re
import stat
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from onbar.core import paths
from onbar.core.definition import Definition
from onbar.core.diagnostics import Diagnostic, Position, Severity
from onbar.core.errors import UsageError
from onbar.linker.source import Source

# The host's own limits apply when linking. These only keep reading cheap, whatever a folder holds.
_MAX_ENTRIES = 20_000
_MAX_SOURCE_BYTES = 32 << 20
# Files that are not source, such as a README, come along while they are small text.
_MAX_OTHER_FILES = 32
_MAX_OTHER_BYTES = 64 << 10
# Tests come along beyond those, up to this much in all.
_MAX_TEST_BYTES = 4 << 20

# Enough of JavaScript's tokens to tell an import from a comment or a string that looks like one.
_TOKEN = re.compile(
    r"""//[^\r\n]*|/\*.*?(?:\*/|\Z)|`(?:[^`\\]|\\.)*+`?|\b(?P<keyword>from|import)\b"""
    r"""|(?P<quote>["'])(?P<string>(?:(?!(?P=quote))[^\\\r\n]|\\.)*+)(?P=quote)?""",
    re.DOTALL,
)


def load(source: "str | os.PathLike[str] | Mapping[str, str] | Definition") -> Definition:
    """A definition from a folder, from one file with the files that it imports, or from `{path: text}`."""
    if isinstance(source, Definition):
        return source
    if isinstance(source, Mapping):
        return _from_mapping(source)
    if not isinstance(source, str | os.PathLike):
        raise UsageError(
            f"a definition is a folder, a file or a mapping of paths to text, not {type(source).__name__}"
        )
    if not os.fspath(source) or "\n" in str(source) or "\0" in str(source):
        raise UsageError('that is not a path; to load a definition from text, pass {"main.js": text}')
    try:
        path = Path(source).expanduser().resolve(strict=True)
        if path.is_dir():
            return _Reader(path).folder()
        if not paths.is_source(path.name):
            raise UsageError(f"{source} is not a definition: give a folder, or a .js or .ts file")
        return _Reader(path.parent).file(path.name)
    except FileNotFoundError:
        raise UsageError(f"there is no definition at {source}: no such file or folder") from None
    except (OSError, RuntimeError) as error:
        raise UsageError(f"cannot read the definition at {source}: {error}") from None


def load_chosen(folder: Path, is_wanted: Callable[[str], bool]) -> Definition:
    """Only the files that `is_wanted` names, each read as strictly as source. `folder` is a real path."""
    return _Reader(folder).chosen(is_wanted)


def _from_mapping(files: Mapping[str, str]) -> Definition:
    given = Definition(files).files
    tidied = {path.removeprefix("./"): text for path, text in given.items()}
    if len(tidied) < len(given):
        twice = next(path for path in given if f"./{path}" in given)
        raise UsageError(f'the file {twice!r} is given twice, with and without "./"')
    return Definition(tidied)


def _specifiers(text: str) -> Iterator[str]:
    after_keyword = None
    for token in _TOKEN.finditer(text):
        is_next = after_keyword is not None and not text[after_keyword : token.start()].strip()
        if is_next and token["string"]:
            yield token["string"]
        goes_on = token["keyword"] or (is_next and token[0].startswith("/"))
        after_keyword = token.end() if goes_on else None


class _Reader:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._files: dict[str, str] = {}
        self._issues: list[Diagnostic] = []
        self._source_bytes_left = _MAX_SOURCE_BYTES
        self._test_bytes_left = _MAX_TEST_BYTES

    def folder(self) -> Definition:
        others_left = _MAX_OTHER_FILES
        for path in self._walk():
            if paths.is_source(path):
                self._add_source(path)
            elif others_left and self._add_other(path):
                others_left -= 1
            elif paths.is_test(path):
                self._add_test(path)
        return Definition(self._files, self._root.name, tuple(self._issues))

    def chosen(self, is_wanted: Callable[[str], bool]) -> Definition:
        for path in filter(is_wanted, self._walk()):
            self._add_source(path)
        return Definition(self._files, self._root.name, tuple(self._issues))

    def file(self, name: str) -> Definition:
        self._add_source(name)
        pending, tried = [name], {name}
        while pending and len(tried) < _MAX_ENTRIES:
            importer = pending.pop()
            for specifier in filter(paths.is_relative, _specifiers(self._files.get(importer, ""))):
                target = paths.target_of(importer, specifier)
                # A missing extension is an error, whose repair can only be named if the file is here.
                for path in [target + ending for ending in ("", *paths.EXTENSIONS)] if target else []:
                    if path in tried or len(tried) >= _MAX_ENTRIES:
                        continue
                    tried.add(path)
                    if paths.is_well_formed(path) and path.endswith(paths.EXTENSIONS) and self._exists(path):
                        self._add_source(path)
                        pending.append(path)
        stem = Path(name).stem
        # Under any other name, the file may be one of several definitions in its folder.
        owns_folder = stem in ("main", "index")
        if owns_folder:
            for test in sorted(islice(self._root.glob("tests/*.json"), _MAX_ENTRIES)):
                if paths.is_test(path := f"tests/{test.name}"):
                    self._add_test(path)
        return Definition(self._files, self._root.name if owns_folder else stem, tuple(self._issues))

    def _exists(self, path: str) -> bool:
        return os.path.lexists(self._root / path)

    def _walk(self) -> Iterator[str]:
        folders, entries_left = deque([""]), _MAX_ENTRIES
        while folders:
            folder = folders.popleft()
            found = []
            with os.scandir(self._root / folder) as entries:
                for entry in entries:
                    entries_left -= 1
                    if entries_left < 0:
                        message = f"the folder holds over {_MAX_ENTRIES:,} files, far more than Limits.files"
                        self._report(".", "limit", message, "give the definition a folder of its own")
                        return
                    if not paths.is_ignored(entry.name):
                        found.append(entry)
            for entry in sorted(found, key=lambda entry: entry.name):
                path = folder + entry.name
                if entry.is_symlink() and os.path.isdir(entry):  # noqa: PTH112 (never raises)
                    message = "this link to a folder was not followed"
                    self._report(path, "file", message, "copy in the files that you import", "warning")
                elif not entry.is_dir(follow_symlinks=False):
                    yield path
                elif paths.is_well_formed(path) and os.access(entry, os.R_OK | os.X_OK):
                    folders.append(f"{path}/")

    def _read(self, path: str, max_bytes: int) -> bytes | None:
        """The file's content, or None where it is longer than `max_bytes`."""
        real = Path(os.path.realpath(self._root / path))
        if not real.is_relative_to(self._root):
            raise OSError(0, "it is a link that leads out of the definition's folder")
        status = real.lstat()
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "it is not a regular file")
        if status.st_size > max_bytes:
            return None
        # Opened without waiting, and compared, in case it was swapped for a pipe or a link meanwhile.
        flags = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0)
        with open(real, "rb", opener=lambda name, mode: os.open(name, mode | flags)) as file:
            if not os.path.samestat(status, os.fstat(file.fileno())):
                raise OSError(0, "it changed while it was being read")
            return file.read(status.st_size)

    def _add_source(self, path: str) -> None:
        try:
            content = self._read(path, self._source_bytes_left)
        except OSError as error:
            self._report(path, "file", f"cannot read this file: {error.strerror}", "put a copy in its place")
            return
        if content is None:
            message = f"the source is over {_MAX_SOURCE_BYTES >> 20} MB, far more than Limits.source_kb"
            self._report(path, "limit", message, "move generated code and data out of the definition")
            return
        self._source_bytes_left -= len(content)
        try:
            self._files[path] = content.decode()
        except UnicodeDecodeError as error:
            self._files[path] = content.decode(errors="replace")
            before = Source(path, content[: error.start].decode())
            place = before.position(len(before.text))
            self._issues.append(Diagnostic.at(place, "file", "this is not UTF-8 text", "save it as UTF-8"))

    def _add_other(self, path: str) -> bool:
        try:
            content = self._read(path, _MAX_OTHER_BYTES) if paths.is_well_formed(path) else None
            if content is None or b"\0" in content:
                return False
            self._files[path] = content.decode()
        except (OSError, UnicodeDecodeError):
            return False
        return True

    def _add_test(self, path: str) -> None:
        """A test that cannot be read is reported, since leaving it out would let it pass."""
        try:
            content = self._read(path, self._test_bytes_left)
            if content is None:
                raise OSError(0, f"the tests are over {_MAX_TEST_BYTES >> 20} MB in all")
            self._test_bytes_left -= len(content)
            text = content.decode()
        except (OSError, UnicodeDecodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
            repair = 'save it as UTF-8, and name a market with "data" in place of many bars'
            self._report(path, "file", f"this test was left out: {cause}", repair, "warning")
            return
        if paths.is_well_formed(path) and re.search(r'"(expect|bars|data)"\s*:', text):
            self._files[path] = text

    def _report(self, path: str, rule: str, message: str, help: str, severity: Severity = "error") -> None:
        self._issues.append(Diagnostic.at(Position(path, 1, 1), rule, message, help, severity))
