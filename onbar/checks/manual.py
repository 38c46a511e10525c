"""Writes the manual of the lint rules from their docstrings: python -m onbar.checks.manual > docs/lint.md"""

import sys

from onbar.checks import rules


def manual() -> str:
    table = ["| Rule | Severity | Finds |", "|---|---|---|"]
    pages = []
    for rule in rules.RULES:
        summary = " ".join(rule.page.partition("\n\n")[0].split())
        table.append(f"| [`{rule.id}`](#{rule.id}) | {rule.severity} | {summary} |")
        page = rule.page.replace("```js", "<!-- not run: a fragment that shows the mistake -->\n```js")
        pages.append(f"## {rule.id}\n\n{page}")
    introduction, _, other_issues = (rules.__doc__ or "").strip().partition("\n\n## ")
    note = "<!-- Made from docstrings by: python -m onbar.checks.manual > docs/lint.md -->"
    sections = ["# Lint rules", note, introduction, "\n".join(table), *pages, f"## {other_issues}"]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(manual().encode())
