"""A SQLite store that is locked, read-only or full."""

import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from onbar import history
from onbar.store import Store, StoreError, sqlite
from tests.runtime.support import define, minutes

FIRST_FORMAT = (Path(__file__).parent / "formats" / "0001.sqlite.sql").read_text(encoding="utf-8")
# Root may write any file, unless it gives up that capability.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.getuid() == 0)
READER = """
import sys
from onbar.store import Store, StoreError
for path in sys.argv[1:]:
    with Store(path, tenant="acme") as store:
        try:
            store.flow("idea").set_title("Changed")
        except StoreError as error:
            print(store.flow("idea").state().title, "is read-only" in str(error))
"""
WORDY = define('ctx.emit("e", { label: "x".repeat(100) });', 'events.declare({ id: "e" });')


def first_format(path):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(FIRST_FORMAT)
        connection.execute("PRAGMA journal_mode = WAL")
    return path


def test_ctrl_c_ends_the_wait_for_a_lock(tmp_path):
    path = tmp_path / "s.db"
    with Store(path) as store, closing(sqlite3.connect(path, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        giving_up = threading.Timer(30, other.rollback)
        giving_up.start()
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.5, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
            store.flow("waits", create=True)
        giving_up.cancel()
        assert other.in_transaction
        other.rollback()
        assert store.flow("waits", create=True).state().revision == 0


def test_a_read_only_store_is_read_and_left_as_it_was(tmp_path):
    paths = [first_format(tmp_path / name / "s.db") for name in ("old", "new", "only ?the #file", "open")]
    for path in paths[1:]:
        Store(path).close()
    with Store(paths[-1], tenant="acme") as owner:
        owner.flow("idea").set_title("In the log")
        backup = shutil.copytree(paths[-1].parent, tmp_path / "backup", ignore=lambda *_: ["s.db-shm"])
        paths.append(backup / "s.db")
        for path in paths:
            for file in path.parent.iterdir():
                file.chmod(0o444)
            path.parent.chmod(0o755 if "only" in path.parent.name else 0o555)
        before = {file: file.stat().st_mtime_ns for file in tmp_path.glob("*/*")}
        done = subprocess.run(
            [*AS_A_USER, sys.executable, "-c", READER, *paths], capture_output=True, text=True
        )
        assert done.stdout.splitlines() == ["My idea True"] * 3 + ["In the log True"] * 2, done.stderr
        assert {file: file.stat().st_mtime_ns for file in tmp_path.glob("*/*")} == before


@contextmanager
def small_disk(monkeypatch, folder, size):
    """The disk reports that size, and the test fails if the store ever takes more."""

    def usage(_):
        free = size - sum(file.stat().st_size for file in folder.iterdir())
        assert free >= 0
        return SimpleNamespace(free=free)

    empty_log = sqlite.empty_log
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", usage)
        patch.setattr(sqlite, "empty_log", lambda connection: (usage(0), empty_log(connection)))
        yield


@pytest.mark.parametrize("is_old", [False, True], ids=["new", "first release"])
def test_a_collect_that_fills_the_disk_gives_its_space_back(tmp_path, runtime, monkeypatch, is_old):
    path = tmp_path / "disk" / "s.db"
    with Store(first_format(path) if is_old else path) as store:
        store.publish(WORDY, "wordy", runtime=runtime)
        history.collect(store, "wordy", minutes(10), runtime=runtime)
        with small_disk(monkeypatch, path.parent, 6 << 20), pytest.raises(StoreError, match="disk is full"):
            history.collect(store, "wordy", minutes(30_000), runtime=runtime)
        assert sum(file.stat().st_size for file in path.parent.iterdir()) < 200_000
        assert len(history.events(store, "wordy").events) == 10
        assert history.collect(store, "wordy", minutes(20), runtime=runtime).added == 10


def test_a_collect_that_meets_the_limit_on_a_files_size_gives_its_space_back(tmp_path, runtime):
    path = tmp_path / "disk" / "s.db"
    with Store(path) as store:
        store.publish(WORDY, "wordy", runtime=runtime)
    done = subprocess.run(
        [sys.executable, "-m", "onbar", "collect", "wordy", "--store", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr, str(path) in done.stderr) == (2, False, True)
    assert sum(file.stat().st_size for file in path.parent.iterdir()) < 200_000
