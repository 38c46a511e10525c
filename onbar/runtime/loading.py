"""Runs a definition's top level, which gives its manifest."""

import json
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter, ValidationError

from onbar.core.diagnostics import Diagnostic, Position
from onbar.core.errors import UsageError
from onbar.core.manifest import Manifest, ParamValue
from onbar.core.memory import Charge, parsed_bytes, text_bytes
from onbar.core.output_kinds import ITEM_KINDS, OUTPUT_KINDS
from onbar.market import Timeframe
from onbar.market.periods import Periods
from onbar.runtime.engine import Engine, FailedError
from onbar.runtime.params import Params, encode_overrides
from onbar.runtime.replies import LoadReply, Page, Place, invalid, violation
from onbar.runtime.result import Failure, Log

_MANIFEST_BYTES = 8 << 20
_LISTS = ("timeframes", "symbols", "columns")
_PLACE: TypeAdapter[Place] = TypeAdapter(Place)


@dataclass
class Loaded:
    manifest: Manifest | None = None
    """With issues, this holds only the declarations that loaded."""
    issues: list[Diagnostic] = field(default_factory=list)
    params: dict[str, ParamValue] = field(default_factory=dict)
    wrong_params: list[str] = field(default_factory=list)
    logs: list[Log] = field(default_factory=list)
    failure: Failure | None = None
    """A limit or a crash. It is among the issues as well."""


def load_definition(engine: Engine, params: Params | None, charge: Charge) -> Loaded:
    """What is returned stays charged to `charge`."""
    settings = {
        "limits": vars(engine.limits),
        "blankLines": engine.program.blank_lines,
        "overrides": encode_overrides(params),
        "checksReadiness": engine.checks_readiness,
    }
    loaded = Loaded()
    try:
        with engine.doing("the top level"):
            engine.tell("configure", settings)
            engine.send("load", engine.program.source, evaluate=True)
            text = engine.receive(lambda page: _keep_logs(engine, page, loaded.logs), _MANIFEST_BYTES)
            charge.add(parsed_bytes(text) + sum(text_bytes(log.message) for log in loaded.logs))
            _read_reply(engine, engine.parse(LoadReply, text), loaded)
    except FailedError as error:
        loaded.failure = error.failure
    if failure := loaded.failure:
        rule = "top-level" if failure.kind == "script" else "limit"
        loaded.issues.append(
            Diagnostic(rule, "error", failure.message, failure.path, failure.line, failure.column)
        )
    return loaded


def _keep_logs(engine: Engine, page: Page, logs: list[Log]) -> None:
    if page.model_fields_set - {"logs"} or len(logs) + len(page.logs) > engine.limits.log_lines:
        raise violation("it sent rows before the first bar")
    if any(bar != -1 or len(message) > engine.limits.log_chars for bar, message in page.logs):
        raise violation("a line that it logged is too long, or is of a bar that was never sent")
    logs += [Log(None, None, message) for _, message in page.logs]


def _read_reply(engine: Engine, reply: LoadReply, loaded: Loaded) -> None:
    _keep_logs(engine, reply.page, loaded.logs)
    manifest = None if reply.manifest is None else _checked_manifest(engine, reply.manifest)
    issues = [
        Diagnostic.at(at, each.rule, each.message, each.help or engine.pine_repair(each.message, at))
        for each in reply.issues
        for at in [engine.position(each.place, each.message)]
    ]
    if not issues and not reply.halt:
        if manifest is None or reply.params.keys() != manifest.params.keys():
            raise violation("it gave no manifest, or other params than those declared")
        _check_consistent(manifest)
        _check_markets(manifest, engine.limits.symbols)
    uses = manifest.dependencies.values() if manifest else ()
    try:
        for params in (reply.params, *(use.params for use in uses)):
            encode_overrides(params)
    except UsageError:
        # These go to other engines, where a bad one would be raised as the host's own mistake.
        raise violation("a param is no value that a script can hold") from None
    if manifest:
        engine.home = _on_bar_position(engine) or manifest.site
    loaded.manifest, loaded.params, loaded.wrong_params = manifest, reply.params, reply.wrong_params
    loaded.issues = list(dict.fromkeys(issues))
    if reply.halt:
        loaded.failure = engine.failure(reply.halt.kind, reply.halt.text, reply.halt.place)


def _on_bar_position(engine: Engine) -> Position | None:
    module = engine.linked.modules[engine.home.path]
    export = module.exports.get("onBar")
    return module.position(export.node) if export else None


def _checked_manifest(engine: Engine, given: dict[str, Any]) -> Manifest:
    try:
        declarations = [given]
        for name in ("params", "events", "outputs", "series", "dependencies", *_LISTS):
            group = given[name]
            if len(group) > engine.limits.declarations:
                raise violation(f"its manifest has too many {name}")
            if name not in _LISTS and any(
                key != each.get("alias", each["id"]) for key, each in group.items()
            ):
                raise violation(f"its manifest files {name} under other ids")
            declarations += group if name in _LISTS else group.values()
        for declaration in declarations:
            declaration["site"] = engine.position(_PLACE.validate_python(declaration["site"]))
        json.dumps([use["session"] for use in given["timeframes"]], allow_nan=False)
        return Manifest.model_validate(given)
    except ValidationError as error:
        raise invalid(error) from None
    except (AttributeError, KeyError, TypeError, ValueError):
        raise violation("its manifest is malformed") from None


def _check_consistent(manifest: Manifest) -> None:
    """What the engine reports as issues, had it been asked to declare it."""
    if manifest.kind == "indicator" and manifest.events:
        raise violation("its manifest has an indicator with events")
    if any((output.mode is None) == (output.kind in ITEM_KINDS) for output in manifest.outputs.values()):
        raise violation("its manifest has an output with the wrong mode")
    lines = {id for id, output in manifest.outputs.items() if output.kind == "line"}
    for output in manifest.outputs.values():
        kind, between = OUTPUT_KINDS[output.kind], output.between or []
        if output.style not in (None, *kind.styles) or output.position not in (kind.positions or (None,)):
            raise violation("its manifest has an output with the wrong style or position")
        if len(between) != 2 * (output.kind == "fill") or not lines.issuperset(between):
            raise violation("its manifest has a fill that is not between two lines")


def _check_markets(manifest: Manifest, most_symbols: int) -> None:
    aliases = {use.alias for use in manifest.symbols}
    if not len(manifest.symbols) == len(aliases) <= most_symbols:
        raise violation("its manifest has too many symbols, or one alias twice")
    try:
        for text in manifest.bar_timeframes or ():
            Timeframe.parse(text)
        for use in manifest.dependencies.values():
            if (on := use.timeframe) and on.symbol is None:
                Periods(on.tf or "", on.session)
            if on and (use.kind != "indicator" or on.symbol not in (None, *aliases)):
                raise violation("its manifest has a dependency on a timeframe that cannot be")
    except UsageError:
        raise violation("its manifest has a timeframe that cannot be") from None
