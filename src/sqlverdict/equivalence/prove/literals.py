"""Literals that are spelled differently and act alike. Nothing is ever computed from two of them."""

from __future__ import annotations

import re

from sqlverdict.equivalence.prove.domains import NUMERIC_AFFINITIES, domain_of
from sqlverdict.equivalence.prove.terms import Call, Const, Term

_INTEGER = re.compile(r"-?[0-9]{1,15}")
_DECIMAL = re.compile(r"(-?)([0-9]{1,15})\.([0-9]{0,15})")
_DECIMAL_TYPE = re.compile(r"(?:DECIMAL|NUMERIC) \( ([0-9]+) , ([0-9]+) \)")
_DIGITS_OF_A_FLOAT = 7
_EXACT_ARITHMETIC = frozenset({"+", "-", "*", "NEGATE", "SUM", "MIN", "MAX"})


def number(text: str, dialect: str) -> Const:
    if _INTEGER.fullmatch(text):
        return Const("integer", str(int(text)))
    if not _DECIMAL.fullmatch(text):
        return Const("number", text)
    # SQLite has no decimals: both 1.5 and 1.50 are one float.
    return Const("decimal", _trimmed(text) if dialect == "sqlite" and len(text) <= 16 else text)


def _trimmed(text: str) -> str:
    return text.rstrip("0") if "." in text else f"{text}."


def as_compared(term: Term, other: Term, dialect: str) -> Term:
    """An operand as a comparison with `other` sees it. SQLite gives a literal the other's affinity."""
    if dialect != "sqlite":
        domain = domain_of(other, dialect)
        is_safe = domain.is_exact or isinstance(other, Const) or _decimal_text(term) is not None
        return without_scale(term, dialect) if domain.is_number and is_safe else term
    if not isinstance(term, Const):
        return term
    affinity = domain_of(other, dialect).type
    if affinity == "TEXT" and term.kind == "integer":
        return Const("text", term.text)
    if affinity in NUMERIC_AFFINITIES:
        converted = number(term.text, dialect)
        if converted.kind == "decimal" and converted.text.endswith("."):
            return number(converted.text[:-1], dialect)
        return term if converted.kind == "number" else converted
    return term


def without_scale(term: Term, dialect: str, is_operand: bool = True) -> Term:
    """Forget trailing zeros, in a term of which only the numeric value is seen.

    They reach text through a cast, and precision through a division, so neither is entered. An operand
    may be converted to a float, which gives one result for both spellings only if they are short.
    """
    if dialect == "sqlite":
        return term
    if isinstance(term, Call) and term.name in _EXACT_ARITHMETIC and dialect in ("duckdb", "postgres"):
        return term._replace(args=tuple(without_scale(each, dialect) for each in term.args))
    text = _decimal_text(term)
    if text is None or (is_operand and sum(map(str.isdigit, text)) > _DIGITS_OF_A_FLOAT):
        return term
    return Const("decimal", _trimmed(text))


def _decimal_text(term: Term) -> str | None:
    """Of a decimal literal, or a number cast to a decimal type that holds it exactly."""
    if isinstance(term, Const):
        return term.text if term.kind == "decimal" else None
    if not (isinstance(term, Call) and term.name == "CAST" and isinstance(term.args[0], Const)):
        return None
    literal, target = term.args[0], _DECIMAL_TYPE.fullmatch(term.detail)
    written = _DECIMAL.fullmatch(_trimmed(literal.text))
    if not target or not written or literal.kind not in ("integer", "decimal"):
        return None
    (sign, whole, fraction), precision, scale = written.groups(), int(target[1]), int(target[2])
    fits = len(fraction) <= scale <= precision - len(whole.lstrip("0")) and scale <= 38
    return f"{sign}{whole}.{fraction.ljust(scale, '0')}" if fits else None
