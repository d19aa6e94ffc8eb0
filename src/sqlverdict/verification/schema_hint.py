"""A schema in a few lines, for a model's prompt."""

from collections.abc import Sequence

from sqlverdict.schema import Schema, Table

_MAX_CHARACTERS = 8_000


def schema_hint(schema: Schema | None, needed: Sequence[Table] = ()) -> str:
    """The needed tables, and then as many others as fit."""
    lines: list[str] = []
    length = 0
    for table in dict.fromkeys([*needed, *(schema.tables if schema else ())]):
        line = f"{table.name}({', '.join(f'{each.name} {each.type}'.strip() for each in table.columns)})"
        length += len(line) + 1
        if length > _MAX_CHARACTERS and table not in needed:
            break
        lines.append(line)
    return "\n".join(lines)
