"""Finding a library entry, reading its contract, and asking the user for it."""

import logging
import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field
from pydantic.alias_generators import to_camel

from onbar.core.manifest import EventDeclaration, OutputDeclaration, Param
from onbar.store import LibraryEntry
from onbar.store.search import matches_well
from onbar.tools.arguments import Arguments
from onbar.tools.authoring.wording import compact
from onbar.tools.registry import tool
from onbar.tools.results import Refusal, ToolResult, clip, done, listing, names, no_such
from onbar.tools.workspace import Workspace

_MATCHES_LISTED = 12
_DECLARATIONS_LISTED = 40
_log = logging.getLogger(__name__)
_Version = Annotated[int, Field(ge=1, le=2**31 - 1)]
_LibraryId = Annotated[str, Field(max_length=64)]


class SearchIndicators(Arguments):
    query: Annotated[str, Field(max_length=200)]
    """A few words. Empty lists the library."""


@tool(SearchIndicators, read_only=True)
def search_indicators(box: Workspace, args: SearchIndicators) -> ToolResult:
    """Search the library of built-in and published indicators and flows, best match first. Do this before you
    compute zones or levels (gaps, swings, session ranges): if an indicator has them, read them from it. Plain
    series such as an EMA, RSI or ATR need no indicator; ctx.ta has them.

    Example: {"query": "fair value gap"}
    """
    ranked = box.store.search(args.query, runtime=box.runtime)
    found = [entry for entry in ranked if matches_well(entry, args.query)]
    verdict = "Nothing matches well" if ranked else "Nothing matches"

    def line(entry: LibraryEntry) -> str:
        about = _about(entry.description, 300)
        return f'- {entry.id}, version {entry.version} ({entry.kind}), "{clip(entry.name)}"{about}'

    return done(
        [*listing(found, line, _MATCHES_LISTED), "Next: resolve_dependency_contract with the id."]
        if found
        else f"{verdict}, so compute it yourself. The library has: {names(box.store.library_ids())}.",
        revision=box.flow.state().revision,
        matches=[entry.to_dict() for entry in found[:_MATCHES_LISTED]],
        matches_total=len(found),
    )


def _entry(box: Workspace, id: str, version: int | None) -> LibraryEntry:
    # The store's own message names its location, which is the host's business.
    known = box.store.library_ids()
    if id not in known:
        raise Refusal(f"{no_such('library entry', id, known)} search_indicators finds them by what they do.")
    return box.store.entry(id, version, runtime=box.runtime)


class ResolveDependencyContract(Arguments):
    id: _LibraryId
    version: _Version | None = None
    """Default: the latest."""


@tool(ResolveDependencyContract, read_only=True)
def resolve_dependency_contract(box: Workspace, args: ResolveDependencyContract) -> ToolResult:
    """What one version of a library indicator or flow offers: its params, its outputs with their modes, its
    events with their payloads, the line that declares it in your definition, and how to read it. Never guess
    these.

    Example: {"id": "fair-value-gaps"}
    """
    entry = _entry(box, args.id, args.version)
    manifest, alias = entry.manifest, _alias(entry)
    is_indicator = manifest.kind == "indicator"
    approved = any(
        (a.id, a.version, a.status) == (entry.id, entry.version, "approved") for a in box.flow.approvals()
    )
    if not is_indicator:
        permission = "A flow needs no approval. Only its events can be read."
    else:
        permission = (
            "The user has approved it." if approved else "Next: request_add_indicator, to ask the user."
        )
    declared = manifest.to_dict()
    return done(
        [
            f'{entry.id}, version {entry.version} ({manifest.kind}), "{clip(entry.name)}". '
            f"{clip(manifest.description or '', 1000)}".rstrip(),
            "Params, set with params: { id: value } in the declaration:"
            if manifest.params
            else "Params: none.",
            *listing(list(manifest.params.values()), _param_line, _DECLARATIONS_LISTED),
            "Outputs:" if manifest.outputs else "Outputs: none.",
            *listing(list(manifest.outputs.values()), _output_line, _DECLARATIONS_LISTED),
            "Events:" if manifest.events else "Events: none.",
            *listing(list(manifest.events.values()), _event_line, _DECLARATIONS_LISTED),
            f"Declare it at top level: {_declaration(entry)}",
            *_reading_lines(entry, alias),
            permission,
        ],
        revision=box.flow.state().revision,
        **entry.to_dict(),
        **{
            part: [
                {key: value for key, value in each.items() if key != "site"}
                for each in declared[part].values()
            ]
            for part in ("params", "outputs", "events")
        },
        declaration=_declaration(entry),
        approved=approved or not is_indicator,
    )


