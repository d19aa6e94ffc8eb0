"""Critics that ask a hosted or a local model."""

import os
from typing import Any

from sqlverdict.errors import InputError
from sqlverdict.llm.fields import field_of
from sqlverdict.verification.critic import Critic, CriticRequest
from sqlverdict.verification.critic_http import Endpoint
from sqlverdict.verification.critic_prompt import INSTRUCTIONS, fenced
from sqlverdict.verification.critic_reply import CriticError, CriticVerdict, read_reply, token_count

_OPENAI, _ANTHROPIC = "api.openai.com", "api.anthropic.com"
_ANTHROPIC_TOKENS = (
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "output_tokens",
)


def openai_compatible_critic(
    model: str,
    base_url: str | None = None,
    api_key: str | None = None,
    max_tokens: int = 1024,
    client: Any = None,
    *,
    timeout_seconds: float = 30.0,
) -> Critic:
    """A critic on any Chat Completions endpoint: OpenAI, Groq, OpenRouter, vLLM, Ollama and the like.

    The defaults come from OPENAI_BASE_URL and OPENAI_API_KEY. Given `client`, the SDK asks instead.
    """
    _check(model, max_tokens)
    base_url = base_url or os.environ.get("OPENAI_BASE_URL") or f"https://{_OPENAI}/v1"
    endpoint = Endpoint(base_url, "/chat/completions", timeout_seconds)
    # OpenAI's reasoning models refuse the older name, and many other servers know only that one.
    is_openai = client is None and endpoint.host.endswith((_OPENAI, ".openai.azure.com"))
    limit = {"max_completion_tokens" if is_openai else "max_tokens": max_tokens}

    def critic(request: CriticRequest) -> CriticVerdict:
        messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": fenced(request)}]
        body = {"model": model, "messages": messages, **limit}
        if client is not None:
            reply = client.chat.completions.create(**body)
        else:
            key = _key(api_key, "OPENAI_API_KEY", is_needed=endpoint.host == _OPENAI)
            reply = endpoint.post(body, {"Authorization": f"Bearer {key}"} if key else {}, key)
        tokens = _tokens(reply, "total_tokens") or _tokens(reply, "prompt_tokens", "completion_tokens")
        choices = field_of(reply, "choices")
        choice = choices[0] if isinstance(choices, list) and choices else None
        is_cut = field_of(choice, "finish_reason") == "length"
        return _verdict(field_of(field_of(choice, "message"), "content"), tokens, is_cut=is_cut)

    return critic


def anthropic_critic(
    model: str = "claude-haiku-4-5",
    max_tokens: int = 1024,
    client: Any = None,
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    timeout_seconds: float = 30.0,
) -> Critic:
    """A critic on Anthropic's Messages API.

    The defaults come from ANTHROPIC_BASE_URL and ANTHROPIC_API_KEY. Given `client`, the SDK asks instead.
    """
    _check(model, max_tokens)
    base_url = base_url or os.environ.get("ANTHROPIC_BASE_URL") or f"https://{_ANTHROPIC}"
    endpoint = Endpoint(str(base_url).rstrip("/").removesuffix("/v1"), "/v1/messages", timeout_seconds)

    def critic(request: CriticRequest) -> CriticVerdict:
        messages = [{"role": "user", "content": fenced(request)}]
        body = {"model": model, "max_tokens": max_tokens, "system": INSTRUCTIONS, "messages": messages}
        if client is not None:
            reply = client.messages.create(**body)
        else:
            key = _key(api_key, "ANTHROPIC_API_KEY", is_needed=endpoint.host == _ANTHROPIC)
            headers = {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}
            reply = endpoint.post(body, headers, key)
        is_cut = field_of(reply, "stop_reason") == "max_tokens"
        return _verdict(field_of(reply, "content"), _tokens(reply, *_ANTHROPIC_TOKENS), is_cut=is_cut)

    return critic


def _check(model: object, max_tokens: object) -> None:
    if not isinstance(model, str) or not model.strip():
        raise InputError(f"model must be the name of a model, not {model!r}")
    if type(max_tokens) is not int or max_tokens < 1:
        raise InputError("max_tokens must be a whole number above zero")


def _key(given: str | None, variable: str, *, is_needed: bool) -> str | None:
    key = (os.environ.get(variable, "") if given is None else given).strip()
    if not key and is_needed:
        raise CriticError(f"there is no API key. Give api_key, or set {variable}")
    if not (key.isascii() and key.isprintable()):  # The HTTP library would quote it in its error.
        raise CriticError("the API key holds a line break or a character outside ASCII")
    return key or None


def _verdict(content: object, tokens: int, *, is_cut: bool) -> CriticVerdict:
    if is_cut:
        raise CriticError("its reply was cut short. Raise max_tokens", tokens)
    if isinstance(content, list):
        content = "".join(text for block in content if isinstance(text := field_of(block, "text"), str))
    if not isinstance(content, str):
        raise CriticError("the provider's reply holds no text", tokens)
    return read_reply(content, tokens)


def _tokens(reply: object, *names: str) -> int:
    return sum(token_count(field_of(field_of(reply, "usage"), name)) for name in names)
