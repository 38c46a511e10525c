"""The language's manual: the declarations that the typechecker loads, whole or a topic at a time."""

import re
import textwrap
from functools import cache
from pathlib import Path

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError
from onbar.core.limits import Limits

_HEADING = re.compile(r"^// #topic (\w+): (.*)$", re.MULTILINE)
_CORE = ("overview", "declarations", "ctx", "sessions", "series", "timeframes", "outputs", "example")
_TA_FUNCTION = re.compile(r"^  (\w+)\((.*?)(?:, )?options\?: \w+\): ", re.MULTILINE)
_LIMITS_SUMMARY = "how much a definition may use"


@cache
def declarations_file() -> str:
    """The text of onbar.d.ts."""
    return (Path(__file__).parent / "onbar.d.ts").read_text(encoding="utf-8")


TOPICS: dict[str, str] = {**dict(_HEADING.findall(declarations_file())), "limits": _LIMITS_SUMMARY}
"""What each topic covers, by name, in reading order."""


def declarations(topic: str | None = None, limits: Limits | None = None) -> str:
    """One topic, or all of them. `limits` are the ones to state; by default, the defaults."""
    limits_section = _limits_section(limits or Limits())
    if topic is None:
        return f"{declarations_file()}\n{limits_section}"
    if topic not in TOPICS:
        repair = did_you_mean(str(topic), TOPICS) or f"the topics are {', '.join(TOPICS)}"
        raise UsageError(f"the reference has no topic {topic!r}; {repair}")
    section = limits_section if topic == "limits" else _section(topic)
    others = "".join(f"//   {name}: {summary}\n" for name, summary in TOPICS.items() if name != topic)
    return f"{section}\n// The other topics:\n{others}"


def core(limits: Limits | None = None) -> str:
    """What most definitions need, and an index of the rest. It has to fit in one result of a tool."""
    sections = [*map(_section, _CORE), _limits_section(limits or Limits())]
    rest = [name for name in TOPICS if name not in (*_CORE, "limits")]
    index = "".join(f"//   {name}: {TOPICS[name]}\n" for name in rest)
    calls = (
        f"{name}({re.sub(r': [^,]*', '', given).replace(' ', '')})"
        for name, given in _TA_FUNCTION.findall(_section("ta"))
    )
    text = f"The functions of ctx.ta, which may each take {{ source, ago }} last: {' '.join(calls)}"
    functions = textwrap.fill(text, 110, initial_indent="// ", subsequent_indent="// ")
    return "\n".join([*sections, f"// Ask for one of these topics before you use it:\n{index}{functions}\n"])


def _section(topic: str) -> str:
    text = declarations_file()
    starts = {heading[1]: heading.start() for heading in _HEADING.finditer(text)}
    end = min((start for start in starts.values() if start > starts[topic]), default=len(text))
    return text[starts[topic] : end].rstrip() + "\n"


def _limits_section(limits: Limits) -> str:
    return f"""\
// #topic limits: {_LIMITS_SUMMARY}
/*
 * Passing a limit is a quick failure that names it.
 *   Source: {limits.files:,} files, {limits.source_kb:,} KB in all.
 *   Time: {limits.execution_seconds:g} s for the top level, or for any 1,000 consecutive bars; \
{limits.run_seconds:g} s for a whole run.
 *   Linking: {limits.link_seconds:g} s. Typechecking: {limits.typecheck_seconds:g} s.
 *   Memory: {limits.memory_mb:,} MB, dependencies included. Trim arrays that grow on every bar.
 *   One result: {limits.events:,} events, {limits.items:,} drawn items, {limits.result_mb:,} MB in all.
 *   A label: {limits.label_chars:,} characters. A payload, or an item's data: {limits.payload_bytes:,} bytes.
 *   A subtitle: {limits.subtitle_chars:,} characters. A key: {limits.key_chars:,}.
 *   A layer: {limits.record_kb:,} KB in one record, {limits.paint_commands:,} shapes and points in one frame.
 *   Params, events, outputs, series, and one event's payload fields: {limits.declarations:,} of each.
 *   Distinct sessions: {limits.sessions:,}. Timeframes: {limits.timeframes:,}. Symbols: {limits.symbols:,}.
 *   Distinct ta calls (a function, its periods and its source): {limits.ta_instances:,}.
 *   Dependencies: {limits.dependencies:,}, nested {limits.dependency_depth:,} deep.
 *   Failed bars: the run stops after 100.
 * These do not fail a run.
 *   Logs: {limits.log_lines:,} lines of {limits.log_chars:,} characters; more are only counted.
 *   oncePer tuples, and keys of ended items: the latest {limits.remembered_keys:,} are remembered.
 */
"""
