"""Reading and changing the draft."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated

from pydantic import Field

from onbar.core.errors import OnbarError
from onbar.core.manifest import Manifest, ParamValue
from onbar.core.merge import changed_paths
from onbar.core.text import printable
from onbar.store import StaleRevisionError
from onbar.tools.arguments import Arguments
from onbar.tools.authoring.wording import NO_FILES, as_dicts, compact, describe_market, not_runnable
from onbar.tools.patches import Patch, apply_patches, with_line_feeds
from onbar.tools.registry import tool
from onbar.tools.results import MOST_CHARACTERS, Refusal, ToolResult, clip, counted, done, names, no_such
from onbar.tools.workspace import Workspace

# Leaves room for the headings, and for the notes on what was cut.
_SOURCE_CHARACTERS = MOST_CHARACTERS - 10_000


@tool(Arguments, read_only=True)
def get_flow_state(box: Workspace, _: Arguments) -> ToolResult:
    """Start here, with the definition that you are working on: its title, its draft's revision, whether that
    can run and why not, what it declares (params, events, outputs, series, dependencies), the indicators that
    the user approved, and its published versions.

    Example: {}
    """
    state = box.flow.state()
    status = box.status(state.revision)
    approvals, versions = box.flow.approvals(), box.flow.versions()
    files, market = status.draft.files, describe_market(box.preview.market, box.bars)
    chosen = box.preview.params
    title = f'titled "{clip(state.title)}"' if state.title else "untitled (call update_title)"
    return done(
        [
            f'Flow "{clip(state.id)}", {title}, at revision {state.revision}.',
            f"Files: {names(files)}." if files else "",
            *(["It is runnable."] if status.runnable else not_runnable(state.revision, status.issues, files)),
            *(_declarations(status.manifest) if status.manifest else []),
            _chosen_params(chosen),
            f"Indicators asked for: {names(f'{a.id} v{a.version} {a.status}' for a in approvals)}.",
            f"Published: {names(f'{each.id} v{each.version}' for each in versions)}.",
            f"The chart's market is {market}.",
        ],
        id=state.id,
        title=state.title,
        market=box.preview.market,
        synthetic=box.bars.synthetic,
        revision=state.revision,
        runnable=status.runnable,
        issues=as_dicts(status.issues),
        manifest=status.manifest.to_dict() if status.manifest else None,
        chosen_params=chosen,
        approved_dependencies=[
            {"id": each.id, "version": each.version} for each in approvals if each.status == "approved"
        ],
        approvals=[each.to_dict() for each in approvals],
        published_versions=[each.to_dict() for each in versions],
    )


def _chosen_params(chosen: dict[str, ParamValue]) -> str:
    return (
        f"On the chart, the user's values take the place of the defaults: {compact(chosen)}."
        if chosen
        else ""
    )


def _declarations(manifest: Manifest) -> Iterator[str]:
    yield f"Kind: {manifest.kind}."
    for heading, entries in {
        "Params": [f"{each.id} = {compact(each.default, 40)}" for each in manifest.params.values()],
        "Events": [f"{each.id} ({each.intent})" for each in manifest.events.values()],
        "Outputs": [f"{each.id} ({each.kind})" for each in manifest.outputs.values()],
        "Series": [
            f"{each.id} (on {each.timeframe})" if each.timeframe else each.id
            for each in manifest.series.values()
        ],
        "Timeframes": [each.tf for each in manifest.timeframes],
        "Meant for bars of": manifest.bar_timeframes or [],
        "Symbols": [f"{each.symbol} as {each.alias}" for each in manifest.symbols],
        "Columns": [each.name for each in manifest.columns],
        "Dependencies": [
            f"{each.id} v{each.version} as {each.alias}" for each in manifest.dependencies.values()
        ],
    }.items():
        if entries:
            yield f"{heading}: {names(entries)}."


class GetFlowFiles(Arguments):
    paths: Annotated[list[str], Field(max_length=1000)] | None = None
    """Default: all."""
    from_line: Annotated[int, Field(ge=1)] = 1
    """To read on in a file that was cut."""


@tool(GetFlowFiles, read_only=True)
def get_flow_files(box: Workspace, args: GetFlowFiles) -> ToolResult:
    """The draft's files, exactly as saved, each with its role: entry (has meta and onBar), helper (imported),
    unused or other. Read them before you edit, since the user may have changed them.

    Example: {}
    Example: {"paths": ["main.js"]}
    """
    status = box.status()
    files, revision = status.draft.files, status.draft.revision
    paths = [
        path.removeprefix("./") for path in args.paths or sorted(files, key=lambda path: path != status.entry)
    ]
    for path in paths:
        if path not in files:
            raise Refusal(no_such("file", path, files), revision=revision)
    chosen = [
        {"path": path, "role": status.roles.get(path, "other"), "content": files[path]}
        for path in dict.fromkeys(paths)
    ]
    lines, room, left_out = [f"Revision {revision}." if files else NO_FILES], _SOURCE_CHARACTERS, []
    for file in chosen:
        source = with_line_feeds(file["content"]).split("\n")
        text = "\n".join(source[args.from_line - 1 :])
        if len(text) > room and room < _SOURCE_CHARACTERS:
            left_out.append(file["path"])
            continue
        start = f", from line {args.from_line}" if args.from_line > 1 else ""
        length = counted(len(source) - (source[-1] == ""), "line")
        lines.append(f"=== {clip(file['path'])} ({file['role']}, {length}{start}) ===")
        if len(text) > room:
            text = text[:room].rpartition("\n")[0] or text[:room]
            resume = {"paths": [file["path"]], "fromLine": args.from_line + text.count("\n") + 1}
            text += f"\n… cut. Read on with {compact(resume)}"
        lines.append(text)
        room -= len(text)
    if left_out:
        lines.append(f"… cut: ask with paths for {names(left_out)}.")
    return done(lines, revision=revision, entry=status.entry, files=chosen)


class ApplyFlowEdits(Arguments):
    patches: Annotated[list[Patch], Field(min_length=1, max_length=200)]
    base_revision: Annotated[int, Field(ge=0)] | None = None
    """The revision that you last saw. If someone has saved since, nothing is saved."""
    verify: bool = False
    """Also lint, typecheck, dry-run and run the tests of the saved revision, in this one call."""


@tool(ApplyFlowEdits)
def apply_flow_edits(box: Workspace, args: ApplyFlowEdits) -> ToolResult:
    r"""Save a set of patches as the draft's next revision. They apply in order, all or none.
    - create (path, content): a new file. replace (path, content): all of an existing one. delete (path).
    - edit (path, old, new): swaps old, which must occur exactly once, for new. Both are literal text.

    A set that applies is saved even if the code is wrong; the result gives each error and its repair.
    verify also runs every check.

    One file, usually main.js, calls meta(...), declares what it uses and exports onBar(ctx). Helpers are
    imported as "./lib/name.js"; there is no npm. read_flow_dsl has the language.

    Example: {"patches": [{"op": "create", "path": "main.js", "content": "meta({ kind: 'flow', name:
    'High' });\nevents.declare({ id: 'high', intent: 'long' });\n\nexport function onBar(ctx) {\n  if
    (ctx.close > ctx.ta.highest(20, { ago: 1 })) ctx.emit('high', { label: 'New high' });\n}\n"}]}
    Example: {"verify": true, "patches": [{"op": "edit", "path": "main.js", "old":
    "highest(20", "new": "highest(50"}]}
    """
    change = partial(apply_patches, patches=args.patches)
    return save_and_report(box, change, args.base_revision, verifies=args.verify)


def save_and_report(
    box: Workspace,
    change: Callable[[dict[str, str]], dict[str, str]],
    base_revision: int | None,
    restored_from: int | None = None,
    *,
    verifies: bool = False,
) -> ToolResult:
    """Saves the next revision for a tool, and says whether it runs."""
    # These bring in most other tools, which reading the draft can do without.
    from onbar.tools.authoring.layers import bench_every_layer
    from onbar.tools.authoring.verifying import verify

    paths: list[str] = []

    def noting_paths(files: dict[str, str]) -> dict[str, str]:
        changed = change(files)
        paths[:] = changed_paths(files, changed)
        return changed

    try:
        draft = box.edit(
            noting_paths, base_revision=base_revision, author="agent", restored_from=restored_from
        )
    except StaleRevisionError as stale:
        raise Refusal(
            f"Nothing was saved: baseRevision is {stale.base}, and the draft is at revision {stale.current}. "
            "Call get_flow_files, and make your change on what it shows.",
            saved=False,
            stale=True,
        ) from None
    except Refusal as refusal:
        raise Refusal(str(refusal), saved=False, **refusal.data) from None
    which = names(path if path in draft.files else f"{path} (deleted)" for path in paths)
    saved = f"Files updated: {which if paths else 'no text differs'}. Saved as revision {draft.revision}."
    facts = {"revision": draft.revision, "saved": True, "paths": paths}
    try:
        status, chosen = box.status(draft.revision), box.preview.params
    except OnbarError as error:
        # The edit is saved, so this must not read as a refusal.
        text = f"{saved} It could not be checked ({error}); call get_flow_state."
        return done(
            text,
            **facts,
            **({"verified": False} if verifies else {}),
            runnable=None,
            link_errors=[],
            derive_errors=[],
            approval_errors=[],
            bench={},
        )
    finally:
        box.announce_changes()
    bench_lines, bench = bench_every_layer(box, status)
    if verifies:
        checks = verify(box, status, layers_work=not any(each["failures"] for each in bench.values()))
    else:
        checks = done(
            "Next: lint_flow, typecheck_flow and dry_run_flow. An edit with verify runs them itself."
        )
    return done(
        [saved, "It is runnable.", _chosen_params(chosen), *bench_lines, checks.result]
        if status.runnable
        else [saved, *not_runnable(draft.revision, status.issues, draft.files), "Repair that first."],
        **facts,
        runnable=status.runnable,
        link_errors=as_dicts(status.link_errors),
        derive_errors=as_dicts(status.derive_errors),
        approval_errors=as_dicts(status.approval_errors),
        bench=bench,
        **checks.data,
    )


class UpdateTitle(Arguments):
    title: Annotated[str, Field(max_length=120)]


@tool(UpdateTitle)
def update_title(box: Workspace, args: UpdateTitle) -> ToolResult:
    """Name the definition in a few words. Call it on the user's first message, and again when the purpose
    changes.

    Example: {"title": "Opening range break"}
    """
    title = args.title.strip()
    if not title or printable(title) != title:
        raise Refusal("A title is one line of text, and not blank.")
    box.flow.set_title(title)
    box.announce_changes()
    return done(f'The title is now "{title}".', revision=box.flow.state().revision, title=title)
