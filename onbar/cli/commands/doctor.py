"""`onbar doctor`: what isolation this machine gives, and whether the limits hold on it."""

import platform
from importlib.metadata import version
from typing import Any

import typer

from onbar.cli.terminal import EXIT_FAILED, JsonOption, console, plain, print_json
from onbar.core.engines import EngineName
from onbar.core.errors import OnbarError
from onbar.core.limits import Limits

_PROBE = """
meta({ kind: "indicator", name: "Doctor" });
params.declare({ id: "use", type: "string", default: "nothing" });
outputs.declare({ id: "close", kind: "line" });
export function onBar(ctx) {
  if (ctx.params.use === "time") /(a+)+b/.test("a".repeat(64));
  if (ctx.params.use === "memory") new Uint8Array(128e6).fill(1);
  ctx.outputs.line("close", ctx.close);
}
"""
# What each check shows, what the probe is to use up, and the kind of failure that must end it.
_CHECKS = [
    ("A definition runs", "nothing", None),
    ("An endless built-in is stopped", "time", "timeout"),
    ("Too much memory is refused", "memory", "memory"),
]
_MEANINGS = {
    "seccomp": "Each definition runs in a jail, which holds even if the engine is broken.",
    "process": "Each definition runs in a plain process. The limits hold, but a broken engine has your "
    "user's rights, so do not run strangers' code here.",
}


def register(app: typer.Typer) -> None:
    app.command()(doctor)


def doctor(as_json: JsonOption = False) -> None:
    """Say what isolation this machine gives and why, and try its limits."""
    from onbar.sandbox import pool

    obstacle = pool.jail_obstacle()
    isolation = "process" if obstacle else "seccomp"
    reason = (
        f"the jail is not available: {obstacle}"
        if obstacle
        else f"this is Linux on {platform.machine()}, and its kernel takes seccomp filters"
    )
    machine = f"{platform.system()} {platform.release()} on {platform.machine()}"
    versions = {"python": platform.python_version()} | {
        name: version(name) for name in ("onbar", "quickjs-ng", "tzdata")
    }
    checks = [_try(*check, "quickjs") for check in _CHECKS]
    v8_obstacle = None
    try:
        pool.require_engine("v8")
    except OnbarError as error:
        v8_obstacle = str(error)
    else:
        versions["deno"] = version("deno")
        checks += [_try(f"{name} in V8", use, expected, "v8") for name, use, expected in _CHECKS]
    is_ok = all(check["ok"] for check in checks)
    if as_json:
        facts = {"isolation": isolation, "reason": reason, "machine": machine, "versions": versions}
        print_json({"ok": is_ok, **facts, "v8_obstacle": v8_obstacle, "checks": checks})
    else:
        out = console()
        out.print(plain(f"{machine}; {', '.join(f'{name} {each}' for name, each in versions.items())}"))
        out.print(plain(f"Isolation: {isolation}, because {reason}.", "bold"))
        for check in checks:
            verdict = "yes" if check["ok"] else f"NO: {check['problem']}"
            out.print(plain(f"{check['name']}: {verdict}", "" if check["ok"] else "red"))
        if v8_obstacle:
            out.print(plain(f"V8, which is optional, was not tried: {v8_obstacle}"))
        out.print(plain(_MEANINGS[isolation] if is_ok else "Do not run definitions here until all pass."))
    if not is_ok:
        raise typer.Exit(EXIT_FAILED)


def _try(name: str, use: str, expected: str | None, engine: EngineName) -> dict[str, Any]:
    from onbar.market import Bars
    from onbar.runtime import Runtime

    bar = Bars([0], [1], [1], [1], [1], timeframe="1m")
    try:
        limits = Limits(execution_seconds=0.3 if use == "time" else 2, memory_mb=32)
        with Runtime(limits, engine=engine) as runtime:
            result = runtime.run({"main.js": _PROBE}, bar, {"use": use})
    except OnbarError as error:
        problem = str(error)
    else:
        failure = next(iter(result.failures), None)
        if (failure.kind == expected) if failure else (expected is None and result.status == "ok"):
            return {"name": name, "ok": True, "problem": None}
        problem = failure.message if failure else f"the run ended as {result.status}"
    return {"name": name, "ok": False, "problem": problem}
