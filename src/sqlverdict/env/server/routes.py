"""The routes: those with sessions, and OpenEnv's own."""

import json
from importlib import metadata
from typing import Any

from fastapi import APIRouter, Request, Response, WebSocket
from pydantic import TypeAdapter

from sqlverdict.env.models import Action, Observation, State
from sqlverdict.env.server.bodies import ResetBody, StepBody
from sqlverdict.env.server.service import Service
from sqlverdict.env.server.websocket import converse

NAME = "sqlverdict"
DESCRIPTION = "Write correct, efficient SQL. The reward comes from hidden databases and a witness search."

router = APIRouter()


def json_response(content: object, status: int = 200) -> Response:
    """In ASCII, since a request's text comes back in the reply and may hold half a character."""
    return Response(json.dumps(content, allow_nan=False), status, media_type="application/json")


def _service(connection: Request | WebSocket) -> Service:
    service: Service = connection.app.state.service
    return service


@router.get("/health")
async def health(request: Request) -> Response:
    return json_response({"status": "healthy", "sessions": len(_service(request).sessions)})


@router.get("/tasks")
async def tasks(request: Request) -> Response:
    return json_response({"tasks": [task.summary() for task in _service(request).tasks.values()]})


@router.post("/reset")
async def reset(request: Request, body: ResetBody | None = None) -> Response:
    """Start an episode in a new session."""
    service = _service(request)
    session = service.sessions.open()
    try:
        return json_response({"session_id": session.id, **await service.reset(session, body or ResetBody())})
    except BaseException:
        service.sessions.close(session)
        raise


@router.post("/step")
async def step(request: Request, body: StepBody) -> Response:
    """Score a query. Without a session it is the first step of an episode that is not kept."""
    service, sql = _service(request), body.action.sql if body.action else body.sql or ""
    if body.session_id is not None:
        return json_response(await service.step(service.sessions.find(body.session_id), sql))
    session = service.sessions.open()
    try:
        await service.reset(session, body)
        return json_response(await service.step(session, sql))
    finally:
        service.sessions.close(session)


@router.get("/state")
async def state(request: Request, session_id: str | None = None) -> Response:
    """A session's state. Without one, that of no episode."""
    episode = None if session_id is None else _service(request).sessions.find(session_id).episode
    return json_response((episode.state() if episode else State()).model_dump())


@router.delete("/session/{session_id}")
async def delete_session(request: Request, session_id: str) -> Response:
    sessions = _service(request).sessions
    sessions.close(sessions.find(session_id))
    return json_response({"deleted": session_id})


@router.get("/metadata")
async def describe() -> Response:
    return json_response({"name": NAME, "description": DESCRIPTION, "version": metadata.version(NAME)})


@router.get("/schema")
async def schema() -> Response:
    models: dict[str, Any] = {"action": Action, "observation": Observation, "state": State}
    return json_response({name: TypeAdapter(model).json_schema() for name, model in models.items()})


@router.post("/mcp")
async def mcp(call: dict[str, Any]) -> Response:
    """OpenEnv's tool endpoint. This environment has an action, and no tools."""
    reply = {"jsonrpc": "2.0", "id": call.get("id") if isinstance(call.get("id"), str | int) else None}
    if call.get("method") == "tools/list":
        return json_response(reply | {"result": {"tools": []}})
    code = -32601 if "method" in call else -32600
    return json_response(reply | {"error": {"code": code, "message": "the only method is tools/list"}})


@router.websocket("/ws")
async def websocket(socket: WebSocket) -> None:
    await converse(socket, _service(socket))
