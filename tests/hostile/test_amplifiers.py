"""Each amplifying definition, in a fresh host. The limits are low so that they are reached quickly."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import amplifiers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc")

# These aim at a late stage of a call, which a refusal would never reach.
RUN_TO_THE_END = ("accum", "aliased", "lint")
# Each host is forked from a process that has only imported onbar, since importing costs more than most runs.
HOSTS = """
import json, os, sys
import onbar.runtime
from benchmarks.amplifiers import AMPLIFIERS, cap_address_space, measure

cap_address_space()
limits = onbar.Limits(host_mb=24, result_mb=4, series_mb=64, memory_mb=32)
for name, make in AMPLIFIERS.items():
    if not os.fork():
        print(json.dumps([name, measure(make(12), limits)]))
        sys.exit()
    os.wait()
"""


def test_each_host_gives_a_result_within_its_bound():
    root = Path(amplifiers.__file__).parents[1]
    done = subprocess.run(
        [sys.executable, "-c", HOSTS], cwd=root, capture_output=True, text=True, timeout=600
    )
    ends = dict(map(json.loads, done.stdout.splitlines()))
    assert list(ends) == list(amplifiers.AMPLIFIERS), done.stderr
    for name, found in ends.items():
        may_be_refused = not name.startswith(RUN_TO_THE_END)
        assert found["status"] == "ok" or (may_be_refused and "Limits." in found["message"]), name
        assert found["grown_mb"] < found["bound_mb"], name
