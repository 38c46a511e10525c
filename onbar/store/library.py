"""What a definition can build on: the built-in indicators, and what the platform or tenant has published."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from onbar.core.errors import OnbarError
from onbar.core.manifest import Kind, Manifest

if TYPE_CHECKING:
    from onbar.runtime import Runtime


@dataclass(frozen=True)
class LibraryEntry:
    id: str
    version: int
    manifest: Manifest
    """With the params at their defaults."""
    built_in: bool = False
    platform: bool = False

    @property
    def kind(self) -> Kind:
        return self.manifest.kind

    @property
    def name(self) -> str:
        return self.manifest.name or self.id

    @property
    def description(self) -> str:
        return self.manifest.description or ""

    def to_dict(self) -> dict[str, Any]:
        shown = ("id", "version", "kind", "name", "description", "built_in", "platform")
        return {name: getattr(self, name) for name in shown}


_derived: dict[tuple[str, int], LibraryEntry] = {}


def built_in_ids() -> tuple[str, ...]:
    from onbar.stdlib import BUILT_INS

    return BUILT_INS.ids


def reserved_ids() -> tuple[str, ...]:
    from onbar.stdlib import BUILT_INS

    return BUILT_INS.reserved_ids


def latest_built_in(id: str) -> int | None:
    from onbar.stdlib import BUILT_INS

    return BUILT_INS.latest_version(id)


def built_in_entry(id: str, version: int | None, runtime: "Runtime | None") -> LibraryEntry:
    """The caller knows that it exists. It is derived once in a process, since it never changes."""
    from onbar.runtime import default_runtime
    from onbar.stdlib import BUILT_INS

    key = (id, version or latest_built_in(id) or 1)
    if key not in _derived:
        definition = BUILT_INS.resolve(*key)
        assert definition is not None
        derived = (runtime or default_runtime()).derive(definition)
        if not derived.ok or derived.manifest is None:
            raise OnbarError(f'the built-in indicator "{id}" cannot be loaded: {derived.issues[0].message}')
        _derived[key] = LibraryEntry(*key, derived.manifest, built_in=True)
    return _derived[key]
