from pathlib import Path

from onbar.checks import rules
from onbar.checks.manual import manual


def test_the_manual_is_current():
    written = (Path(__file__).parents[2] / "docs/lint.md").read_text(encoding="utf-8")
    assert written == manual(), "run: python -m onbar.checks.manual > docs/lint.md"


def test_every_file_of_rules_is_in_use():
    files = {path.stem.replace("_", "-") for path in Path(rules.__file__).parent.glob("[a-z]*.py")}
    assert files == {rule.id for rule in rules.RULES}


def test_the_rules_and_severities_are_the_promised_ones(shared):
    section = (shared / "spec/interfaces.md").read_text(encoding="utf-8").split("## Lint rules")[1]
    rows = [line.split("|") for line in section.split("\n## ")[0].splitlines() if line.startswith("| `")]
    promised = {id.strip(" `"): row[2].strip() for row in rows for id in row[1].split(",")}
    assert promised
    assert {rule.id: rule.severity for rule in rules.RULES if rule.id in promised} == promised
