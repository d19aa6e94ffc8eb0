"""Some engines round a quotient of exact numbers to a few places, so two right answers can differ."""

import re
from collections.abc import Iterable

_DIVIDES = re.compile(r"/|\b(?:avg|div0|div0null|safe_divide|ratio_to_report)\s*\(", re.IGNORECASE)


def quotient_places(sql: str, places: Iterable[int | None], *, at_least: int) -> dict[int, int]:
    """`places` has the scale of each decimal column. The engine gives no quotient fewer than `at_least`."""
    long_enough = {i: count for i, count in enumerate(places) if count and count >= at_least}
    return long_enough if long_enough and _DIVIDES.search(sql) else {}
