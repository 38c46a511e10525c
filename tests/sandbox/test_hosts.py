"""The sandbox inside hosts that fork, die, or were set up oddly."""

import subprocess
import sys

import psutil
import pytest

from tests.sandbox.support import HERE, WITH_V8, wait_until, wait_until_ended

REPORT = "42 timeout memory"


def command(scenario, isolation):
    return [sys.executable, str(HERE / "host.py"), scenario, isolation]


@pytest.mark.parametrize("isolation", WITH_V8)
@pytest.mark.parametrize("ending", ["exits", "is killed"])
def test_no_process_outlives_a_host_that(isolation, ending):
    with subprocess.Popen(command("busy", isolation), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        assert host.stdout.readline() == b"busy\n"
        descendants = psutil.Process(host.pid).children(recursive=True)
        assert len(descendants) >= 2
        if ending == "is killed":
            host.kill()
    wait_until_ended(descendants)


@pytest.mark.parametrize("cpu_seconds", [0, 0.3], ids=["starting", "evaluating"])
def test_a_process_that_is_loading_its_image_ends_with_the_host(isolation, cpu_seconds):
    with subprocess.Popen(command("loading", isolation)) as host:
        children = psutil.Process(host.pid).children
        try:
            wait_until(lambda: any(child.cpu_times().user >= cpu_seconds for child in children()))
            descendants = children()
        finally:
            host.kill()
    wait_until_ended(descendants)


@pytest.mark.parametrize("isolation", WITH_V8)
@pytest.mark.parametrize(
    ("scenario", "expected"),
    [
        ("forked", [REPORT, "refused", "kept", REPORT]),
        ("short_of_descriptors", ["1 True", REPORT]),
        ("daemonic", [REPORT]),
        ("without_standard_streams", [REPORT]),
        ("with_odd_settings", [REPORT]),
        ("from_a_thread_that_ends", [REPORT, "alive"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_sandbox_works_in_a_host(isolation, scenario, expected):
    done = subprocess.run(
        command(scenario, isolation), capture_output=True, text=True, timeout=120, check=False
    )
    assert (done.stdout.splitlines(), done.stderr, done.returncode) == (expected, "", 0)
