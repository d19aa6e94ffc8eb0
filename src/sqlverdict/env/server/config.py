"""How uvicorn serves the environment."""

from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI
from starlette.middleware.trustedhost import TrustedHostMiddleware

from sqlverdict.env.server.bodies import MAX_BODY_BYTES


def server_config(app: FastAPI, host: str, address: str) -> uvicorn.Config:
    """`address` is what `host` resolved to."""
    if ip_address(address).is_loopback and ":" not in host:
        # Another site could otherwise point its own name at loopback, and read the sample rows.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=[host, address, "localhost"])
    return uvicorn.Config(
        app,
        log_level="warning",
        ws_max_size=2 * MAX_BODY_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=5,
    )
