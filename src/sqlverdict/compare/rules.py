"""What counts as the same answer."""

import math
from dataclasses import dataclass
from typing import Literal

from sqlverdict.errors import InputError

DEFAULT_REL_TOL = 1e-9
DEFAULT_ABS_TOL = 1e-12


@dataclass(frozen=True, kw_only=True, slots=True)
class CompareOptions:
    """The default rule, adjusted. Pass it as `compare=`."""

    strict_column_order: bool = False
    """Match columns by position, rather than by any one mapping that holds for all rows."""
    allow_extra_columns: bool = False
    """Ignore the candidate's columns that the reference does not need."""
    rel_tol: float = DEFAULT_REL_TOL
    abs_tol: float = DEFAULT_ABS_TOL

    def __post_init__(self) -> None:
        for name in ("rel_tol", "abs_tol"):
            value = getattr(self, name)
            if not isinstance(value, int | float) or not 0 <= value < math.inf:
                raise InputError(f"{name} must be a finite number, zero or above, not {value!r}")


Compare = Literal["default", "positional", "spider", "bird"] | str | CompareOptions