def _alias(entry: LibraryEntry) -> str:
    """The suffix keeps it clear of JavaScript's keywords and the language's globals."""
    name = to_camel(re.sub("[-_]+", "_", entry.id).strip("_"))[:54]
    return name if "-" in entry.id.strip("-") else f"{name}{entry.kind.capitalize()}"


def _declaration(entry: LibraryEntry) -> str:
    call = "indicators.use({ indicatorId" if entry.kind == "indicator" else "imports.use({ flowId"
    alias = _alias(entry)
    return f'const {alias} = {call}: "{entry.id}", version: {entry.version}, alias: "{alias}" }});'


def _about(text: str | None, limit: int = 200) -> str:
    return f": {clip(text, limit)}" if text else ""


def _param_line(param: Param) -> str:
    facts = {"default": param.default, "min": param.min, "max": param.max, "one of": param.options}
    known = ", ".join(f"{name} {compact(value)}" for name, value in facts.items() if value is not None)
    return f"- {param.id} ({param.type}, {known}){_about(param.description)}"


def _output_line(output: OutputDeclaration) -> str:
    return (
        f"- {output.id} ({output.kind}{f', mode {output.mode}' if output.mode else ''}){_about(output.label)}"
    )


def _event_line(event: EventDeclaration) -> str:
    fields = [
        f"{id} ({field.type}{' or null' * field.nullable}{_about(field.description)})"
        for id, field in event.payload.items()
    ]
    return f"- {event.id} ({event.intent}){_about(event.description)}. Payload: {names(fields)}."


def _reading_lines(entry: LibraryEntry, alias: str) -> Iterator[str]:
    if entry.kind == "flow":
        for id in list(entry.manifest.events)[:1]:
            yield f'In onBar, {alias}.events("{id}") lists those emitted on this bar.'
            yield f'{alias}.last("{id}") is the latest so far, or null.'
        return
    first_of = {output.kind: output.id for output in reversed(entry.manifest.outputs.values())}
    if series := first_of.get("line") or first_of.get("histogram"):
        yield f'In onBar, {alias}.value("{series}") is this bar\'s value; a second argument counts bars back.'
    if zones := first_of.get("range") or first_of.get("hline"):
        yield (
            f'In onBar, {alias}.lifecycle({{ outputId: "{zones}", at: ctx.time }}) gives the item lists '
            "carried (active before this bar: use it for a retest or a break), created, ended and active. "
            f"An item has key, {'top, bottom' if 'range' in first_of else 'price'}, start and createdAt."
        )


class RequestAddIndicator(Arguments):
    id: _LibraryId
    version: _Version
    """As search_indicators gave it."""
    reason: Annotated[str, Field(min_length=1, max_length=1000)]
    """One sentence for the user: what it is needed for."""


@tool(RequestAddIndicator)
def request_add_indicator(box: Workspace, args: RequestAddIndicator) -> ToolResult:
    """Ask the user to let this definition use one version of a library indicator. It is the only thing that
    you ask first: a draft with an unapproved indicators.use is not runnable. The status is approved (go on,
    and pin that version), declined (do without it) or pending (end your turn, and tell the user that it waits
    for them).

    Example: {"id": "fair-value-gaps", "version": 1, "reason": "It supplies the gaps to be retested."}
    """
    entry = _entry(box, args.id, args.version)
    if not args.reason.strip():
        raise Refusal("The reason is blank. Say in a sentence what the indicator is needed for.")
    if entry.kind == "flow":
        # Importing a flow's events needs no approval, so the user is not troubled.
        approval = box.flow.approve(entry.id, entry.version)
    else:
        approval = box.flow.request_approval(entry.id, entry.version, args.reason.strip())
    box.announce_changes()
    if approval.status == "pending" and box.approve:
        try:
            answer = box.approve(approval)
        except Exception:
            # The request is saved, so this is no refusal: the user can still answer it.
            _log.exception("the approval callback failed")
            answer = None
        if answer is not None:
            box.decide(entry.id, answer, entry.version)
    return report_approval(box, entry.id, entry.version)


def report_approval(box: Workspace, id: str, version: int) -> ToolResult:
    """As the store has it now, since the user may answer from another process."""
    approval = next(each for each in box.flow.approvals() if (each.id, each.version) == (id, version))
    declaration = _declaration(_entry(box, id, version))
    command = box.store.approve_command(box.flow.id, id)
    text = {
        "approved": f"Approved: {id}, version {version}. Declare it at top level: {declaration}",
        "declined": f"Declined: the user does not want {id}. Do not use it or ask again. "
        "Say what can be done without it.",
        "pending": f"Pending: the user has not yet answered for {id}, version {version}. End your turn, "
        f"and tell them so. Only they may answer, on its card or with: {command}",
    }[approval.status]
    return done(text, revision=box.flow.state().revision, **approval.to_dict(), declaration=declaration)
