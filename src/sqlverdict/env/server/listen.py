"""Listen on a port until interrupted."""

import socket
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI
from starlette.middleware.trustedhost import TrustedHostMiddleware

from sqlverdict.env.server.bodies import MAX_BODY_BYTES
from sqlverdict.errors import InputError


def serve(app: FastAPI, host: str, port: int, announce: Callable[[str], None]) -> None:
    """`announce` is given the URL once it takes connections."""
    is_v6 = ":" in host
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    with listener:
        # Connections inherit this. Without it, a reply's body waits for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        if ip_address(address).is_loopback and not is_v6:
            # Another site could otherwise point its own name at loopback, and read the sample rows.
            app.add_middleware(TrustedHostMiddleware, allowed_hosts=[host, address, "localhost"])
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws_max_size=2 * MAX_BODY_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=5,
        )
        announce(f"http://[{host}]:{port}" if is_v6 else f"http://{host}:{port}")
        uvicorn.Server(config).run([listener])
