"""OpenEnv's WebSocket protocol: one session for each connection."""

import asyncio
import json
from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from sqlverdict.env.models import State
from sqlverdict.env.server.bodies import MAX_BODY_BYTES, ActionBody, ResetBody, reason_of
from sqlverdict.env.server.service import Service
from sqlverdict.env.server.sessions import CapacityError, Session
from sqlverdict.errors import SqlVerdictError


async def converse(socket: WebSocket, service: Service) -> None:
    await socket.accept()
    # Starlette raises RuntimeError for a send to a client that has gone.
    with suppress(WebSocketDisconnect, RuntimeError):
        try:
            session = service.sessions.open()
        except CapacityError as error:
            await socket.send_text(json.dumps(_error("CAPACITY_REACHED", str(error))))
        else:
            try:
                await _answer_until_closed(socket, service, session)
            finally:
                service.sessions.close(session)
        await socket.close()


async def _answer_until_closed(socket: WebSocket, service: Service, session: Session) -> None:
    while True:
        try:
            frame = await asyncio.wait_for(socket.receive(), service.sessions.idle_seconds)
        except TimeoutError:
            return
        if frame["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        service.sessions.touch(session)
        if (reply := await _answer(frame.get("text") or frame.get("bytes") or "", service, session)) is None:
            return
        await socket.send_text(json.dumps(reply))


async def _answer(text: str | bytes, service: Service, session: Session) -> dict[str, Any] | None:
    """None if the client asks to close."""
    if len(text) > MAX_BODY_BYTES:
        return _error("VALIDATION_ERROR", f"the message is larger than {MAX_BODY_BYTES:,} bytes")
    try:
        message = json.loads(text)
    except (ValueError, RecursionError):
        return _error("INVALID_JSON", "the message is not valid JSON")
    kind, data = (message.get("type"), message.get("data") or {}) if isinstance(message, dict) else (None, {})
    try:
        match kind:
            case "reset":
                reply = await service.reset(session, ResetBody.model_validate(data))
            case "step":
                reply = await service.step(session, ActionBody.model_validate(data).sql)
            case "state":
                state = session.episode.state() if session.episode else State()
                return {"type": "state", "data": state.model_dump()}
            case "close":
                return None
            case _:
                return _error("UNKNOWN_TYPE", "a message's type is reset, step, state or close")
    except ValidationError as error:
        return _error("VALIDATION_ERROR", reason_of(error.errors()))
    except SqlVerdictError as error:
        return _error("EXECUTION_ERROR", str(error))
    return {"type": "observation", "data": reply}


def _error(code: str, message: str) -> dict[str, Any]:
    return {"type": "error", "data": {"message": message, "code": code}}
