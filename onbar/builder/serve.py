"""Serves the builder on this machine only."""

import os
import socket

import uvicorn
from fastapi import FastAPI

from onbar.builder.guard import MOST_REQUESTS
from onbar.core.errors import UsageError

_LOOPBACK = "127.0.0.1"
_USUAL_PORT = 8787


class LoopbackServer(uvicorn.Server):
    """It listens from the moment it is made, so `url` can be opened at once."""

    def __init__(self, app: FastAPI, port: int | None = None) -> None:
        """With no `port`, the usual one, or any free one if that is taken."""
        config = uvicorn.Config(
            app,
            # An access log would hold the token.
            access_log=False,
            log_level="warning",
            limit_concurrency=4 * MOST_REQUESTS,
            timeout_graceful_shutdown=5,
            proxy_headers=False,
            server_header=False,
            ws="none",
        )
        super().__init__(config)
        self._app = app
        self._socket = _listen(port)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{_LOOPBACK}:{self.port}/?token={app.state.token}"

    def run_until_stopped(self) -> None:
        """Serves until a signal comes, or `should_exit` is set."""
        with self._socket:
            self.run([self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._app.state.close()
        await super().shutdown(sockets)


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        cause = os.strerror(error.errno) if error.errno else error
        raise UsageError(
            f"cannot listen on port {port} ({cause}); choose another, or 0 for any free one"
        ) from None
