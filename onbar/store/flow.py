"""One definition in the making: its draft, title, approvals, chart and notes."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, fields
from typing import Any

from sqlalchemy import Connection, select

from onbar.core.definition import Definition
from onbar.core.errors import UsageError
from onbar.core.manifest import DependencyUse, Manifest
from onbar.core.merge import Side, changed_paths, merge_files, unified_diff
from onbar.core.quota import Quota
from onbar.store.approvals import Approval, FlowApprovals
from onbar.store.columns import checked_name, is_serial, now_ms
from onbar.store.database import Database
from onbar.store.errors import MergeConflictError, StaleRevisionError
from onbar.store.quotas import write_within
from onbar.store.schema import flows, notes, revisions, versions
from onbar.store.sqlite import WAIT_SECONDS
from onbar.store.versions import Version, read_versions
from onbar.store.watcher import announce

JsonObject = dict[str, Any]


@dataclass(frozen=True)
class FlowState:
    id: str
    title: str | None
    revision: int
    """0 until the first save."""
    changes: int
    """Grows with every change of the draft, title, approvals, chart, settings or published versions.

    Poll it to notice another process's work. The viewport and the notes do not count.
    """
    created_at: int
    updated_at: int

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


STATE_COLUMNS = [flows.c[field.name] for field in fields(FlowState)]


@dataclass(frozen=True)
class Draft:
    flow_id: str
    revision: int
    files: dict[str, str]

    @property
    def definition(self) -> Definition:
        return Definition(self.files, name=self.flow_id)


@dataclass(frozen=True)
class Revision:
    revision: int
    saved_at: int
    author: str | None
    """Such as "user", "agent" or "folder". None where the writer gave none."""
    restored_from: int | None
    paths: list[str]
    """The files that differ from the revision before."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Flow:
    """A project for one definition, from `Store.flow`. Each call reads or writes the store, atomically.

    A `change` function runs while other writers wait, so keep it short. If it raises, nothing is saved.
    """

    def __init__(self, database: Database, tenant: str, id: str, quota: Quota | None = None) -> None:
        self._quota = quota or Quota()
        self.id = checked_name("a flow's id", id)
        self._database = database
        self._tenant = tenant
        self._key = {"tenant": tenant, "id": id}
        self._owner = {"tenant": tenant, "flow_id": id}

    def __repr__(self) -> str:
        return f"Flow({self.id!r})"

    def state(self) -> FlowState:
        """One short row, cheap enough to poll."""
        with self._database.read() as connection:
            return FlowState(*self._read(connection, *STATE_COLUMNS))

    def watch(self, listener: Callable[[], object]) -> Callable[[], None]:
        """Calls `listener` soon after any process writes anything but the viewport, and at times for nothing.

        One thread serves all of a store's listeners, so keep it quick. Returns the function that ends it.
        """
        return self._database.watcher.watch(self._tenant, self.id, listener)

    def set_title(self, title: str) -> None:
        if not isinstance(title, str):
            raise UsageError(f"a title must be text, not {type(title).__name__}")
        with self._change() as connection:
            self._set(connection, title=title)

    def draft(self, revision: int | None = None) -> Draft:
        """The current draft, or an earlier revision: all are kept."""
        with self._database.read() as connection:
            (current,) = self._read(connection, flows.c.revision)
            if revision is None:
                revision = current
            elif revision != 0 and not (is_serial(revision) and revision <= current):
                raise UsageError(f'the flow "{self.id}" has revisions 0 to {current}, not {revision!r}')
            return Draft(self.id, revision, self._files(connection, revision))

    def save(
        self, files: Mapping[str, str], *, base_revision: int | None = None, author: str | None = None
    ) -> Draft:
        """Makes `files` the next revision. Raises StaleRevisionError unless `base_revision` is current."""
        return self.edit(lambda _: files, base_revision=base_revision, author=author)

    def edit(
        self,
        change: Callable[[dict[str, str]], Mapping[str, str]],
        *,
        base_revision: int | None = None,
        author: str | None = None,
        restored_from: int | None = None,
    ) -> Draft:
        """As `save`, with the files that `change` makes of the current ones."""
        with self._write() as connection:
            current = self._draft(connection)
            if base_revision is not None and base_revision != current.revision:
                raise StaleRevisionError(base_revision, current.revision)
            return self._add(connection, current.revision + 1, change(current.files), author, restored_from)

    def merge(
        self,
        files: Mapping[str, str],
        *,
        base_revision: int,
        author: str | None = None,
        prefer: Side | None = None,
        check: Callable[[dict[str, str], dict[str, str]], object] = lambda before, after: None,
    ) -> Draft:
        """Saves how `files` differ from `base_revision`, and keeps what others have saved since.

        Raises MergeConflictError where both changed a line, unless `prefer` names "ours" or "theirs".
        `check` may refuse the result by raising. If no text changes, no revision is made.
        """
        base, ours = self.draft(base_revision).files, Definition(files).files
        while True:
            # Merging can be slow, so it is done while no other writer waits.
            current = self.draft()
            merged = merge_files(base, ours, current.files, prefer=prefer)
            if merged.conflicts:
                raise MergeConflictError(merged, current.revision)
            if merged.files == current.files:
                return current
            check(current.files, merged.files)
            with suppress(StaleRevisionError):
                return self.save(merged.files, base_revision=current.revision, author=author)

    def restore(self, revision: int, *, base_revision: int | None = None, author: str | None = None) -> Draft:
        """Saves an earlier revision's files as the next revision, so a restore can be undone too."""
        files = self.draft(revision).files
        return self.edit(lambda _: files, base_revision=base_revision, author=author, restored_from=revision)

    def revisions(self, *, limit: int | None = None, before: int | None = None) -> list[Revision]:
        """Newest first. `before` gives the next page: those with a lower number."""
        with self._database.read() as connection:
            (current,) = self._read(connection, flows.c.revision)
            newest = current if before is None else max(0, min(current, before - 1))
            oldest = 1 if limit is None else max(1, newest - limit + 1)
            wanted = revisions.c.revision.between(oldest, newest)
            query = select(revisions).filter_by(**self._owner).where(wanted).order_by(revisions.c.revision)
            found, earlier = [], self._files(connection, oldest - 1)
            for row in connection.execute(query.execution_options(yield_per=20)):
                paths = changed_paths(earlier, row.files)
                found.append(Revision(row.revision, row.saved_at, row.author, row.restored_from, paths))
                earlier = row.files
            return found[::-1]

    def diff(self, revision: int) -> str:
        """What that revision changed, as a unified diff."""
        after = self.draft(revision)
        return unified_diff(self.draft(max(0, after.revision - 1)).files, after.files)

    def edit_with_note(
        self,
        name: str,
        change: Callable[[Draft, Any], tuple[Mapping[str, str], Any]],
        *,
        author: str | None = None,
    ) -> Draft:
        """Saves the files and the note that `change` makes, both or neither. Equal files make no revision."""
        with self._write() as connection:
            current, note = self._draft(connection), self._note(connection, name)
            files, new_note = change(current, note)
            if new_note != note:
                self._put_note(connection, name, new_note)
            if files == current.files:
                return current
            return self._add(connection, current.revision + 1, files, author)

    def settings(self) -> JsonObject:
        """The market and the params that the user chose. Empty until the first update."""
        with self._database.read() as connection:
            return self._read(connection, flows.c.settings)[0] or {}

    def update_settings(self, change: Callable[[JsonObject], JsonObject]) -> JsonObject:
        with self._change() as connection:
            settings = change(self._read(connection, flows.c.settings)[0] or {})
            self._set(connection, settings=settings)
            return settings

    def approvals(self) -> list[Approval]:
        with self._database.read() as connection:
            return self._approvals(connection).all()

    def request_approval(self, id: str, version: int, reason: str) -> Approval:
        """Leaves that version of the indicator pending, unless it is already approved."""
        with self._change() as connection:
            return self._approvals(connection).request(id, version, reason)

    def approve(self, id: str, version: int | None = None) -> Approval:
        """Without `version`, answers the latest request, a pending one first. With it, needs no request."""
        with self._change() as connection:
            return self._approvals(connection).decide(id, version, "approved")

    def decline(self, id: str, version: int | None = None) -> Approval:
        """As `approve`. It also withdraws an approval."""
        with self._change() as connection:
            return self._approvals(connection).decide(id, version, "declined")

    def unapproved(self, manifest: Manifest) -> list[DependencyUse]:
        """The indicators that `manifest` uses, at a version that the user has not approved."""
        approved = {(each.id, each.version) for each in self.approvals() if each.status == "approved"}
        indicators = [use for use in manifest.dependencies.values() if use.kind == "indicator"]
        return [use for use in indicators if (use.id, use.version) not in approved]

    def chart(self) -> JsonObject:
        """Empty until the first update."""
        with self._database.read() as connection:
            return self._read(connection, flows.c.chart)[0] or {}

    def update_chart(
        self, change: Callable[[JsonObject], JsonObject], *, clear_viewport: bool = False
    ) -> JsonObject:
        """Saves what `change` returns. `clear_viewport` also forgets where the user last looked."""
        with self._change() as connection:
            chart = change(self._read(connection, flows.c.chart)[0] or {})
            if not isinstance(chart, dict):
                raise UsageError(f"a chart's state must be a dict, not {type(chart).__name__}")
            self._set(connection, chart=chart, **({"viewport": None} if clear_viewport else {}))
            return chart

    def viewport(self) -> JsonObject | None:
        """Where the user last panned or zoomed to."""
        with self._database.read() as connection:
            viewport: JsonObject | None = self._read(connection, flows.c.viewport)[0]
            return viewport

    def set_viewport(
        self, viewport: JsonObject | None, *, if_chart: Callable[[JsonObject], bool] | None = None
    ) -> None:
        """With `if_chart`, only if that accepts the chart's state, which cannot change meanwhile."""
        with self._write() as connection:
            if if_chart is None or if_chart(self._read(connection, flows.c.chart)[0] or {}):
                self._set(connection, viewport=viewport)

    def note(self, name: str) -> Any:
        """JSON kept under a name between processes, such as a conversation. None if there is none."""
        with self._database.read() as connection:
            return self._note(connection, name)

    def set_note(self, name: str, value: Any, *, wait_seconds: float = WAIT_SECONDS) -> None:
        """None removes it. It waits so long for other writers."""
        with self._write(wait_seconds) as connection:
            self._put_note(connection, name, value)

    def update_note(self, name: str, change: Callable[[Any], Any]) -> Any:
        with self._write() as connection:
            value = change(self._note(connection, name))
            self._put_note(connection, name, value)
            return value

    def versions(self) -> list[Version]:
        """What was published from this draft, or under this flow's id."""
        with self._database.read() as connection:
            related = (versions.c.flow_id == self.id) | (versions.c.id == self.id)
            return read_versions(connection, self._tenant, related)

    @contextmanager
    def _write(self, wait_seconds: float = WAIT_SECONDS) -> Iterator[Connection]:
        subject = self._tenant, "flow", self.id
        with write_within(self._quota, self._database, *subject, wait_seconds=wait_seconds) as connection:
            self._read(connection, flows.c.id)
            yield connection

    @contextmanager
    def _change(self) -> Iterator[Connection]:
        with self._write() as connection:
            yield connection
            count_change(connection, self._tenant, self.id)

    def _read(self, connection: Connection, *columns: Any) -> tuple[Any, ...]:
        row = connection.execute(select(*columns).filter_by(**self._key)).first()
        if row is None:
            raise UsageError(f'the flow "{self.id}" has been deleted')
        return tuple(row)

    def _set(self, connection: Connection, **values: Any) -> None:
        connection.execute(flows.update().filter_by(**self._key).values(**values))

    def _draft(self, connection: Connection) -> Draft:
        (revision,) = self._read(connection, flows.c.revision)
        return Draft(self.id, revision, self._files(connection, revision))

    def _add(
        self,
        connection: Connection,
        revision: int,
        files: Mapping[str, str],
        author: str | None,
        restored_from: int | None = None,
    ) -> Draft:
        if not isinstance(files, Mapping):
            raise UsageError(f"a draft maps paths to text, and cannot be a {type(files).__name__}")
        if author is not None:
            checked_name("an author", author)
        draft = Draft(self.id, revision, Definition(files).files)
        row = {"revision": revision, "files": draft.files, "author": author, "restored_from": restored_from}
        connection.execute(revisions.insert(), {**self._owner, **row, "saved_at": now_ms()})
        self._set(connection, revision=revision)
        count_change(connection, self._tenant, self.id)
        return draft

    def _files(self, connection: Connection, revision: int) -> dict[str, str]:
        return connection.scalar(select(revisions.c.files).filter_by(**self._owner, revision=revision)) or {}

    def _approvals(self, connection: Connection) -> FlowApprovals:
        return FlowApprovals(connection, self._tenant, self.id)

    def _note_key(self, name: str) -> dict[str, str]:
        return {**self._owner, "name": checked_name("a note's name", name)}

    def _note(self, connection: Connection, name: str) -> Any:
        return connection.scalar(select(notes.c.value).filter_by(**self._note_key(name)))

    def _put_note(self, connection: Connection, name: str, value: Any) -> None:
        key = self._note_key(name)
        connection.execute(notes.delete().filter_by(**key))
        if value is not None:
            connection.execute(notes.insert(), {**key, "value": value})
        self._set(connection, note_changes=flows.c.note_changes + 1)
        announce(connection, self._tenant, self.id)


def count_change(connection: Connection, tenant: str, flow_id: str) -> None:
    counted = {"changes": flows.c.changes + 1, "updated_at": now_ms()}
    connection.execute(flows.update().filter_by(tenant=tenant, id=flow_id).values(**counted))
    announce(connection, tenant, flow_id)
