"""What requests hold, and a plain reason for one that does not."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import BaseModel, Field, StrictInt, model_validator

MAX_BODY_BYTES = 256 * 1024


class ResetBody(BaseModel):
    task_id: str | None = None
    seed: StrictInt | None = Field(default=None, ge=-(2**63), le=2**64)
    episode_id: str | None = Field(default=None, max_length=255)

    @model_validator(mode="before")
    @classmethod
    def _names_its_task_rightly(cls, given: Any) -> Any:
        """OpenEnv lets a reset carry any keys, but ignoring one like "task" would start another task."""
        if isinstance(given, Mapping) and given.get("task_id") is None:
            for key in given:
                if re.fullmatch(r"task[-_ ]?(id|name)?", key, re.IGNORECASE) and key != "task_id":
                    raise ValueError(f"name the task with task_id, not {key}")
        return given


class ActionBody(BaseModel):
    sql: str
    explanation: str | None = None


class StepBody(ResetBody):
    """Either `session_id` with `sql`; or OpenEnv's `action`, which needs no session."""

    session_id: str | None = None
    sql: str | None = None
    explanation: str | None = None
    action: ActionBody | None = None

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if (self.sql is None) == (self.action is None):
            raise ValueError("give either sql or action")
        if self.action is None and self.session_id is None:
            raise ValueError("give the session_id that /reset returned")
        return self


def reason_of(errors: Sequence[Mapping[str, Any]]) -> str:
    """Without the input itself, which may be large or not even valid text."""
    first = errors[0]
    if first["type"] == "json_invalid":
        return "the body is not valid JSON"
    if first["type"] == "model_attributes_type":
        return "send a JSON object, with Content-Type: application/json"
    place = ".".join(str(part) for part in first["loc"] if part != "body")
    return f"{place or 'the body'}: {first['msg'].removeprefix('Value error, ')}"
