"""Each amplifying definition, in a fresh host. The limits are low so that they are reached quickly."""

import json
import subprocess
import sys

import pytest

from benchmarks import amplifiers

LIMITS = {"host_mb": 24, "result_mb": 4, "series_mb": 64, "memory_mb": 32}


@pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc")
@pytest.mark.parametrize("name", amplifiers.AMPLIFIERS)
def test_the_host_gives_a_result_within_its_bound(name):
    command = [sys.executable, amplifiers.__file__, name, json.dumps(LIMITS)]
    found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=300).stdout)
    assert found["status"] == "ok" or "Limits." in found["message"]
    assert found["grown_mb"] < found["bound_mb"]
