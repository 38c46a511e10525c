"""The shared runtime behind `onbar.run`."""

import threading

from onbar.core.resolver import Resolver
from onbar.market import Bars
from onbar.runtime.base import Source
from onbar.runtime.execution import Progress
from onbar.runtime.others import Others
from onbar.runtime.params import Params
from onbar.runtime.result import Result
from onbar.runtime.runtime import Runtime
from onbar.runtime.window import Time, WarmupMode
from onbar.sandbox import Cancellation

_default: Runtime | None = None
_default_lock = threading.Lock()


def default_runtime() -> Runtime:
    """The one that `onbar.run` uses."""
    global _default
    with _default_lock:
        _default = _default or Runtime()
        return _default


def run(
    definition: Source,
    bars: Bars,
    params: Params | None = None,
    *,
    start: Time | None = None,
    end: Time | None = None,
    warmup: WarmupMode = "all",
    cancel: Cancellation | None = None,
    resolver: Resolver | None = None,
    others: Others | None = None,
    tick_size: float | None = None,
    progress: Progress | None = None,
) -> Result:
    """`Runtime.run`, on a shared runtime with the default limits."""
    return default_runtime().run(
        definition,
        bars,
        params,
        start=start,
        end=end,
        warmup=warmup,
        cancel=cancel,
        resolver=resolver,
        others=others,
        tick_size=tick_size,
        progress=progress,
    )
