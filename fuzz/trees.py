"""A parser whose syntax trees are lies. Linking must still end in a result, and never raise."""

from fuzz import sources
from fuzz.lying import EDIT_BYTES, edits, lying

MAX_BYTES = 4 * EDIT_BYTES
SEEDS = [b"", *(bytes([file, 0, 40, 2, 129]) for file in range(4))]

_PACKAGE = sources.package(sources.SEEDS[0])


def check(data: bytes) -> None:
    with lying(edits(data, messages=len(_PACKAGE.files))):
        sources.link(_PACKAGE)
