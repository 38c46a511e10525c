"""Work that may wait for a definition."""

from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

from anyio import CapacityLimiter, to_thread

_P = ParamSpec("_P")
_T = TypeVar("_T")


async def in_thread(work: Callable[_P, _T], *arguments: _P.args, **options: _P.kwargs) -> _T:
    """Outside the server's shared pools, which one tenant's endless loops could fill."""
    return await to_thread.run_sync(partial(work, *arguments, **options), limiter=CapacityLimiter(1))
