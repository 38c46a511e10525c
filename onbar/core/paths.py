"""Which paths a package may hold, and what an import's text points at."""

import posixpath
import re

from onbar.core.text import printable

EXTENSIONS = (".js", ".ts")
_MAX_PATH_CHARS = 255


def is_ignored(name: str) -> bool:
    """Whether a file or folder belongs to some tool, and not to the definition."""
    return name.startswith(".") or name in ("node_modules", "__MACOSX", "__pycache__")


def is_source(path: str) -> bool:
    return (
        path.endswith(EXTENSIONS) and not path.endswith(".d.ts") and not any(map(is_ignored, path.split("/")))
    )


def is_test(path: str) -> bool:
    return re.fullmatch(r"tests/[^./][^/]*\.json", path) is not None


def states_expectations(path: str, text: str) -> bool:
    """Whether the file is meant as a test. A package may also keep other JSON in that folder."""
    return is_test(path) and '"expect"' in text


def is_well_formed(path: str) -> bool:
    return (
        len(path) <= _MAX_PATH_CHARS
        and printable(path) == path
        and not re.search(r"\\|^[A-Za-z]:", path)
        and all(part not in ("", ".", "..") for part in path.split("/"))
    )


def is_relative(specifier: str) -> bool:
    return specifier.startswith(("./", "../"))


def target_of(importer: str, specifier: str) -> str | None:
    """The path that a relative import names, or None where it leaves the package."""
    path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), specifier))
    return None if path.split("/")[0] == ".." else path


def specifier_for(importer: str, path: str) -> str:
    """What `importer` must write to import `path`."""
    relative = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(importer)}")
    return relative if is_relative(relative) else f"./{relative}"
