"""Alerts for people, as chat messages, mail and the like, through Apprise."""

import hashlib
import re

from onbar.core.errors import UsageError
from onbar.core.text import printable
from onbar.history.alerts import Alert
from onbar.history.delivery import unlogged
from onbar.market.timeframe import format_time

_LONGEST_TEXT = 200
_MOST_COUNTS = 10
# Chat services find mentions and links even in plain text. A space of no width inside one undoes it.
_INSIDE_MARKUP = re.compile(r"(?<=@)(?=\S)|(?<=<)(?=[!#])|(?<=\])(?=\()|(?<=:)(?=//)")
# These services draw Markdown in what Apprise sends them as plain text.
_ALWAYS_MARKDOWN = ("Discord", "Guilded", "Mattermost")
_MARKDOWN = re.compile(r"[\\*_~`|\[\]<>#]")


class Notifier:
    """One Apprise URL. It appears in no message or log, and the store holds only its digest."""

    most_per_minute: int | None = 10

    def __init__(self, url: str) -> None:
        try:
            import apprise
        except ImportError:
            raise UsageError('--notify needs the extra: pip install "onbar[alerts]"') from None
        asset = apprise.AppriseAsset(async_mode=False, interpret_emojis=False, interpret_escapes=False)
        with unlogged():
            service = apprise.Apprise.instantiate(url, asset=asset)
        if service is None or not service.enabled:
            raise UsageError(
                "--notify takes a URL that Apprise can use, such as tgram://BOT_TOKEN/CHAT_ID or "
                "ntfy://TOPIC; the one given is not shown, as it may hold a secret"
            )
        self._client = apprise.Apprise(service, asset=asset)
        self.name = str(service.service_name)
        self.digest = hashlib.sha256(f"notify:{url}".encode()).hexdigest()
        self._escapes = self.name in _ALWAYS_MARKDOWN and service.resolve_format("text") == "text"

    def send(self, alert: Alert) -> str | None:
        title, *lines = map(self._inert, _summary(alert) if alert["type"] == "summary" else _event(alert))
        with unlogged():
            is_sent = self._client.notify("\n".join(lines), title, body_format="text")
        return None if is_sent else "it was refused, or could not be reached"

    def _inert(self, text: str) -> str:
        text = printable(text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…")
        text = _INSIDE_MARKUP.sub("\u200b", text)
        return _MARKDOWN.sub(r"\\\g<0>", text) if self._escapes else text


def _event(alert: Alert) -> list[str]:
    """The title, then the lines. Apprise does not escape every title, so free text goes in the lines."""
    return [
        f"{alert['symbol']} {alert['timeframe']}: {alert['event']}" + " (late)" * alert["late"],
        f"{alert['flow']}: {alert['label']}" + (f" ({alert['subtitle']})" if alert["subtitle"] else ""),
        f"Price {alert['price']:.10g}, known at {format_time(alert['known_at'])}",
        alert["id"],
    ]


def _summary(alert: Alert) -> list[str]:
    shown, rest = alert["counts"][:_MOST_COUNTS], alert["counts"][_MOST_COUNTS:]
    return [
        f"{alert['count']:,} more events" + " (late)" * alert["late"],
        f"{alert['flow']} fired too often to send each, up to {format_time(alert['known_at'])}",
        *(f"{row['symbol']} {row['event']}: {row['count']:,}" for row in shown),
        *([f"Others: {sum(row['count'] for row in rest):,}"] if rest else []),
        "onbar events lists them all",
    ]
