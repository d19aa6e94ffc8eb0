"""Every check, in the order that they run. A check's name is its function's."""

from collections.abc import Callable, Iterable

from sqlverdict.checks.aggregate_range import aggregate_range
from sqlverdict.checks.and_or_precedence import and_or_precedence
from sqlverdict.checks.ast_parse import ast_parse
from sqlverdict.checks.average_of_averages import average_of_averages
from sqlverdict.checks.business_invariant import business_invariant
from sqlverdict.checks.cartesian_join import cartesian_join
from sqlverdict.checks.context import Context
from sqlverdict.checks.contradiction import contradiction
from sqlverdict.checks.counted_condition import counted_condition
from sqlverdict.checks.date_coverage import date_coverage
from sqlverdict.checks.explain_plan import explain_plan
from sqlverdict.checks.filter_required import filter_required
from sqlverdict.checks.flag import Flag
from sqlverdict.checks.group_grain import group_grain
from sqlverdict.checks.integer_division import integer_division
from sqlverdict.checks.invalid_date import invalid_date
from sqlverdict.checks.join_fan_out import join_fan_out
from sqlverdict.checks.join_keys import join_keys
from sqlverdict.checks.loose_pattern import loose_pattern
from sqlverdict.checks.lost_last_day import lost_last_day
from sqlverdict.checks.multi_row_subquery import multi_row_subquery
from sqlverdict.checks.negated_child_filter import negated_child_filter
from sqlverdict.checks.null_semantics import null_semantics
from sqlverdict.checks.nulls_ranked_first import nulls_ranked_first
from sqlverdict.checks.numbers_as_text import numbers_as_text
from sqlverdict.checks.outer_join_count import outer_join_count
from sqlverdict.checks.outer_join_undone import outer_join_undone
from sqlverdict.checks.outward_binding import outward_binding
from sqlverdict.checks.pii_access import pii_access
from sqlverdict.checks.question_bounds import question_bounds
from sqlverdict.checks.question_shape import question_shape
from sqlverdict.checks.question_values import question_values
from sqlverdict.checks.repeated_rows import repeated_rows
from sqlverdict.checks.required_filter import required_filter
from sqlverdict.checks.schema_existence import schema_existence
from sqlverdict.checks.timestamp_equality import timestamp_equality
from sqlverdict.checks.ungrouped_column import ungrouped_column
from sqlverdict.checks.unmatched_literal import unmatched_literal
from sqlverdict.checks.zero_row_execution import zero_row_execution

Check = Callable[[Context], Iterable[Flag]]

CHECKS: tuple[Check, ...] = (
    ast_parse,
    schema_existence,
    cartesian_join,
    null_semantics,
    timestamp_equality,
    lost_last_day,
    invalid_date,
    date_coverage,
    filter_required,
    join_keys,
    join_fan_out,
    repeated_rows,
    unmatched_literal,
    loose_pattern,
    negated_child_filter,
    outward_binding,
    multi_row_subquery,
    contradiction,
    integer_division,
    outer_join_undone,
    outer_join_count,
    counted_condition,
    and_or_precedence,
    ungrouped_column,
    group_grain,
    numbers_as_text,
    nulls_ranked_first,
    average_of_averages,
    aggregate_range,
    question_values,
    question_bounds,
    question_shape,
    explain_plan,
    zero_row_execution,
    business_invariant,
    required_filter,
    pii_access,
)
