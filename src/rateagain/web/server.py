"""Listening on a port until told to stop."""

import errno
import os
import signal
import socket
from collections.abc import Callable, Sequence

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from rateagain.errors import InputError
from rateagain.progress import log
from rateagain.web.api.limits import MOST_HEAD_BYTES

_GRACE_SECONDS = 8
"""For requests in flight. Docker allows a process 10 s to stop."""
_IDLE_SECONDS = 75
"""Longer than proxies keep an idle connection, so that they never reuse one as it closes."""


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        if number == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use on {host}. Stop what uses it, or choose another with "
                "--port."
            ) from None
        cause = os.strerror(number) if number > 0 else "No such host"
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Check --host and --port."
        ) from None


def run_on(
    listener: socket.socket,
    app: ASGIApp,
    on_ready: Callable[[str], None],
    trusted_proxies: Sequence[str] = (),
) -> None:
    """Serve until SIGTERM or Ctrl-C. `on_ready` gets the address."""
    config = uvicorn.Config(
        app,
        interface="asgi3",
        http=_BoundedProtocol,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=bool(trusted_proxies),
        forwarded_allow_ips=list(trusted_proxies),
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    # Uvicorn ends by sending the signal on to the handler that it found, which must not kill us.
    stops = signal.SIGTERM, signal.SIGINT
    usual = {stop: signal.signal(stop, server.handle_exit) for stop in stops}
    try:
        host, port = listener.getsockname()[:2]
        address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        on_ready(address)
        log.info("Listening on %s.", address)
        server.run([listener])
        log.info("Stopped listening.")
    finally:
        for stop, handler in usual.items():
            signal.signal(stop, handler)


class _BoundedProtocol(HttpToolsProtocol):
    """httptools would gather headers without end, from anyone."""

    _gathered = 0

    def data_received(self, data: bytes | memoryview) -> None:
        self._gathered += len(data)
        super().data_received(data)
        if self._gathered > MOST_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The address and headers exceed {MOST_HEAD_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._gathered = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._gathered = 0
        super().on_body(body)
