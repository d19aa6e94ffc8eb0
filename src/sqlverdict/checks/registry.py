"""Every check, in the order that they run. A check's name is its function's."""

from collections.abc import Callable, Iterable

from sqlverdict.checks.ast_parse import ast_parse
from sqlverdict.checks.business_invariant import business_invariant
from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag
from sqlverdict.checks.pii_access import pii_access
from sqlverdict.checks.required_filter import required_filter
from sqlverdict.checks.zero_row_execution import zero_row_execution

Check = Callable[[Context], Iterable[Flag]]

CHECKS: tuple[Check, ...] = (
    ast_parse,
    zero_row_execution,
    business_invariant,
    required_filter,
    pii_access,
)
