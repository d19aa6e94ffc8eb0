"""Reset and step, for both protocols. All SQL runs in workers."""

import asyncio
from concurrent.futures import Future
from typing import Any

from sqlverdict.env.episode import Episode, NoEpisodeError
from sqlverdict.env.pooled import PooledScorer, Reply, assessment_in, briefing_in
from sqlverdict.env.server.bodies import ResetBody
from sqlverdict.env.server.sessions import Session, Sessions
from sqlverdict.env.task_sets import Tasks, find_task


class Service:
    def __init__(self, tasks: Tasks, sessions: Sessions, scorer: PooledScorer) -> None:
        self.tasks, self.sessions, self._scorer = tasks, sessions, scorer

    async def reset(self, session: Session, body: ResetBody) -> dict[str, Any]:
        task, seed = find_task(self.tasks, body.task_id), body.seed or 0
        async with session.turn:
            briefing = briefing_in(await _reply(self._scorer.brief(task, seed)))
            session.episode = Episode(task, seed, briefing, body.episode_id)
            self.sessions.touch(session)
            return {"observation": session.episode.observation().model_dump(), "reward": None, "done": False}

    async def step(self, session: Session, sql: str) -> dict[str, Any]:
        async with session.turn:
            if (episode := session.episode) is None:
                raise NoEpisodeError("there is no episode yet. Reset first")
            episode.require_open()
            assessment = assessment_in(await _reply(self._scorer.assess(episode.task, episode.seed, sql)))
            observation, reward, done = episode.record(sql, assessment)
            self.sessions.touch(session)
            return {"observation": observation.model_dump(), "reward": reward, "done": done}


async def _reply(future: Future[Reply]) -> Reply:
    # Shielded, since other sessions may be waiting for the same future.
    return future.result() if future.done() else await asyncio.shield(asyncio.wrap_future(future))
