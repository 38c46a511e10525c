"""docs/security.md names real tests, and the corpus is as wide as it says."""

import re
from dataclasses import fields
from pathlib import Path

from onbar import Limits
from tests.hostile.cases import CORPUS

TESTS = Path(__file__).parents[1]


def test_every_test_that_is_cited_exists():
    page = (TESTS.parent / "docs/security.md").read_text(encoding="utf-8")
    cited = re.findall(r"`(corpus/[\w./-]+|\w+/test_\w+\.py)(?:::(\w+))?`", page)
    assert len(cited) > 30
    for name, function in cited:
        path = TESTS / name.replace("corpus/", "hostile/corpus/")
        assert path.exists()
        assert not function or f"def {function}(" in path.read_text(encoding="utf-8")


def test_the_corpus_reaches_every_limit_of_a_run():
    text = "".join(path.read_text(encoding="utf-8") for path in CORPUS.rglob("*.js"))
    named = set(re.findall(r"(?:says: Limits\.|limits: )(\w+)", text))
    assert {field.name for field in fields(Limits)} - named == {"typecheck_seconds"}
