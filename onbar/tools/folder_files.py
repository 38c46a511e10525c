"""Reads and writes a package's files in a folder. A write stays inside it, and follows no link."""

import os
import secrets
import stat
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from onbar.core import paths
from onbar.core.errors import UsageError
from onbar.core.text import printable


class FolderError(UsageError):
    """The folder cannot be read or written. The message names the file."""


def is_code(path: str) -> bool:
    """Whether it is the package's wherever it is found: a source file or a test."""
    return paths.is_well_formed(path) and (paths.is_source(path) or paths.is_test(path))


def is_document(path: str) -> bool:
    """Whether it is the package's only if it came from the draft."""
    is_hidden = any(map(paths.is_ignored, path.split("/")))
    return path.endswith((".md", ".txt")) and paths.is_well_formed(path) and not is_hidden


def read_files(root: Path, documents: Collection[str] = ()) -> dict[str, str]:
    from onbar.linker.loading import load_chosen

    try:
        definition = load_chosen(root, lambda path: is_code(path) or path in documents)
    except OSError as error:
        raise FolderError(f"cannot read the folder {root}: {error.strerror}") from None
    for issue in definition.issues:
        if issue.severity == "error":
            raise FolderError(f"{root / printable(issue.path or '')}: {issue.message}; {issue.help}")
    return definition.files


def check_writable(root: Path, path: str, text: str | None) -> None:
    """Raises unless `write_file` can be expected to succeed."""
    place, *names = root, *path.split("/")
    try:
        (text or "").encode()
        for depth, name in enumerate(names, 1):
            parent, place = place, place / name
            if not os.path.lexists(place):
                break
            mode = place.lstat().st_mode
            if stat.S_ISLNK(mode):
                raise OSError(0, f"{place} is a link, which onbar does not follow; put a copy in its place")
            if not (stat.S_ISREG if depth == len(names) else stat.S_ISDIR)(mode):
                raise OSError(0, f"{place} is in the way; move it, or choose another name")
        if not os.access(parent, os.W_OK) or (place.exists() and not os.access(place, os.W_OK)):
            raise OSError(0, "it is read-only")
    except UnicodeEncodeError:
        raise FolderError(f"cannot write {root / path}: its text has half of a surrogate pair") from None
    except OSError as error:
        raise FolderError(f"cannot write {root / path}: {error.strerror}") from None


def write_file(root: Path, path: str, text: str | None, expected: str | None) -> None:
    """Replaces the file whole, or deletes it for None, provided that it still holds `expected`."""
    check_writable(root, path, text)
    file = root / path
    # A name with a leading dot is no part of the package, so no reader takes it for a source file.
    temporary = file.with_name(f".onbar-{secrets.token_hex(8)}")
    try:
        if text is not None:
            file.parent.mkdir(parents=True, exist_ok=True)
            with temporary.open("xb") as out:
                out.write(text.encode())
                out.flush()
                os.fsync(out.fileno())
            if file.exists():
                temporary.chmod(stat.S_IMODE(file.lstat().st_mode))
        # This comes last, to leave an editor's save the least time to slip in.
        if (file.read_bytes() if file.exists() else None) != (
            expected if expected is None else expected.encode()
        ):
            raise OSError(0, "another program has just saved it; try again")
        if text is not None:
            temporary.replace(file)
            return
        file.unlink()
    except OSError as error:
        raise FolderError(f"cannot write {file}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()
    with suppress(OSError):
        for emptied in Path(path).parents[:-1]:
            (root / emptied).rmdir()
