"""Take a join that the data obeys for a foreign key that was left undeclared."""

from __future__ import annotations

from sqlverdict.equivalence.search.layout import Domains
from sqlverdict.equivalence.search.pattern import Pattern
from sqlverdict.equivalence.search.terms import Call, Cell
from sqlverdict.facts.profile import Profile
from sqlverdict.schema import ForeignKey, Table


def observe_links(pattern: Pattern, domains: Domains, profile: Profile) -> None:
    for atom in pattern.atoms:
        is_equality = isinstance(atom, Call) and atom.name == "="
        cells = [arg for arg in atom.args if isinstance(arg, Cell)] if isinstance(atom, Call) else []
        if is_equality and len(cells) == 2:
            one, other = [(table := pattern.slots[slot], table.columns[n].name) for slot, n in cells]
            if not _observe_link(domains, profile, *one, *other):
                _observe_link(domains, profile, *other, *one)


def _observe_link(
    domains: Domains, profile: Profile, child: Table, column: str, parent: Table, parent_column: str
) -> bool:
    """Returns whether the column is known to point somewhere, by declaration or by the data."""
    if (child, column) == (parent, parent_column):
        return True
    known = [key for key, _ in domains.foreign_keys(child) if column in key.columns]
    if any(domains.schema.parent(key) is parent and parent_column in key.parent_columns for key in known):
        return True
    if known or any(
        key.columns == (parent_column,) and domains.schema.parent(key) is child for key in parent.foreign_keys
    ):
        return False
    if not profile.is_contained(child, column, parent, parent_column):
        return False
    key = ForeignKey(
        columns=(column,),
        parent=parent.name,
        parent_columns=(parent_column,),
        parent_namespace=parent.namespace,
    )
    domains.observed_keys.setdefault(child, []).append(key)
    return True
