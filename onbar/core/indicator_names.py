"""The names of well-known indicators, so that one is never offered as the spelling of another."""

import json
import re
from difflib import SequenceMatcher
from pathlib import Path

# The words that name an indicator in TA-Lib, Pine Script or common use. The engine reads them too.
_INDICATOR = re.compile("|".join(json.loads(Path(__file__).with_name("indicator_words.json").read_bytes())))
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SYNONYMS = {"stoch": "stochastic", "bb": "bollinger"}
# These indicators have names of ordinary words, so they count only as a whole name.
_WHOLE_NAMES = frozenset(
    ("highest", "lowest", "pivothigh", "pivotlow", "fairvaluegaps", "swingpoints", "sessionrange")
)
_MISSPELLING_SIMILARITY = 0.82


def is_other_indicator(name: str, candidate: str) -> bool:
    """Whether the candidate names an indicator, and `name` is no misspelling of that one."""
    asked, offered = _words(name), _words(candidate)
    spelled, correct = "".join(asked), "".join(offered)
    if spelled == correct:
        return False
    if _indicators(asked) and _indicators(offered):
        return _indicators(asked) != _indicators(offered)
    is_indicator = correct in _WHOLE_NAMES or _INDICATOR.fullmatch(correct) is not None
    return is_indicator and not _is_misspelling(spelled, correct)


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name[:200])]


def _indicators(words: list[str]) -> set[str]:
    return {_SYNONYMS.get(word, word) for word in words if _INDICATOR.fullmatch(word)}


def _is_misspelling(spelled: str, correct: str) -> bool:
    is_transposed = sorted(spelled) == sorted(correct)
    return is_transposed or SequenceMatcher(None, spelled, correct).ratio() >= _MISSPELLING_SIMILARITY
