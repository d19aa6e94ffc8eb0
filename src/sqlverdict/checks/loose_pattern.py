"""LIKE '%paid%', where 'paid' is a value of its own and 'unpaid' is another."""

import re
from collections.abc import Iterator

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag, Severity
from sqlverdict.checks.support.columns import bare, origin, text_value
from sqlverdict.checks.support.data import sample
from sqlverdict.checks.support.question import asked
from sqlverdict.compare.display import show_cell

NAME = "loose_pattern"

_ASKS_FOR_A_PART = re.compile(
    r"\b(?:contain|includ|mention|start|begin|end|match|substring|word|letter|like|prefix|suffix|related"
    r"|any (?:kind|type|form|sort))"
)


def loose_pattern(context: Context) -> Iterator[Flag]:
    for like in context.nodes(exp.Like, exp.ILike):
        subject, pattern = bare(like.this), text_value(context, like.expression) or ""
        word = pattern.strip("%")
        if not (word and pattern == f"%{word}%") or _ASKS_FOR_A_PART.search(asked(context)):
            continue
        is_folded = isinstance(subject, exp.Lower | exp.Upper)
        column = origin(context, subject.this if is_folded else subject)
        values = sample(context, column)
        if values is None or len(values.texts) == values.count:  # free text, and no category
            continue
        ignores_case = is_folded or isinstance(like, exp.ILike) or context.dialect in ("sqlite", "mysql")
        fold = str.lower if ignores_case else str
        matched = [text for text in values.texts if fold(word) in fold(text)]
        others = [text for text in matched if fold(text.strip()) != fold(word)]
        if not others or len(others) == len(matched):
            continue
        # 'Federal Republic' may be meant by 'Republic'. 'unpaid' is not meant by 'paid'.
        inside = [
            text
            for text in others
            if re.search(rf"\w{re.escape(word)}|\bno[nt]?\W{re.escape(word)}", text, re.I)
        ]
        yield Flag(
            NAME,
            Severity.ERROR if inside else Severity.WARN,
            f"{show_cell(word)} is a value of {column}, but this pattern also matches others.",
            {"column": str(column), "value": word},
            location=context.locate(like),
            evidence=f"it matches {', '.join(map(show_cell, (inside or others)[:3]))}",
        )
