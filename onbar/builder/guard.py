"""What every request must pass before a route sees it. It goes with the app, wherever that is mounted."""

import asyncio
import re
import secrets
from collections.abc import Collection

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "[::1]")
MOST_REQUESTS = 64
BODY_SECONDS = 10
_PORT = re.compile(r":[0-9]{1,5}$")


class _Refused(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Guard:
    def __init__(
        self,
        app: ASGIApp,
        *,
        token: str | None,
        hosts: Collection[str],
        body_bytes: int,
        policy: str,
        counts_requests: bool = True,
    ) -> None:
        self._app = app
        self._token = token
        self._hosts = {host.lower() for host in hosts}
        self._body_bytes = body_bytes
        self._headers = {
            "Content-Security-Policy": policy,
            "Cache-Control": "no-store",
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            # The page's address holds the token.
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
        }
        self._counts_requests = counts_requests
        self._open_requests = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        request = Request(scope, receive)
        self._open_requests += 1
        try:
            self._check(request)
            unread = [{"type": "http.request", "body": await self._read_body(request)}]
            await self._app(scope, receive_again, send_with_headers)
        except _Refused as refusal:
            await _answer(request, refusal)(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        finally:
            self._open_requests -= 1

    def _check(self, request: Request) -> None:
        headers = request.headers
        host = headers.get("host", "").lower()
        # Another site can point a name of its own at this address, but the browser then sends that name.
        if host not in self._hosts and _PORT.sub("", host) not in self._hosts:
            raise _Refused(403, "The builder does not answer to this Host.")
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            raise _Refused(403, "The builder takes no request from another Origin.")
        if self._token is not None:
            bearer = headers.get("authorization", "").removeprefix("Bearer ")
            offered = (bearer, request.query_params.get("token", ""))
            if not any(secrets.compare_digest(each.encode(), self._token.encode()) for each in offered):
                raise _Refused(
                    401, "The token is missing or wrong. Open the address that the builder printed."
                )
        # No form can send this type, and another site's script would need a permission that is never given.
        if request.method == "POST" and headers.get("content-type", "").split(";")[0] != "application/json":
            raise _Refused(415, "The body must be application/json.")
        if self._counts_requests and self._open_requests > MOST_REQUESTS:
            raise _Refused(429, f"{MOST_REQUESTS} requests are open already. Try again soon.")

    async def _read_body(self, request: Request) -> bytes:
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > self._body_bytes:
                        raise _Refused(413, f"A request may have at most {self._body_bytes:,} bytes.")
        except TimeoutError:
            raise _Refused(408, f"The request did not arrive within {BODY_SECONDS} s.") from None
        return bytes(body)


def _answer(request: Request, refusal: _Refused) -> Response:
    if "text/html" in request.headers.get("accept", ""):
        return PlainTextResponse(str(refusal), refusal.status)
    return JSONResponse({"error": str(refusal)}, refusal.status)
