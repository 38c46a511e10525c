import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from onbar.core.errors import UsageError
from onbar.store import Store, StoreError, migrations, schema
from tests.store.databases import PASSWORD, connected, contents, free_port


def test_the_default_store_needs_no_set_up(tmp_path, monkeypatch):
    monkeypatch.delenv("ONBAR_STORE")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "not" / "yet"))
    with Store() as store:
        store.flow("first", create=True)
    with Store(f"sqlite:///{tmp_path}/not/yet/onbar/store.db") as store:
        assert [state.id for state in store.flows()] == ["first"]


def test_the_migrations_make_the_tables_that_the_code_expects(location, store):
    assert ScriptDirectory.from_config(migrations.configuration()).get_current_head() == schema.FORMAT
    with connected(location) as connection:
        context = MigrationContext.configure(connection, opts={"version_table": schema.FORMAT_TABLE})
        assert compare_metadata(context, schema.metadata) == []


def test_every_row_has_a_tenant():
    assert not any(table.c.tenant.nullable for table in schema.metadata.tables.values())


def test_many_may_create_one_store_at_once(location):
    def create(number):
        with Store(location) as store:
            store.flow(f"flow{number}", create=True)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(create, range(4)))
    with Store(location) as store:
        assert len(store.flows()) == 4


@pytest.mark.parametrize("format", ["0003", "9f3c1e2ab"])
def test_a_store_from_a_newer_release_is_refused_untouched(location, format):
    with Store(location) as store:
        store.flow("kept", create=True).save({"main.js": "kept"})
    with connected(location) as connection:
        connection.exec_driver_sql(f"UPDATE onbar_format SET version_num = '{format}'")
    is_file = "://" not in location
    before = contents(location), is_file and Path(location).read_bytes()
    with pytest.raises(StoreError, match=r"newer release.*upgrade onbar"):
        Store(location)
    assert (contents(location), is_file and Path(location).read_bytes()) == before


def test_a_migration_that_fails_leaves_nothing(location, monkeypatch):
    upgrade = migrations.upgrade

    def interrupted(connection):
        upgrade(connection)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(migrations, "upgrade", interrupted)
        with pytest.raises(KeyboardInterrupt):
            Store(location)
    assert contents(location) == {}
    with Store(location) as store:
        assert store.flows() == []


def test_a_file_that_is_no_store_is_left_alone(tmp_path):
    (tmp_path / "bars.csv").write_text("time,open,high,low,close\n" * 100)
    (tmp_path / "byte").write_text("x")
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE customers (name)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in [*before, tmp_path]:
        with pytest.raises(StoreError, match="is not an onbar store"):
            Store(path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_damaged_file_is_an_error_that_names_it(tmp_path):
    path = tmp_path / "cut.db"
    Store(path).close()
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(StoreError, match=r"cut\.db cannot be used"):
        Store(path)


def test_a_host_may_keep_its_own_tables_in_the_same_database(location):
    Store(location).close()
    with connected(location) as connection:
        connection.exec_driver_sql("CREATE TABLE alembic_version (version_num TEXT)")
    with Store(location) as store:
        assert store.flow("mine", create=True).save({}).revision == 1


def test_errors_never_show_the_password(postgres, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for url in (
        f"{postgres}/missing",
        postgres.replace("onbar:", "nobody:") + "/postgres",
        f"postgresql://onbar:{PASSWORD}@127.0.0.1:{free_port()}/postgres",
        f"postgresql://onbar:{PASSWORD}@127.0.0.1:port/postgres",
        f"postgresql:/onbar:{PASSWORD}@127.0.0.1/postgres",
        f"mysql://onbar:{PASSWORD}@127.0.0.1/postgres",
        f"host=127.0.0.1 password={PASSWORD}",
    ):
        with pytest.raises((StoreError, UsageError)) as refusal:
            Store(url)
        assert PASSWORD not in str(refusal.value)
    assert list(tmp_path.iterdir()) == []


def test_a_closed_store_says_so(store):
    flow = store.flow("any", create=True)
    store.close()
    with pytest.raises(UsageError, match="has been closed"):
        flow.draft()
