"""Read a provider's message, whether it is parsed JSON or an SDK's object."""

from collections.abc import Mapping
from typing import Any


def field_of(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
