"""Each file of cases/ lists pairs of candidate and reference: those proved, and their look-alikes."""

from pathlib import Path

import pytest
from ruamel.yaml import YAML

from sqlverdict.compare.rules import rule_for
from sqlverdict.equivalence.prove import prove
from sqlverdict.sql.query import Query
from tests.equivalence.prove.checking import databases, difference, schema
from tests.equivalence.prove.pairs import DDL

GROUPS = [
    group
    for path in sorted((Path(__file__).parent / "cases").glob("*.yaml"))
    for group in YAML(typ="safe").load(path)
]


def cases(kind):
    return [
        pytest.param(group, *pair, id=f"{group['about']} {number}")
        for group in GROUPS
        for number, pair in enumerate(group[kind], 1)
    ]


def proof_of(group, candidate, reference):
    dialect = group.get("dialect", "sqlite")
    known = schema(dialect) if group.get("schema", True) else None
    rule = rule_for(group.get("rule", "default"))
    return prove(Query(candidate, dialect), Query(reference, dialect), known, rule)


def runs_here(group):
    return group.get("schema", True) and group.get("dialect", "sqlite") in DDL


@pytest.mark.parametrize(("group", "candidate", "reference"), cases("proved"))
def test_proved(group, candidate, reference):
    assert proof_of(group, candidate, reference)
    if runs_here(group):
        assert not difference(
            candidate, reference, group.get("dialect", "sqlite"), group.get("rule", "default")
        )


@pytest.mark.parametrize(("group", "candidate", "reference"), cases("unproved"))
def test_look_alike_is_not_proved(group, candidate, reference):
    assert proof_of(group, candidate, reference) is None
    if runs_here(group):  # a typing mistake would go unproved too
        for sql in (candidate, reference):
            assert databases(group.get("dialect", "sqlite"))[0].execute(sql).description
