"""A scripted model, for users' own tests."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from sqlverdict.llm.base import Completion, Parsed, TextCompletion, parse_completion
from sqlverdict.llm.errors import LlmError

if TYPE_CHECKING:
    from pydantic import BaseModel

Reply: TypeAlias = "str | BaseModel | TextCompletion | LlmError"


class StubLlm:
    """Gives a fixed reply, or one computed from the prompt, and records `prompts`."""

    def __init__(self, reply: Reply | Callable[[str], Reply]) -> None:
        self._reply = reply
        self.prompts: list[str] = []

    def complete(self, prompt: str, *, response_format: type[Parsed]) -> Completion[Parsed] | LlmError:
        return parse_completion(self.complete_text(prompt), response_format)

    def complete_text(self, prompt: str) -> TextCompletion | LlmError:
        self.prompts.append(prompt)
        reply = self._reply(prompt) if callable(self._reply) else self._reply
        if isinstance(reply, TextCompletion | LlmError):
            return reply
        return TextCompletion(text=reply if isinstance(reply, str) else reply.model_dump_json())
