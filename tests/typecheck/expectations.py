"""Definitions that carry their expected issues inline.

`// expect: a | b` stands for one issue on that line, whose message or help holds both a and b.
"""

from collections import defaultdict


def disagreements(definition, issues):
    """Each expected issue that is missing, and each issue that nothing expects."""
    found = defaultdict(list)
    for issue in issues:
        found[issue.path, issue.line].append(str(issue))
    problems = []
    for path, text in definition.files.items():
        for number, line in enumerate(text.splitlines(), 1):
            for expected in line.split("// expect: ")[1:]:
                words = expected.strip().split(" | ")
                match = next((issue for issue in found[path, number] if all(w in issue for w in words)), None)
                if match:
                    found[path, number].remove(match)
                else:
                    problems.append(f"missing at {path}:{number}: {expected}")
    return problems + [f"surplus: {issue}" for rest in found.values() for issue in rest]
