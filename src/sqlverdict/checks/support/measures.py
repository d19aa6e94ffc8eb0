"""What a number means, where only its name can tell."""

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.support.columns import columns_in, name_words, origin

RANKS = frozenset({"rank", "ranking", "position", "place", "tier", "priority", "level", "grade"})
_PER_UNIT = frozenset({"price", "rate", "unit", "unitprice", "credits", "calories", "duration", "weight"})


def is_rank(value: exp.Expr) -> bool:
    """The smallest number is the top of these."""
    return any(RANKS.intersection(name_words(name.name)) for name in value.find_all(exp.Column))


def is_unit_rate(context: Context, value: exp.Expr) -> bool:
    """A product's price is rightly added once for each sale of it. A sale's total is not."""
    origins = filter(None, (origin(context, column) for column in columns_in(context, value) or ()))
    words = {word for each in origins for word in name_words(each.column.name)}
    return bool(words & _PER_UNIT) and "total" not in words
