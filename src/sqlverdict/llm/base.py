"""What a language model must offer, and what it returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar, runtime_checkable

from sqlverdict.llm.errors import ErrorKind, LlmError

if TYPE_CHECKING:
    from pydantic import BaseModel

Parsed = TypeVar("Parsed", bound="BaseModel")


@dataclass(frozen=True, kw_only=True, slots=True)
class Usage:
    """What one call used. What is not known is None."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost_usd: float | None = None
    latency_seconds: float | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class TextCompletion:
    text: str
    usage: Usage = Usage()


@dataclass(frozen=True, kw_only=True)
class Completion(Generic[Parsed]):
    parsed: Parsed
    usage: Usage = Usage()


@runtime_checkable
class Llm(Protocol):
    """Threads may share one. A provider's failure is returned, not raised."""

    def complete(self, prompt: str, *, response_format: type[Parsed]) -> Completion[Parsed] | LlmError: ...

    def complete_text(self, prompt: str) -> TextCompletion | LlmError: ...


def parse_completion(
    reply: TextCompletion | LlmError, response_format: type[Parsed]
) -> Completion[Parsed] | LlmError:
    if isinstance(reply, LlmError):
        return reply
    # Models that cannot be held to a format put a fence or a sentence around the object.
    text = reply.text[reply.text.find("{") : reply.text.rfind("}") + 1]
    try:
        return Completion(parsed=response_format.model_validate_json(text), usage=reply.usage)
    except ValueError as error:
        message = f"the reply is not a valid {response_format.__name__}: {reply.text[:200]!r}"
        return LlmError(kind=ErrorKind.MALFORMED_OUTPUT, message=message, cause=error)
