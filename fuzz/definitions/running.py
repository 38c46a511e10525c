"""One run of a case, without the replay that `Runtime.run` adds to explain an event that never fired."""

import time
from contextlib import closing
from typing import Literal

import onbar
from fuzz.definitions.generator import Case
from onbar.runtime.batch import run_in_parts
from onbar.runtime.execution import Execution
from onbar.runtime.explaining.messages import listen
from onbar.runtime.explaining.plan import Plan
from onbar.runtime.window import Window


def run_once(
    runtime: onbar.Runtime, case: Case, bars: onbar.Bars, traced: Literal["bar", "funnel"] | None = None
) -> onbar.Result:
    """If it is `traced`, every bar after the warm-up is watched."""
    definition = onbar.load(case.files)
    with closing(runtime._assembly(case.resolver, None, None, case.others)) as assembly:
        if traced:
            assembly.rewrite(definition, Plan(traced, assembly.allowance.budget).prepare)
        execution = Execution(assembly, assembly.build(definition, None), "")
        if traced and execution.root.engine:
            listen(execution.root.engine, lambda _row: None)
        (result,) = run_in_parts(execution, bars, Window(), time.monotonic(), None, whole=True)
    return result
