"""The table that compares a sweep's jobs."""

from collections.abc import Sequence
from typing import Any

from onbar.history.jobs import JobResult
from onbar.history.tables import Columns, type_of


class JobTable:
    def __init__(self, jobs: Sequence[JobResult]) -> None:
        self._params = list(dict.fromkeys(name for job in jobs for name in job.params))
        self._events = list(dict.fromkeys(name for job in jobs for name in job.emits_by_event))
        self._figures = list(dict.fromkeys(name for job in jobs for name in job.accum))
        self.columns: Columns = (
            {"definition": "string", "data": "string"}
            | {f"params.{name}": type_of(job.params.get(name) for job in jobs) for name in self._params}
            | {"status": "string", "bars": "integer", "events_total": "integer"}
            | {f"events.{name}": "integer" for name in self._events}
            | {f"accum.{name}": "number" for name in self._figures}
            | {"problem": "string"}
        )

    def row(self, job: JobResult) -> list[Any]:
        has_run = job.status in ("ok", "failed")
        return [
            job.definition,
            job.data,
            *map(job.params.get, self._params),
            job.status,
            *((job.bars, job.events_total) if has_run else (None, None)),
            *map(job.emits_by_event.get, self._events),
            *map(job.accum.get, self._figures),
            _problem(job),
        ]


def _problem(job: JobResult) -> str | None:
    """The first thing that went wrong, with its place."""
    for issue in job.issues:
        if issue.severity == "error":
            return str(issue)
    return str(job.failures[0]) if job.failures else job.error
