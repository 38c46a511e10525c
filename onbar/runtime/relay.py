"""Takes what a dependency did with a slice, on behalf of its dependents."""

from onbar.core.memory import Charge
from onbar.runtime.assembly import Node
from onbar.runtime.engine import FailedError
from onbar.runtime.feeds import Feed
from onbar.runtime.replies import Page, Problem
from onbar.runtime.slices import BarSpan, Outcome, Slice


class Relay:
    """Keeps a dependency's rows for its dependents."""

    def __init__(self, node: Node, readers: int) -> None:
        assert node.engine is not None
        self._engine = node.engine
        self._what = f"the rows of the dependency {node.name}"
        self._readers = readers
        self._clear()

    def _clear(self) -> None:
        self._feed = Feed(Charge(self._engine.budget, self._what), self._readers)
        self._thrown: tuple[int, Problem] | None = None

    def take(self, page: Page, piece: Slice) -> None:
        self._feed.add_rows(page)
        # Its dependent has to hold these rows several times over.
        most_mb = self._engine.limits.memory_mb
        if self._feed.size > (most_mb << 20) // 4:
            message = f"it emits and draws too much at once for {most_mb} MB (Limits.memory_mb)"
            raise FailedError(self._engine.failure("memory", message))
        self._thrown = self._thrown or next(iter(page.failures), None)

    def finish(self, outcome: Outcome) -> None:
        try:
            with self._engine.doing(BarSpan(outcome.piece.bars)):
                self._feed.add_series(outcome.series)
        except FailedError as error:
            outcome.failure = outcome.piece.stamp(error.failure, outcome.piece.first)
            self._thrown = None
        if self._thrown:
            index, problem = self._thrown
            outcome.failure = outcome.piece.stamp(
                self._engine.failure("script", problem.text, problem.place), index
            )
        if outcome.failure and outcome.failure.bar_index is not None:
            outcome.processed = min(outcome.processed, outcome.failure.bar_index - outcome.piece.first)
            outcome.is_stopped = True
        # Outcomes queue up for a dependent that is several layers away, so only what is charged is kept.
        outcome.feed, outcome.reply, outcome.numbers, outcome.series = self._feed, None, None, []
        self._clear()
