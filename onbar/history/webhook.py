"""Alerts as JSON, signed by the Standard Webhooks scheme, and their delivery from the store."""

import hashlib
import json
import threading
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from onbar.core.diagnostics import Notice
from onbar.core.errors import UsageError
from onbar.store import Store, StoreError
from onbar.store.alerts import pending_alerts, remove_alerts

_LONGEST_PAUSE = 300


class Webhook:
    """Its URL and secret appear in no message, and the store holds only a digest of the URL."""

    def __init__(self, url: str, secret: str) -> None:
        try:
            import httpx
            import standardwebhooks
        except ImportError:
            raise UsageError('a webhook needs the extra: pip install "onbar[alerts]"') from None
        try:
            self._url, self._signer = httpx.URL(url), standardwebhooks.Webhook(secret)
            is_usable = bool(secret and self._url.host) and self._url.scheme in ("http", "https")
        except Exception:
            is_usable = False
        if not is_usable:
            raise UsageError("a webhook needs an http or https URL, and a secret of whsec_ and base64")
        self.digest = hashlib.sha256(url.encode()).hexdigest()

    def send(self, alert: dict[str, Any]) -> str | None:
        """Why it failed, or None."""
        import httpx

        now, body = datetime.now(UTC), json.dumps(alert)
        headers = {
            "content-type": "application/json",
            "webhook-id": alert["id"],
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(alert["id"], now, body),
        }
        try:
            reply = httpx.post(self._url, content=body, headers=headers, timeout=15)
        except httpx.HTTPError as error:
            return type(error).__name__
        return None if reply.is_success else f"status {reply.status_code}"


class Delivery(threading.Thread):
    """Sends one queue in order. It has its own thread, so that a slow receiver delays no bar."""

    def __init__(self, store: Store, webhook: Webhook, digest: str, warn: Callable[[Notice], object]) -> None:
        super().__init__(daemon=True)
        self.queue = f"{digest}:{webhook.digest}"
        self._store, self._webhook, self._warn = store, webhook, warn
        self._ending = threading.Event()

    def run(self) -> None:
        pause = 0.5
        while True:
            is_last = self._ending.is_set()
            if problem := self._drain():
                self._warn(Notice("alert_pending", f"an alert was not delivered ({problem}), and is kept"))
            if is_last:
                return
            pause = min(2 * pause, _LONGEST_PAUSE) if problem else 0.5
            self._ending.wait(pause)

    def _drain(self) -> str | None:
        try:
            while pending := pending_alerts(self._store, self.queue, 100):
                for id, alert in pending.items():
                    if problem := self._webhook.send(alert):
                        return problem
                    remove_alerts(self._store, self.queue, [id])
        except StoreError as error:
            return str(error)
        return None

    def finish(self) -> None:
        """Tries once more. What is left waits for the next start."""
        self._ending.set()
        self.join()
