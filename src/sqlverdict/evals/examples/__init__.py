"""A made-up shop with example suites, for `sqlverdict demo` and `sqlverdict init`."""

from importlib.resources import files


def example_suite(name: str) -> bytes:
    return files(__name__).joinpath(f"{name}.yaml").read_bytes()
