"""The memory cap of a worker. Only Linux enforces one; elsewhere the engines' own limits remain."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_allowance: int | None = None


def cap_memory(megabytes: int) -> None:
    """Let this process allocate so much more than it holds now."""
    global _allowance
    _allowance = int(megabytes * 2**20)
    _limit_growth(_allowance)
    with suppress(OSError):
        # If the whole machine runs short, the kernel should take a worker and spare the parent.
        Path("/proc/self/oom_score_adj").write_text("1000")


@contextmanager
def outside_the_cap() -> Iterator[None]:
    """Do not charge jobs for what this block allocates. Does nothing outside a worker.

    Opening an engine needs it: DuckDB reserves thread stacks in proportion to the machine's cores.
    """
    if _allowance is None:
        yield
        return
    _limit_growth(None)
    try:
        yield
    finally:
        _limit_growth(_allowance)


def _limit_growth(allowance: int | None) -> None:
    if sys.platform == "linux":
        import resource

        # Not RLIMIT_AS: it also counts address space that is only reserved, 600 MB for an idle DuckDB.
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        ceiling = sys.maxsize if hard == resource.RLIM_INFINITY else hard
        soft = hard if allowance is None else min(_data_pages() * resource.getpagesize() + allowance, ceiling)
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def _data_pages() -> int:
    try:
        return int(Path("/proc/self/statm").read_text().split()[5])
    except OSError:
        return 0
