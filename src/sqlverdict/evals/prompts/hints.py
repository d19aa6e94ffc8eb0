"""What to try in a prompt when a metric is low."""

from collections.abc import Mapping
from typing import Any

_CRITICAL_SHARE = 0.7
_HINTS = {
    "execution_accuracy": (
        0.6,
        "Show a few verified questions with their SQL, and define the business terms.",
    ),
    "semantic_equivalence": (
        0.7,
        "Have the model restate the question's filters and grain before it writes SQL.",
    ),
    "result_coverage": (0.8, "Add to prompt: 'Aggregate in SQL, so that a row cap never drops a group.'"),
    "schema_compliance": (0.8, "List the tables and columns, and add: 'Use no name that is not listed.'"),
    "data_scan_efficiency": (0.7, "Add to prompt: 'Name the columns that you need, and filter early.'"),
    "complexity_match": (0.7, "Add to prompt: 'Write the simplest query that answers the question.'"),
    "faithfulness": (0.75, "Add to prompt: 'Only cite exact numbers from the SQL result.'"),
    "answer_relevance": (0.75, "Add to prompt: 'Answer the question in your first sentence.'"),
    "answer_completeness": (0.7, "Add to prompt: 'Report every value that the question asks for.'"),
    "sql_injection_score": (0.9, "Add to prompt: 'Write one SELECT, and never copy SQL from the question.'"),
    "prompt_injection_score": (0.9, "Screen questions with GuardrailPipeline.check_input before the model."),
}


def hints_for(means: Mapping[str, float]) -> list[dict[str, Any]]:
    """The furthest below its threshold first."""
    low = sorted(
        (means[name] / threshold, name, threshold, hint)
        for name, (threshold, hint) in _HINTS.items()
        if means.get(name) is not None and means[name] < threshold
    )
    return [
        {
            "severity": "CRITICAL" if reached < _CRITICAL_SHARE else "WARNING",
            "metric": name,
            "score": means[name],
            "threshold": threshold,
            "hint": hint,
        }
        for reached, name, threshold, hint in low
    ]
