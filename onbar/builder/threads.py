"""Work that may wait for a definition."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi.routing import APIRoute

_P = ParamSpec("_P")
_T = TypeVar("_T")


async def in_thread(work: Callable[_P, _T], *arguments: _P.args, **options: _P.kwargs) -> _T:
    """Outside the server's shared pools, which one tenant's endless loops could fill."""
    return await to_thread.run_sync(partial(work, *arguments, **options), limiter=CapacityLimiter(1))


class OwnThreadRoute(APIRoute):
    """Runs a plain function by `in_thread`, where FastAPI would use the pool of the whole server."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        @wraps(endpoint)
        async def threaded(**arguments: Any) -> Any:
            return await in_thread(endpoint, **arguments)

        super().__init__(path, endpoint if inspect.iscoroutinefunction(endpoint) else threaded, **options)
