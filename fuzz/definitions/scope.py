"""What the generator knows at the place where it is writing."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import TypeVar

T = TypeVar("T")
Rule = Callable[["Scope"], str]
"""Writes one expression or statement."""


@dataclass
class Package:
    """The definition so far. A declaration adds the rules that use what it declared."""

    random: Random
    is_intraday: bool
    top: list[str] = field(default_factory=list)
    """The entry file's lines before onBar."""
    files: dict[str, str] = field(default_factory=dict)
    numbers: list[Rule] = field(default_factory=list)
    conditions: list[Rule] = field(default_factory=list)
    effects: list[Rule] = field(default_factory=list)
    event_ids: list[str] = field(default_factory=list)
    line_ids: list[str] = field(default_factory=list)
    series: dict[str, list[str]] = field(default_factory=dict)
    """The variables that hold series: by their timeframe's handle, or under "" for the bars' own."""
    _serials: Iterator[int] = field(default_factory=itertools.count)

    def name(self, stem: str) -> str:
        return f"{stem}{next(self._serials)}"

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def some(self, *entries: str, share: float = 0.3) -> list[str]:
        return [entry for entry in entries if self.chance(share)]

    def literal(self, *entries: str) -> str:
        """An object literal. Its entries come in any order, since optimisations must keep that order."""
        return f"{{ {', '.join(self.random.sample(entries, len(entries)))} }}"


@dataclass(frozen=True)
class Scope:
    package: Package
    ctx: str = "ctx"
    """The variable that holds ctx here."""
    variables: tuple[str, ...] = ()
    """Local numbers."""
    depth: int = 2
    """How much further expressions and statements may nest."""
    sees_entry: bool = True
    """False in another file, where the entry's variables are out of reach."""

    def inner(self, *variables: str) -> "Scope":
        return replace(self, depth=self.depth - 1, variables=(*self.variables, *variables))

    def write(self, table: Sequence[tuple[int, Rule]]) -> str:
        """Applies one rule of a table, chosen by weight."""
        weights, rules = zip(*table, strict=True)
        rule: Rule = self.package.random.choices(rules, weights)[0]
        return rule(self)
