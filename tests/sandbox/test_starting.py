"""A sandbox that cannot start is the machine's fault, and `onbar doctor` says so."""

import errno
import json
import threading

import pytest

import onbar
from onbar.core.errors import BusyError, OnbarError
from onbar.sandbox import process
from tests.sandbox.support import evaluate, forced, make_sandbox, needs_jail

DEFINITION = {"main.js": 'meta({ kind: "indicator", name: "Idle" }); export function onBar() {}'}
DIES = "os.kill(os.getpid(), 29)"


@pytest.fixture
def start_with(tmp_path, monkeypatch):
    """Makes each process of the sandbox run some Python first."""

    def patch(code):
        script = tmp_path / "start.py"
        script.write_text(
            f"import os, runpy\n{code}\nrunpy.run_path({str(process._SCRIPT)!r}, run_name='__main__')"
        )
        monkeypatch.setattr(process, "_SCRIPT", script)

    return patch


def test_a_sandbox_that_dies_at_once_is_not_laid_to_the_definition(isolation, start_with):
    start_with(DIES)
    with forced(isolation), onbar.Runtime() as runtime:
        with pytest.raises(OnbarError, match=r"no definition is at fault.*onbar doctor"):
            runtime.run(DEFINITION, onbar.Bars([0], [1], [1], [1], [1], timeframe="1m"))
        with pytest.raises(OnbarError, match="no definition is at fault"):
            runtime.stream(DEFINITION, "1m")


@needs_jail
def test_a_refused_fork_names_the_limit_on_processes(start_with):
    start_with(f"def refuse(): raise OSError({errno.EAGAIN}, '')\nos.fork = refuse")
    with make_sandbox("seccomp") as sandbox, pytest.raises(BusyError, match=r"ulimit -u.*pids\.max"):
        evaluate(sandbox, "1")


@pytest.mark.parametrize("side", ["host", "worker"])
def test_a_refused_thread_names_the_limit_on_processes(side, start_with, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    if side == "host":
        monkeypatch.setattr(threading.Thread, "start", refuse)
    else:
        start_with("import threading\ndef refuse(_): raise RuntimeError\nthreading.Thread.start = refuse")
    with make_sandbox("process") as sandbox, pytest.raises(BusyError, match="ulimit -u"):
        evaluate(sandbox, "1")


def test_doctor_names_the_isolation_and_its_reason(isolation, cli):
    with forced(isolation):
        outcome = cli("doctor", "--json")
    report = json.loads(outcome.out)
    assert (outcome.code, report["isolation"]) == (0, isolation)
    assert [check["ok"] for check in report["checks"]] == [True] * (6 if isolation == "seccomp" else 3)
    assert (report["v8_obstacle"] is None) == (isolation == "seccomp")
    assert ("the test forbids it" in report["reason"]) == (isolation == "process")


def test_doctor_fails_where_no_sandbox_starts(start_with, cli):
    start_with(DIES)
    outcome = cli("doctor")
    assert outcome.code == 3
    assert "A definition runs: NO: cannot start a sandbox process" in outcome.out
