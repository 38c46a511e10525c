"""Where the scripts of pyne/ leave their events, since PyneCore lets none change a list of its own module."""

events: list[tuple[float, float]] = []


def record(time: float, value: float) -> None:
    events.append((time, value))
