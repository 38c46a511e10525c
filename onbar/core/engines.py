"""The JavaScript engines that can run a definition."""

from typing import Literal, get_args

from onbar.core.errors import UsageError

EngineName = Literal["quickjs", "v8"]


def check_engine(name: object) -> None:
    if name not in get_args(EngineName):
        raise UsageError(f'engine must be "quickjs" or "v8", not {name!r:.100}')
