"""Reads definitions that carry their expected issues inline.

`// case: title` begins a definition, and `// file: path` another file of it. A line that must draw an issue
ends in `// expect: rule`, with any words that its message or help must hold after `~`; `;;` parts two issues.
"""

import re
from pathlib import Path


def read_cases(path: Path):
    _, *parts = re.split(r"^// case: (.*)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    for title, text in zip(parts[::2], parts[1::2], strict=True):
        main, *rest = re.split(r"^// file: (.*)\n", text, flags=re.MULTILINE)
        files = ({"main.js": main} if main else {}) | dict(zip(rest[::2], rest[1::2], strict=True))
        yield f"{path.stem}: {title}", files


def expectations(files):
    for path, text in files.items():
        for number, line in enumerate(text.split("\n"), 1):
            for wanted in filter(None, line.partition("// expect: ")[2].split(";;")):
                rule, _, words = wanted.partition("~")
                yield path, number, rule.strip(), words.strip()


def assert_as_expected(files, issues):
    expected = list(expectations(files))
    found = sorted((issue.path, issue.line, issue.rule) for issue in issues)
    assert found == sorted(wanted[:3] for wanted in expected), "\n".join(map(str, issues))
    for path, line, rule, words in expected:
        said = [str(issue) for issue in issues if (issue.path, issue.line, issue.rule) == (path, line, rule)]
        assert any(words in text for text in said), said
