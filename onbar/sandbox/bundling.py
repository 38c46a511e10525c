"""Joins onbar's own ES modules into one script with esbuild, since the engine has no module loader.

A wheel holds each bundle beside its entry. A checkout bundles when asked, so an edit needs no build.
"""

import subprocess
from pathlib import Path

from onbar.core.errors import OnbarError

_CHECKOUT = Path(__file__).parents[2]


def bundle(entry: Path) -> str:
    """An expression whose value is the function `main` that `entry` exports."""
    built = built_path(entry)
    return built.read_text(encoding="utf-8") if built.exists() else _run_esbuild(entry)


def built_path(entry: Path) -> Path:
    return entry.with_suffix(".bundle.js")


def _run_esbuild(entry: Path) -> str:
    # npm installs the one native program that suits this machine, and it needs no Node.js.
    packages = _CHECKOUT / "node_modules" / "@esbuild"
    esbuild = next(packages.glob("*/bin/esbuild"), None) or next(packages.glob("*/esbuild.exe"), None)
    if esbuild is None:
        raise OnbarError(f"this copy of onbar was not built, and cannot bundle {entry}; install it with pip")
    done = subprocess.run(
        [esbuild, "--bundle", "--format=esm", "--log-level=error", "--color=false"],
        input=f'import {{ main }} from "./{entry.name}"; bundledMain = main;',
        cwd=entry.parent,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if done.returncode:
        raise OnbarError(f"cannot bundle {entry}:\n{done.stderr}")
    return f'(() => {{\n"use strict";\nlet bundledMain;\n{done.stdout}return bundledMain;\n}})()'
