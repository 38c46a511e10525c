"""Where Deno is, and how it is started so that it reads no settings, fetches nothing and keeps no cache."""

from pathlib import Path

from onbar.core.errors import UsageError

SCRIPT = Path(__file__).parent / "child" / "v8" / "start.js"

_IMAGE_MB = 24
_MOST_HEAP_MB = 1 << 16
_V8_FLAGS = (
    # The compilers and the collector run on the script's thread, so their time is the script's.
    "--single-threaded",
    "--stack-size=2048",
    "--max-semi-space-size=8",
    # Every context gets this name, and cannot delete it, so it is one that no author would write.
    "--expose-gc-as=$collect$",
    "--no-memory-protection-keys",
)
_NO_FOLDER = "/proc/none"
ENVIRONMENT = {
    "TZ": "UTC",
    "NO_COLOR": "1",
    "DENO_NO_UPDATE_CHECK": "1",
    "DENO_NO_PACKAGE_JSON": "1",
    # No folder can be made here, so Deno keeps its caches in memory, and finds no .npmrc with its tokens.
    "DENO_DIR": _NO_FOLDER,
    "HOME": _NO_FOLDER,
    # malloc uses only brk, so that its mmap is the sign of an exhausted heap, as in child/heap.py.
    "GLIBC_TUNABLES": "glibc.malloc.mmap_max=0:glibc.malloc.arena_max=1:glibc.malloc.trim_threshold=8388608",
}


def find_deno() -> str:
    """Raises OSError where the system is out of descriptors for the import."""
    try:
        from deno import find_deno_bin

        return str(find_deno_bin())
    except (ImportError, FileNotFoundError):
        raise UsageError('the engine "v8" needs Deno; install it with: pip install "onbar[v8]"') from None


def command(memory_mb: int) -> list[str]:
    offline = ["--no-config", "--no-lock", "--no-remote", "--no-npm", "--no-code-cache", "--no-prompt"]
    # V8 crawls when the kernel refuses it a page, so its own limit comes first. It leaves room for garbage.
    flags = ",".join([*_V8_FLAGS, f"--max-old-space-size={min(2 * memory_mb + _IMAGE_MB, _MOST_HEAP_MB)}"])
    # The permissions are for the worker's own script, which builds the jail. A definition never sees Deno.
    return [find_deno(), "run", *offline, "--allow-all", f"--v8-flags={flags}", str(SCRIPT)]
