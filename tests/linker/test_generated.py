"""Generated packages: the linker agrees with Node, and no text makes it raise."""

import graphlib
import itertools
import random

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.linker.packages import ENTRY, META, run_in_node

NAMES = ("a", "b", "c", "default")


def random_module(rng, index, count):
    """Imports only later files. It may ask for a name that is missing or ambiguous."""
    lines, free, seen = [], list(NAMES), []
    for number in range(rng.randint(1, 4) if index + 1 < count else 0):
        source, name, local = f'"./m{rng.randrange(index + 1, count)}.js"', rng.choice(NAMES), f"i{number}"
        form = rng.randrange(7)
        if form < 3:
            lines.append(f"import {['* as ' + local, f'{{ {name} as {local} }}'][form > 0]} from {source}")
            seen.append(local)
            if form == 2 and free:
                lines.append(f"export {{ {local} as {free.pop(rng.randrange(len(free)))} }}")
        elif form == 3 and free:
            lines.append(f"export {{ {name} as {free.pop(rng.randrange(len(free)))} }} from {source}")
        elif form == 4:
            lines.append(f"export * as n{index}_{number} from {source}")
        else:
            lines.append(f"export * from {source}")
    for name in free:
        if rng.random() < 0.15:
            continue
        value, change = f'"{index}{name}"', f"(globalThis.changes ??= []).push(() => v{name} += '+')"
        if rng.random() < 0.5:
            lines += [f"let v{name} = {value}; {change}", f"export {{ v{name} as {name} }}"]
        else:
            lines.append(f"export default {value}" if name == "default" else f"export const {name} = {value}")
    rng.shuffle(lines)
    shown = f"log({index}, {{ {', '.join(seen)} }})"
    return ";\n".join([*lines, shown, f"(globalThis.shows ??= []).push(() => {shown});\n"])


def random_package(seed):
    rng = random.Random(seed)
    count = rng.randint(2, 6)
    files = {f"m{index}.js": random_module(rng, index, count) for index in range(count)}
    after = "for (const f of [...(globalThis.changes?.splice(0) ?? []), ...shows.splice(0)]) f(); log(all);"
    main = f'import * as all from "./m0.js";\n{META}export function onBar() {{ {after} }}'
    return {"main.js": main, **files}


def test_generated_graphs_agree_with_node(tmp_path, link, execute):
    packages = [random_package(seed) for seed in range(120)]
    expected = run_in_node(tmp_path, packages)
    for files, in_node in zip(packages, expected, strict=True):
        if in_node == "SyntaxError":
            assert {issue.rule for issue in link(files).issues} == {"missing-export"}, files
        else:
            assert execute(files)["lines"] == in_node, files
    assert 10 < expected.count("SyntaxError") < 80


@given(st.lists(st.sets(st.integers(0, 5), max_size=2), min_size=6, max_size=6))
def test_roles_and_cycles_of_any_graph(link, edges):
    files = {
        f"m{i}.js": "".join(f'import "./m{j}.js";\n' for j in targets) for i, targets in enumerate(edges)
    }
    linked = link({"main.js": f'import "./m0.js";\n{ENTRY}', **files})
    reached = {0}
    for _ in edges:
        reached |= {j for i in reached for j in edges[i]}
    assert {path for path, role in linked.roles.items() if role == "helper"} == {f"m{i}.js" for i in reached}
    try:
        graphlib.TopologicalSorter({i: edges[i] for i in reached}).prepare()
    except graphlib.CycleError:
        assert {issue.rule for issue in linked.issues} == {"import-cycle"}
        cycle = [int(name[1]) for name in linked.issues[0].message.split(": ")[1].split(" → ")]
        assert cycle[0] == cycle[-1] and all(b in edges[a] for a, b in itertools.pairwise(cycle))
    else:
        assert linked.ok


PIECES = [
    *[
        "import",
        "export",
        "default",
        "from",
        "as",
        "*",
        "{",
        "}",
        "(",
        ")",
        "[",
        "]",
        ",",
        ";",
        "=",
        "=>",
        ".",
        "...",
        "`",
        "${",
        '"',
        "/",
        "let",
        "class",
        "for",
        "throw",
        "x",
        "onBar",
    ],
    *(
        '"./a.js"',
        '"../a.js"',
        '"a"',
        "meta({})",
        ENTRY,
        "\n",
        "\r\n",
        "\ufeff",
        "😀",
        "\0",
        "\ud800",
        "/*",
        "//",
    ),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join)
PATHS = st.sampled_from(["main.js", "a.js", "lib/a.js", "a.ts", "notes.md", "../a.js", "/a.js", ".a.js", ""])


@settings(max_examples=100)
@given(st.dictionaries(PATHS, TEXTS, max_size=3))
def test_any_package_links_or_says_why_not(link, files):
    linked = link(files)
    assert (linked.program is not None) == linked.ok
    assert linked.failure_kind is None
    for issue in linked.issues:
        assert issue.help
        assert 1 <= issue.line <= files.get(issue.path, "").count("\n") + 1
