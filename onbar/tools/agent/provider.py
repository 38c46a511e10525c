"""Models by name, and their failures in words that say what to do."""

import re

from pydantic_ai import exceptions
from pydantic_ai.models import Model, infer_model

from onbar.core.errors import UsageError
from onbar.tools.results import clip

_NOT_FOUND = (
    "The provider does not know this model. Check its name; a server that has only Chat Completions "
    "takes openai-chat:NAME."
)
_CAUSES: list[tuple[type[Exception], str]] = [
    (exceptions.ModelQuotaExceededError, "The provider's quota is used up. Check the account's billing."),
    (exceptions.ModelRateLimitError, "The provider's rate limit was reached. Wait, and ask again."),
    (exceptions.ModelAuthenticationError, "The provider refused the API key. Check it."),
    (exceptions.ModelNotFoundError, _NOT_FOUND),
    (
        exceptions.ModelContextWindowExceededError,
        "The conversation is too long for this model. Start a new one (onbar agent --new).",
    ),
    (exceptions.ModelConnectionError, "The provider could not be reached. Check the network, and ask again."),
    (exceptions.ModelRequestRejectedError, "The provider rejected the request."),
]


def load_model(model: str | Model) -> Model:
    try:
        return infer_model(model)
    except ImportError as error:
        raise UsageError(f'the model "{model}" needs a package that is not installed: {error}') from None
    except Exception as error:
        # Each provider's own package raises its own class for a missing key.
        if key := re.search(r"\b[A-Z][A-Z_]+_(?:KEY|TOKEN)\b", str(error)):
            raise UsageError(f'the model "{model}" needs an API key: set {key[0]}') from None
        form = "" if ":" in str(model) else '. Write PROVIDER:NAME, as in "openai:gpt-6.2-sol"'
        raise UsageError(
            f'the model "{model}" cannot be used: {clip(str(error), 400).rstrip(".")}{form}'
        ) from None


def describe_failure(error: Exception) -> str:
    cause = next(
        (text for kind, text in _CAUSES if isinstance(error, kind)), "The provider failed. Ask again."
    )
    detail = str(error) or type(error).__name__
    if isinstance(error, exceptions.ModelHTTPError):
        detail = f"HTTP {error.status_code}: {_message(error.body)}"
        if error.retry_after and error.retry_after >= 1:
            detail += f"; retry in {error.retry_after:.0f} s"
        if error.status_code == 404:
            cause = _NOT_FOUND
    return f"{cause} ({clip(detail, 400)})"


def _message(body: object) -> str:
    if isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        return _message(inner)
    return str(body or "no message")
