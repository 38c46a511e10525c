"""Alerts as JSON, signed by the Standard Webhooks scheme."""

import hashlib
import json
from datetime import UTC, datetime

from onbar.core.errors import UsageError
from onbar.history.alerts import Alert
from onbar.history.delivery import unlogged


class Webhook:
    """Its URL and secret appear in no message, and the store holds only a digest of the URL."""

    most_per_minute: int | None = None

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
        # Loading the certificates takes longer than a post.
        self._tls = httpx.create_ssl_context()
        self.name = "the webhook"
        self.digest = hashlib.sha256(url.encode()).hexdigest()

    def send(self, alert: Alert) -> str | None:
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
            with unlogged():
                reply = httpx.post(self._url, content=body, headers=headers, timeout=15, verify=self._tls)
        except httpx.HTTPError as error:
            return type(error).__name__
        return None if reply.is_success else f"status {reply.status_code}"
