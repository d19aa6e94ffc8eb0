"""An outer join whose unmatched rows a later condition removes."""

import re
from collections.abc import Iterator

from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag, Severity
from sqlverdict.checks.support.columns import source_name
from sqlverdict.checks.support.outer_joins import condition_that_undoes, has_unmatched_rows
from sqlverdict.checks.support.question import asked

NAME = "outer_join_undone"

_ASKS_FOR_THE_UNMATCHED = re.compile(
    r"\b(?:includ\w+|even)\b[^.?]{0,40}\b(?:no|none|zero|without|never|haven't|have not)\b|\bif any\b"
)


def outer_join_undone(context: Context) -> Iterator[Flag]:
    for scope in context.selects:
        for source in scope.sources:
            condition = condition_that_undoes(context, scope, source) if source.is_optional else None
            if condition is None:
                continue
            name = source_name(source)
            is_seen = has_unmatched_rows(context, scope, source, ignoring_where=True)
            yield Flag(
                NAME,
                Severity.ERROR if _ASKS_FOR_THE_UNMATCHED.search(asked(context)) else Severity.WARN,
                f"This drops the rows with no match in {name}, so the outer join acts as an inner one. "
                "To keep them, move it into the join's ON.",
                {"table": name},
                location=context.locate(condition),
                evidence=f"some rows have no match in {name}" if is_seen else None,
            )
