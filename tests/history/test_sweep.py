import os
import signal
import time

import psutil
import pytest
from distributed import Client, LocalCluster

import onbar
from onbar import history
from onbar.core.errors import CancelledError, UsageError
from onbar.history import DataFile, cluster
from onbar.store import Store
from tests.history.flows import BARS, CROSS, publish, write_csv
from tests.store.databases import free_port

FOLLOWER = {
    "main.js": """
meta({ kind: "flow" });
const cross = imports.use({ flowId: "cross", version: 1, alias: "cross" });
events.declare({ id: "again" });
export function onBar(ctx) {
  if (cross.events("up").length) ctx.emit("again", { label: "Again" });
}
"""
}


@pytest.fixture
def files(tmp_path):
    return [str(write_csv(tmp_path / f"{name}.csv", bars)) for name, bars in (("a", BARS), ("b", BARS[500:]))]


@pytest.fixture
def library(tmp_path, runtime):
    with Store(tmp_path / "library.db") as store:
        publish(store, runtime, CROSS, "cross")
        yield store


def workers():
    def is_worker(process):
        try:
            return "onbar.history.worker_process" in process.cmdline()
        except psutil.Error:
            return False

    return list(filter(is_worker, psutil.Process().children()))


def test_jobs_equal_plain_runs_and_spoil_no_other_though_a_worker_is_killed(
    runtime, files, library, tmp_path
):
    (tmp_path / "bad.csv").write_text("not,bars\n1,2\n")
    data = [files[0], DataFile(files[1], tf="15m"), BARS[:900], tmp_path / "bad.csv", tmp_path / "absent.csv"]
    broken = onbar.Definition({"main.js": "meta({"}, name="broken")
    definitions = [onbar.Definition(CROSS, name="cross"), onbar.Definition(FOLLOWER, name="follower"), broken]
    steps = []

    def progress(done, total):
        steps.append((done, total))
        if done == 3:
            workers()[0].kill()

    grid = {"period": [5, 1, 20], "failAt": [-1, 100]}
    window = {"start": int(BARS.time[50]), "end": "2024-01-10T00:00Z"}
    swept = history.sweep(
        definitions, data, grid, workers=2, resolver=library, keep_events=True, progress=progress, **window
    )
    assert steps == [(done, 65) for done in range(66)]
    assert workers() == []

    # A period of 1 is below the minimum; the last two files cannot be read.
    of_cross = ["ok", "failed", "error", "error", "ok", "failed"] * 3 + ["error"] * 12
    of_others = ["ok"] * 3 + ["error"] * 2 + ["invalid"] * 18 + ["error"] * 12
    assert [job.status for job in swept.jobs] == of_cross + of_others
    assert "period" in swept.jobs[2].error
    assert "absent.csv" in swept.jobs[29].error
    markets = [onbar.read_bars(files[0]), onbar.read_bars(files[1], tf="15m"), BARS[:900]]
    for index, bars in enumerate(markets):
        for job, definition in ((swept.jobs[index * 6 + 4], CROSS), (swept.jobs[30 + index], FOLLOWER)):
            plain = runtime.run(definition, bars, job.params, resolver=library, **window)
            assert plain.events
            assert (job.events, job.emits_by_event, job.bars) == (
                plain.events,
                plain.emits_by_event,
                plain.bars,
            )
    assert (swept.jobs[4].params, swept.jobs[30].params) == ({"period": 20, "failAt": -1}, {})

    frame = swept.to_frame()
    assert frame["events.up"][0] == swept.jobs[0].emits_by_event["up"] <= frame["accum.ups"][0]
    assert "planned" in frame["problem"][1]


def test_cancelling_ends_the_workers():
    cancel = onbar.Cancellation()
    with pytest.raises(CancelledError):
        history.sweep(
            CROSS,
            BARS,
            {"period": range(2, 99)},
            workers=1,
            cancel=cancel,
            progress=lambda *_: cancel.cancel(),
        )
    assert workers() == []


def test_mistakes_stop_it_before_any_job(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    mistakes = {
        'param "perod"; did you mean "period"': {"params": {"perod": [1]}, "workers": 1},
        "at least one value": {"params": {"period": []}},
        "numbers, booleans or text": {"params": {"period": [None]}},
        "at most 1,000,000": {"params": {"period": range(2000), "failAt": range(2000)}},
        "at least one data file": {"data": []},
        "standard input": {"data": "-"},
        "workers must be": {"workers": 0},
        "not both": {"workers": 1, "dask": f"tcp://127.0.0.1:{free_port()}"},
        "cannot reach a Dask scheduler": {"dask": f"tcp://127.0.0.1:{free_port()}"},
    }
    for message, arguments in mistakes.items():
        with pytest.raises(UsageError, match=message):
            history.sweep(**{"definitions": CROSS, "data": BARS, **arguments})
    assert workers() == []


def local_cluster(workers, processes=True):
    on_loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        scheduler_kwargs={"dashboard": False},
        **on_loopback,
    )


def test_on_dask_with_a_worker_killed_midway_results_equal_the_local_ones(files, library):
    arguments = ([CROSS, FOLLOWER], [*files, "absent.csv"], {"period": range(1, 7)})
    options = {"resolver": library, "keep_events": True}
    with local_cluster(2) as dask, Client(dask, set_as_default=False) as client:
        pids = client.run(os.getpid)
        killed = []

        def kill_a_busy_worker(done, _):
            if done == 1:
                processing = client.processing()
                killed.append(max(pids, key=lambda address: len(processing[address])))
                os.kill(pids[killed[0]], signal.SIGKILL)

        remote = history.sweep(
            *arguments, dask=dask.scheduler_address, progress=kill_a_busy_worker, **options
        )
        deadline = time.monotonic() + 60
        while killed[0] in client.nthreads():
            assert time.monotonic() < deadline, "the scheduler never missed the worker"
            time.sleep(0.05)
    assert remote == history.sweep(*arguments, workers=1, **options)
    succeeded = [job for job in remote.jobs if job.status == "ok"]
    assert len(succeeded) == 5 * 2 + 2
    assert {job.usage["isolation"] for job in succeeded} == {"seccomp"}


def test_dask_workers_use_the_engine_that_was_asked_for():
    with local_cluster(1, processes=False) as dask, Client(dask, set_as_default=False) as client:
        remote = history.sweep(CROSS, BARS, dask=client, engine="v8", keep_events=True)
    assert remote.jobs[0].usage["engine"].startswith("v8 ")
    assert remote.ok
    assert remote == history.sweep(CROSS, BARS, workers=1, keep_events=True)


def test_a_dask_worker_without_the_jail_runs_nothing_and_an_empty_cluster_is_given_up(monkeypatch):
    monkeypatch.setattr(cluster, "_WAIT_FOR_WORKERS_SECONDS", 0.1)
    monkeypatch.setattr(history.jobs, "_runtimes", {})
    monkeypatch.setattr("onbar.sandbox.pool.jail_obstacle", lambda: "no seccomp here")
    # Its workers are threads of this process, and so see the patch.
    with (
        local_cluster(0, processes=False) as dask,
        Client(dask, set_as_default=False) as client,
    ):
        assert "no worker" in history.sweep(CROSS, BARS, dask=client).jobs[0].error
        dask.scale(1)
        client.wait_for_workers(1)
        assert (
            "jail is not available: no seccomp here" in history.sweep(CROSS, BARS, dask=client).jobs[0].error
        )
