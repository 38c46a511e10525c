import os
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import onbar
from onbar.cli.app import main

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--engine", choices=["quickjs", "v8"], default="quickjs", help="every Runtime's default")
    parser.addoption("--one-in", type=int, default=1, metavar="N", help="run only every Nth test")


def pytest_configure(config):
    # A shell's background job inherits an ignored SIGINT, and the tests of Ctrl+C need it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    onbar.Runtime.__init__.__kwdefaults__["engine"] = config.getoption("engine")


def pytest_collection_modifyitems(config, items):
    items[:] = items[:: config.getoption("one_in")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skipped test: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real market data and cases in ../shared are absent")
    return SHARED


@pytest.fixture(scope="session")
def runtime():
    with onbar.Runtime(workers=2) as shared_runtime:
        yield shared_runtime


@pytest.fixture(autouse=True)
def _private_store(tmp_path, monkeypatch):
    monkeypatch.setenv("ONBAR_STORE", str(tmp_path / "store.db"))


@pytest.fixture(autouse=True)
def _no_real_destinations(monkeypatch):
    for name in ("ONBAR_NOTIFY", "ONBAR_WEBHOOK"):
        monkeypatch.delenv(name, raising=False)


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command in this process, which saves a second of imports for each call."""
    monkeypatch.setenv("COLUMNS", "160")

    def invoke(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit_info:
            main([str(argument) for argument in arguments])
        return Outcome(exit_info.value.code or 0, *capsys.readouterr())

    return invoke
