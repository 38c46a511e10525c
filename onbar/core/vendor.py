"""The npm assets that the build hook put into the package."""

from pathlib import Path

from onbar.core.errors import OnbarError


def vendored(package: str) -> Path:
    folder = Path(__file__).parent.parent / "_vendor" / package
    if not folder.is_dir():
        raise OnbarError(f"this copy of onbar was not built, and lacks {package}; install it with pip")
    return folder
