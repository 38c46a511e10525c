"""Runs definitions: the Python side of ctx, deriving, dependencies, streams and layers."""

from onbar.runtime.assembly import Derived
from onbar.runtime.broadcast import push_all
from onbar.runtime.default import default_runtime, run
from onbar.runtime.explaining.records import Explanation, Funnel, LogRange, Probe
from onbar.runtime.layers import LayerBench, Painting, View
from onbar.runtime.params import ParamText
from onbar.runtime.per_bar import BarColors
from onbar.runtime.result import Event, Failure, Log, Result
from onbar.runtime.runtime import Runtime
from onbar.runtime.stream import Stream

__all__ = [
    "BarColors",
    "Derived",
    "Event",
    "Explanation",
    "Failure",
    "Funnel",
    "LayerBench",
    "Log",
    "LogRange",
    "Painting",
    "ParamText",
    "Probe",
    "Result",
    "Runtime",
    "Stream",
    "View",
    "default_runtime",
    "push_all",
    "run",
]
