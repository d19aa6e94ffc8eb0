"""Drivers that come with an extra."""

from importlib import import_module

from sqlverdict.errors import MissingExtraError


def require(driver: str, *, extra: str, purpose: str) -> None:
    try:
        import_module(driver)
    except ImportError as error:
        raise MissingExtraError.of(extra, purpose) from error
