"""JSON is compared by what it holds, so an engine that sends it as text has it parsed."""

import json
from typing import Any


def from_json(text: Any) -> Any:
    try:
        return json.loads(text)
    except (ValueError, TypeError, RecursionError):  # Snowflake's arrays may hold `undefined`
        return text
