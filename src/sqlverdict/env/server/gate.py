"""What is turned away before any route sees it: oversized bodies, and other sites' pages."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from sqlverdict.env.server.bodies import MAX_BODY_BYTES


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and _is_from_another_site(Headers(scope=scope)):
            refusal = JSONResponse({"detail": "requests from another site's pages are refused"}, 403)
            await (refusal if scope["type"] == "http" else WebSocketClose())(scope, receive, send)
            return
        size = 0

        async def receive_counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > MAX_BODY_BYTES:
                raise HTTPException(413, f"the body is larger than {MAX_BODY_BYTES:,} bytes")
            return message

        await self._app(scope, receive_counted, send)


def _is_from_another_site(headers: Headers) -> bool:
    """Browsers let any page open a WebSocket to loopback, and only this header tells."""
    try:
        return "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")
    except ValueError:
        return True
