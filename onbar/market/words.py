"""Compares names as people write them."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """Lower case with no accents or punctuation: "<TickVol>" gives ("tick", "vol")."""
    decomposed = unicodedata.normalize("NFKD", name[:200])
    bare = "".join(character for character in decomposed if not unicodedata.combining(character))
    # Alpha Vantage numbers its names: "1. open", "1a. open".
    bare = re.sub(r"^\d[a-z]?\. ", "", bare)
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", bare).casefold()))
