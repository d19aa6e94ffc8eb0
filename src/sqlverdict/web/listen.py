"""Listen on a port until interrupted."""

import socket
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI

from sqlverdict.errors import InputError


def serve(app: FastAPI, host: str, port: int, announce: Callable[[str], None]) -> None:
    """`announce` is given the URL once it takes connections."""
    is_v6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}. Try --port 0") from None
    with listener:
        # Connections inherit this. Without it, a reply's body waits for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=1)
        announce(f"http://[{host}]:{port}" if is_v6 else f"http://{host}:{port}")
        uvicorn.Server(config).run([listener])
