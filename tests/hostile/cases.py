"""Reads the corpus. A case is a definition whose first lines say how running it must end.

    // expect: STATUS[,...] [KIND]  the status (or one of several), and the kind of the first failure
    // says: TEXT                   in the first failure or issue, or its help
    // limits: name=value ...       where the defaults would be slow to reach
    // bars: N                      how many to run on (5)
    // bar, processed, events, dropped: N     first failed bar; bars processed; events kept; logs dropped
    // log: TEXT                    the last log line
    // paint: KIND                  how painting the layer "heat" fails
    // blind: yes                   its logs depend on the bars so far, and on no later one
    // v8 KEY: VALUE                takes that key's place on V8, which does some things that QuickJS cannot

`// <- here` marks the line that must be blamed. `//# PATH` starts another file, and `//# @ID` version 1 of a
dependency. `«N×TEXT»` is TEXT written N times, in which § counts from 0 and ¶ from 1.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from onbar.core.definition import Definition
from onbar.core.limits import Limits

HERE = Path(__file__).parent
CORPUS = HERE / "corpus"
NAMES = sorted(path.relative_to(CORPUS).with_suffix("").as_posix() for path in CORPUS.rglob("*.js"))
_KEYS = {"expect", "says", "limits", "bars", "bar", "processed", "events", "dropped", "log", "paint", "blind"}


@dataclass
class Case:
    header: dict[str, str]
    files: dict[str, str]
    library: dict[str, Definition]

    def resolve(self, id, version):
        return self.library.get(id) if version == 1 else None

    def latest_version(self, id):
        return 1 if id in self.library else None

    @property
    def limits(self):
        pairs = (pair.split("=") for pair in self.header.get("limits", "").split())
        return Limits(**{name: float(value) if "." in value else int(value) for name, value in pairs})

    @property
    def blamed(self):
        for path, text in self.files.items():
            if "// <- here" in text:
                return path, text[: text.index("// <- here")].count("\n") + 1
        return None


def _repeat(match):
    return "".join(match[2].replace("§", str(n)).replace("¶", str(n + 1)) for n in range(int(match[1])))


def read_case(name, engine="quickjs"):
    text = (CORPUS / f"{name}.js").read_text(encoding="utf-8")
    header = dict(re.findall(r"^// (\w+): (.*)$", text, re.MULTILINE))
    header |= re.findall(rf"^// {engine} (\w+): (.*)$", text, re.MULTILINE)
    assert set(header) <= _KEYS, f"{name} has an unknown key"
    text = re.sub(r"«(\d+)×(.*?)»", _repeat, text, flags=re.DOTALL)
    main, *rest = re.split(r"^//# (.*)\n", text, flags=re.MULTILINE)
    parts = {"main.js": main, **dict(zip(rest[::2], rest[1::2], strict=True))}
    files = {path: source for path, source in parts.items() if path[0] != "@"}
    if "./crawl.js" in main:
        files["crawl.js"] = (HERE / "crawl.js").read_text(encoding="utf-8")
    library = {path[1:]: Definition({"main.js": source}) for path, source in parts.items() if path[0] == "@"}
    return Case(header, files, library)
