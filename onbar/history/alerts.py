"""What a watch tells of an event, and of a flood of them."""

import hashlib
import itertools
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from onbar.runtime import Event
from onbar.store.collections import CollectionKey

Alert = dict[str, Any]
MOST_PER_BAR = 20


def alerts_of(tenant: str, key: CollectionKey, events: Sequence[Event]) -> Iterator[Alert]:
    """`events` are all those of their bars. An id does not depend on other bars, so it outlasts a rewrite."""
    about = {"flow": key.id, "version": key.version, "symbol": key.symbol, "timeframe": key.timeframe}
    digest, seen = key.digest, Counter[tuple[int, str]]()
    for event in events:
        place = (event.bar_time, event.event)
        seen[place] += 1
        yield {"id": _id(tenant, digest, *place, seen[place]), "type": "event", **about, **event.to_dict()}


def capped(alerts: Sequence[Alert]) -> list[Alert]:
    """One market's alerts, with a summary in place of those past each bar's cap."""
    kept: list[Alert] = []
    for _, group in itertools.groupby(alerts, lambda alert: alert["bar_time"]):
        of_bar = list(group)
        kept += of_bar[:MOST_PER_BAR]
        if rest := of_bar[MOST_PER_BAR:]:
            kept.append(summary_of(rest))
    return kept


def summary_of(alerts: Sequence[Alert]) -> Alert:
    """They are of one flow, and may be summaries themselves."""
    counts = Counter[tuple[str, str]]()
    for alert in alerts:
        for row in alert.get("counts") or [alert | {"count": 1}]:
            counts[row["symbol"], row["event"]] += row["count"]
    return {
        "id": _id(*(alert["id"] for alert in alerts)),
        "type": "summary",
        **{name: alerts[0][name] for name in ("flow", "version", "timeframe")},
        "known_at": max(alert["known_at"] for alert in alerts),
        "late": all(alert["late"] for alert in alerts),
        "count": counts.total(),
        "counts": [{"symbol": s, "event": e, "count": count} for (s, e), count in counts.most_common()],
    }


def _id(*parts: object) -> str:
    return "evt_" + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
