"""The user's answers on which library indicators a flow may use."""

import re
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from sqlalchemy import Connection, select

from onbar.core.errors import UsageError
from onbar.core.manifest import PUBLISHED_ID_PATTERN
from onbar.store.columns import is_serial, now_ms
from onbar.store.schema import approvals

Status = Literal["pending", "approved", "declined"]


@dataclass(frozen=True)
class Approval:
    id: str
    """The indicator's."""
    version: int
    status: Status
    reason: str
    requested_at: int
    decided_at: int | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class FlowApprovals:
    """One flow's approvals, within one transaction."""

    def __init__(self, connection: Connection, tenant: str, flow_id: str) -> None:
        self._connection = connection
        self._owner = {"tenant": tenant, "flow_id": flow_id}

    def all(self) -> list[Approval]:
        rows = self._connection.execute(select(approvals).filter_by(**self._owner))
        found = [
            Approval(row.indicator_id, row.version, row.status, row.reason, row.requested_at, row.decided_at)
            for row in rows
        ]
        return sorted(found, key=lambda approval: (approval.id, approval.version))

    def request(self, id: str, version: int, reason: str) -> Approval:
        if not isinstance(reason, str):
            raise UsageError(f"a reason must be text, not {type(reason).__name__}")
        for known in self.all():
            if (known.id, known.version, known.status) == (id, version, "approved"):
                return known
        return self._put(Approval(id, version, "pending", reason, now_ms()))

    def decide(self, id: str, version: int | None, status: Status) -> Approval:
        known = self.all()
        asked = [each for each in known if each.id == id and version in (None, each.version)]
        if asked:
            chosen = max(asked, key=lambda each: (each.status == "pending", each.requested_at, each.version))
        elif version is not None:
            chosen = Approval(id, version, status, "", now_ms())
        else:
            pending = ", ".join(dict.fromkeys(each.id for each in known if each.status == "pending"))
            raise UsageError(
                f'the flow "{self._owner["flow_id"]}" has not asked to use "{id}"; '
                + (f"pending: {pending}" if pending else "nothing is pending")
            )
        return self._put(replace(chosen, status=status, decided_at=now_ms()))

    def _put(self, approval: Approval) -> Approval:
        values = approval.to_dict()
        id, version = values.pop("id"), values.pop("version")
        if not (isinstance(id, str) and re.fullmatch(PUBLISHED_ID_PATTERN, id) and is_serial(version)):
            raise UsageError(f"{id!r:.100} at version {version!r} cannot be a library indicator")
        key = {**self._owner, "indicator_id": id, "version": version}
        self._connection.execute(approvals.delete().filter_by(**key))
        self._connection.execute(approvals.insert().values(**key, **values))
        return approval
