"""The server's sessions: isolated, capped, and forgotten when idle. Only the event loop touches them."""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

from sqlverdict.env.episode import Episode
from sqlverdict.errors import InputError


class UnknownSessionError(InputError):
    """It never existed, was deleted, or has expired."""


class CapacityError(InputError):
    """The server holds as many sessions as it may."""


@dataclass(slots=True)
class Session:
    id: str
    last_used: float
    episode: Episode | None = None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held during a step, so that steps sent at once cannot pass `max_steps` together."""


class Sessions:
    def __init__(self, capacity: int, idle_seconds: float, clock: Callable[[], float] = monotonic) -> None:
        if capacity < 1 or not idle_seconds > 0:
            raise InputError("the number of sessions and their idle time must both be above zero")
        self.idle_seconds, self._capacity, self._clock = idle_seconds, capacity, clock
        self._open: dict[str, Session] = {}

    def __len__(self) -> int:
        return len(self._open)

    def open(self) -> Session:
        if len(self._open) >= self._capacity:
            self.expire()
        if len(self._open) >= self._capacity:
            raise CapacityError(f"all {self._capacity} sessions are in use. Delete one, or try again later")
        session = Session(secrets.token_hex(16), self._clock())
        self._open[session.id] = session
        return session

    def find(self, session_id: str) -> Session:
        session = self._open.get(session_id)
        if session is None or self._has_expired(session):
            raise UnknownSessionError("unknown session. It may have expired: reset to get another")
        self.touch(session)
        return session

    def touch(self, session: Session) -> None:
        session.last_used = self._clock()

    def close(self, session: Session) -> None:
        self._open.pop(session.id, None)

    def expire(self) -> None:
        self._open = {key: session for key, session in self._open.items() if not self._has_expired(session)}

    def _has_expired(self, session: Session) -> bool:
        return not session.turn.locked() and self._clock() - session.last_used > self.idle_seconds
