"""The baseline agent: ask a model, and show it each step's feedback until the episode ends."""

from dataclasses import dataclass, field

from sqlverdict.env.chat import Chat
from sqlverdict.env.episode import Episode
from sqlverdict.env.pooled import PooledScorer, assessment_in, briefing_in
from sqlverdict.env.prompts import feedback_prompt, sql_in, task_prompt
from sqlverdict.env.task import BrokenTaskError, Task
from sqlverdict.llm.errors import LlmError


@dataclass
class Played:
    task_id: str
    rewards: list[float] = field(default_factory=list)
    error: str | None = None
    """Why the episode was cut short: the provider failed, or the task is broken."""

    @property
    def score(self) -> float | None:
        """The best reward. An episode that was cut short has none."""
        return None if self.error else max(self.rewards)


def play(task: Task, seed: int, chat: Chat, scorer: PooledScorer) -> Played:
    played = Played(task.id)
    try:
        episode = Episode(task, seed, briefing_in(scorer.brief(task, seed).result()))
        messages = [{"role": "user", "content": task_prompt(episode.observation())}]
        while not episode.is_done:
            if isinstance(reply := chat.reply(messages), LlmError):
                played.error = f"the model did not answer: {reply.message}"
                break
            sql = sql_in(reply)
            step = episode.record(sql, assessment_in(scorer.assess(task, seed, sql).result()))
            played.rewards.append(step.reward)
            messages.append({"role": "assistant", "content": reply})
            messages.append({"role": "user", "content": feedback_prompt(step.observation)})
    except BrokenTaskError as error:
        played.error = str(error)
    return played
