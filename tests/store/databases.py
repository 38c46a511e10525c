"""Fixtures that give the same test a SQLite store and a PostgreSQL one."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
import pytest
import sqlalchemy

from onbar.store import Store
from onbar.store.location import locate

PASSWORD = "correct-horse"
_URL = pytest.StashKey()
_numbers = itertools.count()


def _postgres_binaries():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        pytest.skip("PostgreSQL's server is not installed (apt-get install postgresql)")
    return Path(found[-1]).parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def postgres(pytestconfig):
    """A throwaway cluster on loopback, shared by every folder of tests. Its URL, without a database."""
    if _URL not in pytestconfig.stash:
        running = ExitStack()
        pytestconfig.add_cleanup(running.close)
        pytestconfig.stash[_URL] = running.enter_context(_cluster())
    return pytestconfig.stash[_URL]


@contextmanager
def _cluster():
    binaries = _postgres_binaries()
    # PostgreSQL refuses to run as root, and its own user cannot enter pytest's folders.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="onbar-postgres-") as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)

        def run(program, *arguments):
            command = [binaries / program, "-D", "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "onbar", "-A", "password", "--pwfile=password", "-E", "UTF8", "--no-locale", "-N")
        port = free_port()
        options = f"-p {port} -h 127.0.0.1 -k '' -c fsync=off -c shared_buffers=16MB"
        run("pg_ctl", "start", "-w", "-l", "log", "-o", options)
        try:
            yield f"postgresql://onbar:{PASSWORD}@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "stop", "-w", "-m", "immediate")


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    """Where no store is yet."""
    if request.param == "sqlite":
        return str(tmp_path / "test.db")
    url = request.getfixturevalue("postgres") + "/postgres"
    # A schema is as private as a database, and much quicker to make.
    schema = f"test_{next(_numbers)}"
    with psycopg.connect(url) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
    return f"{url}?options=-csearch_path%3D{schema}"


@pytest.fixture
def store(location):
    with Store(location) as opened:
        yield opened


@contextmanager
def connected(location):
    """A transaction that goes around the store."""
    engine = sqlalchemy.create_engine(locate(location).url, poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        yield connection


def contents(location):
    with connected(location) as connection:
        return {
            table: sorted(map(tuple, connection.exec_driver_sql(f"SELECT * FROM {table}")), key=repr)
            for table in sqlalchemy.inspect(connection).get_table_names()
        }
