"""A runtime for untrusted trading definitions. docs/embedding.md is the manual of this interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from onbar.core.definition import Definition as Definition
    from onbar.core.diagnostics import Diagnostic as Diagnostic
    from onbar.core.diagnostics import Report as Report
    from onbar.core.errors import BusyError as BusyError
    from onbar.core.errors import CancelledError as CancelledError
    from onbar.core.errors import DataError as DataError
    from onbar.core.errors import IsolationError as IsolationError
    from onbar.core.errors import OnbarError as OnbarError
    from onbar.core.errors import QuotaError as QuotaError
    from onbar.core.errors import UsageError as UsageError
    from onbar.core.limits import Limits as Limits
    from onbar.core.quota import Quota as Quota
    from onbar.core.resolver import Resolver as Resolver
    from onbar.core.usage import Usage as Usage
    from onbar.history import collect as collect
    from onbar.history import events as events
    from onbar.history import sweep as sweep
    from onbar.linker import load as load
    from onbar.market import Bars as Bars
    from onbar.market import preset as preset
    from onbar.market import read_bars as read_bars
    from onbar.market.fetching import fetch_bars as fetch_bars
    from onbar.runtime import Event as Event
    from onbar.runtime import Result as Result
    from onbar.runtime import Runtime as Runtime
    from onbar.runtime import View as View
    from onbar.runtime import push_all as push_all
    from onbar.runtime import run as run
    from onbar.sandbox import Cancellation as Cancellation
    from onbar.store import Store as Store
    from onbar.tools import Toolbox as Toolbox
    from onbar.tools.agent import Agent as Agent

# Imported on first use, so that `import onbar` and `onbar --help` stay quick.
_EXPORTS = {
    "core.definition": ["Definition"],
    "core.diagnostics": ["Diagnostic", "Report"],
    "core.errors": [
        "BusyError",
        "CancelledError",
        "DataError",
        "IsolationError",
        "OnbarError",
        "QuotaError",
        "UsageError",
    ],
    "core.limits": ["Limits"],
    "core.quota": ["Quota"],
    "core.resolver": ["Resolver"],
    "core.usage": ["Usage"],
    "history": ["collect", "events", "sweep"],
    "linker": ["load"],
    "market": ["Bars", "preset", "read_bars"],
    "market.fetching": ["fetch_bars"],
    "runtime": ["Event", "Result", "Runtime", "View", "push_all", "run"],
    "sandbox": ["Cancellation"],
    "store": ["Store"],
    "tools": ["Toolbox"],
    "tools.agent": ["Agent"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
_PACKAGES = ("chart", "history", "market", "runtime", "store", "tools")

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> Any:
        if name in _PACKAGES:
            return import_module(f"onbar.{name}")
        if name == "__version__":
            return import_module("importlib.metadata").version("onbar")
        if name not in _MODULES:
            raise AttributeError(f"module 'onbar' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"onbar.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
