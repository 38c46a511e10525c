"""The options that say how a definition is run: its params, and a window of time."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from onbar.core.engines import EngineName
from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from onbar.runtime import ParamText

SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A param's value. May be repeated.", show_default=False),
]
FromOption = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="TIME",
        help="Events from this date or time on, in --tz or UTC. Earlier bars only build up state.",
        show_default=False,
    ),
]
ToOption = Annotated[
    str | None,
    typer.Option(
        "--to", metavar="TIME", help="Stop before this time. A date includes that day.", show_default=False
    ),
]
WarmupOption = Annotated[
    Literal["all", "declared"],
    typer.Option(
        "--warmup", help="What runs before --from: all earlier bars, or for speed only the declared warm-up."
    ),
]
EngineOption = Annotated[
    EngineName,
    typer.Option("--engine", help="v8 is far quicker for loops. It needs the extra v8, and is less safe."),
]


def parse_settings(settings: list[str] | None) -> "dict[str, ParamText]":
    from onbar.runtime import ParamText

    params: dict[str, ParamText] = {}
    for setting in settings or []:
        key, equals, value = setting.partition("=")
        if not equals or not key.strip():
            raise UsageError(f'--set takes key=value, such as --set minutes=15, not "{setting}"')
        if key.strip() in params:
            raise UsageError(f'--set gives "{key.strip()}" twice')
        params[key.strip()] = ParamText(value)
    return params


def parse_window(from_: str | None, to: str | None, tz: str | None) -> tuple[int | None, int | None]:
    from onbar.market.zones import shifted_zone
    from onbar.runtime.window import epoch_ms

    local = shifted_zone(tz or "UTC")

    def read(option: str, text: str | None) -> int | None:
        try:
            return None if text is None else epoch_ms(text, local, is_end=option == "--to")
        except UsageError as error:
            raise UsageError(f"{option}: {error}") from None

    return read("--from", from_), read("--to", to)
