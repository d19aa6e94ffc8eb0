"""An observation as text for a language model, and the SQL in its reply."""

import json

from sqlverdict.env.models import Observation
from sqlverdict.sql.extract import extract_sql


def task_prompt(observation: Observation) -> str:
    parts = ["Write one SQLite query that is correct on any data, and does little work."]
    for table in observation.schema:
        samples = [f"-- {json.dumps(row)}" for row in observation.sample_data[table["name"]]]
        parts.append("\n".join([table["ddl"], f"-- {table['row_count']} rows, such as:", *samples]))
    columns = ", ".join(observation.required_columns)
    notes = [*observation.constraints, *observation.hints]
    parts += [
        observation.description,
        observation.objective,
        f"slow_sql:\n{observation.slow_sql.strip()}" if observation.slow_sql else "",
        f"Return exactly these columns: {columns}." if columns else "",
        "\n".join(f"- {note}" for note in notes),
        "Reply with the query in a ```sql block.",
    ]
    return "\n\n".join(filter(None, parts))


def feedback_prompt(observation: Observation) -> str:
    lines = [f"Reward: {observation.last_reward} of 1. {observation.feedback}"]
    if (result := observation.last_result) and (plan := observation.last_plan):
        lines.append(f"It returned {result.row_count} rows of {', '.join(result.columns)}. The first:")
        lines += [json.dumps(row) for row in result.rows[:5]]
        lines.append(f"Its plan, which took {plan.estimated_cost} thousand steps:\n{plan.text}")
    return "\n".join([*lines, "Reply with a better query in a ```sql block."])


def sql_in(reply: str) -> str:
    """Empty if the reply holds none."""
    return extract_sql(reply, dialect="sqlite").sql or ""
