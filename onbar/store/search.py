"""Ranks library entries for a query in plain words.

A library is small and is read whole. That keeps the ranking the same on both databases, and lets it
forgive what full-text indexes do not: typing errors, the start of a word, and initials such as "fvg".
"""

import difflib
import math
import re
from collections.abc import Iterator, Sequence

from onbar.store.library import LibraryEntry

_WORD = re.compile(r"[^\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")
_FILLER = frozenset(
    {"a", "an", "and", "by", "for", "from", "in", "is", "of", "on", "or", "the", "to", "with"}
)
_NAME, _DESCRIPTION, _DECLARED_ID, _DECLARED_TEXT = 4.0, 2.0, 1.5, 1.0
_WORD_START, _MISSPELLING = 0.6, 0.5
_MOST_QUERY_WORDS = 32
_MOST_CHARS = 5000
"""Read from any one text, so that a huge description cannot slow every search."""


def rank(entries: Sequence[LibraryEntry], query: str) -> list[LibraryEntry]:
    """The entries that match any word, best first. One whose id or name is the whole query leads."""
    asked = _words(query)[:_MOST_QUERY_WORDS]
    weights = [_weights(entry) for entry in entries]
    vocabulary = {word for each in weights for word in each}
    scores = [0.0] * len(entries)
    for word in dict.fromkeys([word for word in asked if word not in _FILLER] or asked):
        alike = _alike(word, vocabulary)
        hits = [max((each[w] * alike[w] for w in alike.keys() & each.keys()), default=0) for each in weights]
        rarity = math.log(1 + len(entries) / max(1, sum(map(bool, hits))))
        scores = [score + hit * rarity for score, hit in zip(scores, hits, strict=True)]

    def order(index: int) -> tuple[bool, bool, float, int, str]:
        entry = entries[index]
        is_other_id, is_other_name = asked != _words(entry.id), asked != _words(entry.name)
        return (is_other_id, is_other_name, -scores[index], len(entry.name), entry.id)

    return [entries[index] for index in sorted(range(len(entries)), key=order) if scores[index]]


def matches_well(entry: LibraryEntry, query: str) -> bool:
    """Whether the query is about the entry, and does not merely share a word with its description."""
    asked = [word for word in _words(query)[:_MOST_QUERY_WORDS] if word not in _FILLER]
    vocabulary = set(_weights(entry))
    matches = [alike for word in asked if (alike := _alike(word, vocabulary))]
    matched = {word for alike in matches for word in alike}
    names = (_words(name or "") for name in (entry.id, entry.manifest.name, entry.manifest.short_name))
    named = max((len(matched & set(name)) / len(set(name)) for name in names if name), default=0)
    found = len(matches) / len(asked) if asked else 1
    return named == 1 or found >= 0.75 or min(named, found) >= 0.5


def _words(text: str) -> list[str]:
    found = _WORD.findall(_CAMEL_HUMP.sub(" ", text[:_MOST_CHARS]).casefold())
    return [_ENDING.sub("", word) for word in found]


def _texts(entry: LibraryEntry) -> Iterator[tuple[str | None, float]]:
    manifest = entry.manifest
    for name in (entry.id, manifest.name, manifest.short_name):
        yield name, _NAME
        initials = "".join(word[0] for word in _words(name or ""))
        if len(initials) > 1:
            yield initials, _DESCRIPTION
    yield manifest.description, _DESCRIPTION
    yield manifest.kind, _DECLARED_TEXT
    for id in (*manifest.outputs, *manifest.events):
        yield id, _DECLARED_ID
    for output in manifest.outputs.values():
        yield f"{output.kind} {output.label or ''}", _DECLARED_TEXT
    for event in manifest.events.values():
        yield event.description, _DECLARED_TEXT
    for param in manifest.params.values():
        yield f"{param.id} {param.description or ''}", _DECLARED_TEXT


def _weights(entry: LibraryEntry) -> dict[str, float]:
    """Each word counts once, where it weighs most, so repeating it gains an author nothing."""
    weights: dict[str, float] = {}
    for text, weight in _texts(entry):
        for word in _words(text or ""):
            weights[word] = max(weight, weights.get(word, 0))
    return weights


def _alike(word: str, vocabulary: set[str]) -> dict[str, float]:
    alike = {known: _WORD_START for known in vocabulary if len(word) >= 3 and known.startswith(word)}
    if word in vocabulary:
        alike[word] = 1
    if not alike and len(word) >= 4:
        return dict.fromkeys(difflib.get_close_matches(word, vocabulary, cutoff=0.8), _MISSPELLING)
    return alike
