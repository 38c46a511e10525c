import json

import pytest

from onbar.core.limits import Limits
from onbar.linker import Linker, load
from onbar.sandbox import Image, Sandbox

# The least that a linked program needs around it, so that these tests see the linker alone.
BARE = Image(
    "bare",
    """(operation, program) => {
      const lines = [], sites = [], constants = [];
      Object.assign(globalThis, { meta() {}, log: (...values) => void lines.push(values) });
      const ctx = { session: (options) => options, ta: { sma: (n, options) => options } };
      const hooks = {
        ctx,
        tick: (site) => (sites.push(site), 0),
        thrown: (site, value) => (sites.push(site), value),
        constant: (literal, transient) => (constants.push([literal, transient]), literal),
      };
      let stack = null;
      try { program(hooks)(ctx); } catch (error) { stack = `${error?.stack}`; lines.push([`${error}`]); }
      return JSON.stringify({ lines, sites, constants, stack });
    }""",
)


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox(workers=2) as made:
        yield made


@pytest.fixture(scope="session")
def link(sandbox):
    linker = Linker(sandbox, Limits())
    return lambda source: linker.link(load(source))


@pytest.fixture(scope="session")
def execute(sandbox, link):
    """Links the files, then runs the top level and one onBar."""

    def run(files):
        linked = link(files)
        assert linked.issues == []
        with sandbox.spawn(BARE, memory_mb=64) as worker:
            reply = worker.call("run", linked.program.source, seconds=20, max_bytes=1 << 20, evaluate=True)
        return json.loads(reply) | {"program": linked.program}

    return run
