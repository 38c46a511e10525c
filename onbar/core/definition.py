"""A definition's files."""

import hashlib
import json
from collections.abc import Mapping
from functools import cached_property

from onbar.core.diagnostics import Diagnostic
from onbar.core.errors import UsageError


class Definition:
    """Text files by relative path. Nothing here is checked or run: a runtime does that."""

    namespace = ""
    """Set by a resolver with several libraries. It is asked for this one's dependencies with this prefix."""

    def __init__(
        self, files: Mapping[str, str], name: str = "definition", issues: tuple[Diagnostic, ...] = ()
    ) -> None:
        """`issues` are faults found while reading the files; they make the definition invalid."""
        for path, text in files.items():
            if not isinstance(path, str) or not isinstance(text, str):
                raise UsageError(
                    f"a definition maps paths to text, but {path!r} maps to {type(text).__name__}"
                )
        self._files = dict(sorted(files.items()))
        self.name = name
        self.issues = issues

    @property
    def files(self) -> dict[str, str]:
        return dict(self._files)

    @cached_property
    def digest(self) -> str:
        """Equal for equal files, on every host."""
        return hashlib.sha256(json.dumps(self._files).encode()).hexdigest()

    def __repr__(self) -> str:
        return f"Definition({self.name!r}, files={list(self._files)})"
