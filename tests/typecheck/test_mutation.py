"""Misspells each event id, param, output id, payload field and ctx member of the examples in turn."""

import re
from pathlib import Path

import pytest

import onbar

EXAMPLES = sorted(path for path in (Path(__file__).parents[2] / "examples").iterdir() if path.is_dir())

COMMENT = re.compile(r"(?m)(?<![:\"])//.*$|/\*[\s\S]*?\*/")
CTX_MEMBER = re.compile(r"\bctx\.(\w+)")
INNER_MEMBER = re.compile(r"\bctx\.(?:params|ta|outputs|deps)\.(\w+)")
DECLARATION = re.compile(r"\b(?:params|events|outputs|series)\.declare\(")


def closing(text, start):
    """Where the bracket at `start` closes."""
    depth = 0
    for token in re.finditer(r'"(?:[^"\\\n]|\\.)*"|[(){}]', text[start:]):
        depth += (token[0] in "({") - (token[0] in ")}")
        if depth == 0:
            return start + token.end()
    raise AssertionError(f"no closing bracket after {text[start : start + 40]!r}")


def uses(text, manifest):
    """The kind and span of each name to misspell. It shares no code with the checks."""
    code = COMMENT.sub(lambda found: re.sub(r".", " ", found[0]), text)
    for call in DECLARATION.finditer(code):
        end = closing(code, call.end() - 1)
        inside = code[call.end() : end]
        code = code[: call.end()] + inside.replace('"', "'").replace("payload", "_______") + code[end:]
    for found in CTX_MEMBER.finditer(code):
        yield "ctx member", found.span(1)
    for found in INNER_MEMBER.finditer(code):
        yield "param" if ".params." in found[0] else "ctx member", found.span(1)
    for kind, ids in (("event id", manifest.events), ("output id", manifest.outputs)):
        for found in re.finditer(r'(?<!label: )(?<!key: )(?<!alias: )(?<!source: )"(\w+)"', code):
            if found[1] in ids:
                yield kind, found.span(1)
    fields = {field for event in manifest.events.values() for field in event.payload}
    for payload in re.finditer(r"\bpayload(?::| =) {", code):
        literal = code[: closing(code, payload.end() - 1)]
        for found in re.compile(r"[{,]\s*(\w+)(?=\s*[:,}])(?!: { type)").finditer(literal, payload.end() - 1):
            if found[1] in fields:
                yield "payload field", found.span(1)


def mutants(files, manifest):
    for path, text in files.items():
        for kind, (start, end) in uses(text, manifest) if path.endswith((".js", ".ts")) else ():
            misspelled = text[start:end] + "q"
            line = text.count("\n", 0, start) + 1
            yield kind, path, line, misspelled, text[:start] + misspelled + text[end:]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_no_issue_in_an_example(runtime, example):
    assert runtime.check(example).issues == []


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_every_mutant_is_caught_at_its_line(runtime, example):
    files = onbar.load(example).files
    escaped, count = [], 0
    for count, (kind, path, line, misspelled, text) in enumerate(
        mutants(files, runtime.derive(files).manifest), 1
    ):
        silencer = "// @ts-nocheck\n" * (count % 2)
        issues = runtime.typecheck(files | {path: silencer + text}).issues
        place = path, line + count % 2
        if not any((issue.path, issue.line) == place and misspelled in issue.message for issue in issues):
            escaped.append(f"{kind} {misspelled} at {path}:{line}: {issues}")
    assert count > 0
    assert escaped == []


def test_the_mutants_are_of_every_kind(runtime):
    definitions = [onbar.load(example).files for example in EXAMPLES]
    kinds = {mutant[0] for files in definitions for mutant in mutants(files, runtime.derive(files).manifest)}
    assert kinds == {"event id", "param", "output id", "payload field", "ctx member"}
