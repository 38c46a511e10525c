"""The script that every sandbox process starts from: `start.py ROLE ENGINE_FILE [CONTROL ABORT_PIPE]`."""

import os
import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec


def prepare_imports(engine_file: str) -> None:
    """Makes the engine and this package importable, without running onbar/__init__.py and all it imports."""
    folder = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))  # noqa: PTH100, PTH120 (slow import)
    for name, path in (("onbar", []), ("onbar.sandbox", [folder])):
        package = sys.modules[name] = type(sys)(name)
        package.__path__ = path
    loader = ExtensionFileLoader("_quickjs", engine_file)
    engine = sys.modules["_quickjs"] = loader.create_module(
        ModuleSpec("_quickjs", loader, origin=engine_file)
    )
    loader.exec_module(engine)


def run(role: str, descriptors: list[str]) -> None:
    for name in set(os.environ) - {"TZ", "SYSTEMROOT"}:
        del os.environ[name]
    if role in ("parent", "v8-parent"):
        from onbar.sandbox.child.parent import run_parent

        run_parent(*map(int, descriptors), is_v8=role == "v8-parent")
    else:
        from onbar.sandbox.child.standalone import run_standalone

        run_standalone()


if __name__ == "__main__":
    prepare_imports(sys.argv[2])
    run(sys.argv[1], sys.argv[3:])
