"""The columns of each relation. A manifest lists only those that somebody documented."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from sqlverdict.schema.dbt.artifacts import Manifest, Node
from sqlverdict.schema.dbt.facts import unquoted
from sqlverdict.schema.dbt.seeds import seed_columns
from sqlverdict.schema.dbt.usage import Usage
from sqlverdict.schema.derived import columns_of_query
from sqlverdict.schema.draft import Draft
from sqlverdict.schema.kinds import kind_of
from sqlverdict.schema.model import Column, Kind

OTHERS = Column(name="", type="", kind=Kind.OTHER)
"""Ends a list that may not be complete. No name is called wrong in a table that has a nameless column."""
_RESHAPES_COLUMNS = re.compile(r"\b(by\s+name|(un)?pivot|corresponding)\b|\bcolumns\s*\(", re.IGNORECASE)


class Columns:
    def __init__(
        self,
        manifest: Manifest,
        catalog: Mapping[str, list[Column]],
        usages: Sequence[Usage],
        root: Path,
        dialect: str,
    ) -> None:
        self._manifest, self._catalog, self._usages = manifest, catalog, usages
        self._root, self._dialect = root, dialect
        self.of: dict[str, list[Column]] = {}
        self.selected: dict[str, list[Column]] = {}
        """What each model's query returns, where that can be told. It may end with OTHERS."""

    def find(self, ids: Collection[str], *, trusts_catalog: bool) -> None:
        """A catalog shows what was built, which the code may have moved on from."""
        for id, node in self._manifest.data.items():
            if id in ids:
                built = self._catalog.get(id, [])
                self.of[id] = built if built and trusts_catalog else self._columns(node, built)

    def _columns(self, node: Node, built: list[Column]) -> list[Column]:
        documented = [
            Column(name=unquoted(each.name), type=each.data_type, kind=kind_of(each.data_type, self._dialect))
            for each in node.columns.values()
            if each.data_type
        ]
        if selected := self._from_query(node):
            self.selected[node.unique_id] = selected
        elif node.resource_type == "seed":
            selected = seed_columns(node, self._root, self._dialect)
        if not selected or OTHERS in selected:
            if built or (node.has_contract and documented):
                return built or documented
            names = [name for usage in self._usages for name in usage.names(node.unique_id)]
            shown = [*selected, *(Column(name=name, type="", kind=Kind.OTHER) for name in names)]
            distinct: dict[str, Column] = {}
            for column in shown:
                distinct.setdefault(column.name.lower(), column)
            selected = [*(column for column in distinct.values() if column.name), OTHERS]
        typed = {column.name.lower(): column for column in (*documented, *built)}
        return [typed.get(column.name.lower(), column) for column in selected]

    def _from_query(self, node: Node) -> list[Column]:
        if not node.sql or _RESHAPES_COLUMNS.search(node.sql):
            return []
        inputs = {each.place: each.unique_id for each in self._manifest.inputs(node) if each.is_relation}

        def find(namespace: str | None, name: str) -> Draft | None:
            id = inputs.get(((namespace or "").lower(), name.lower()))
            if id is None:  # --defer compiles a ref to another schema
                id = next(
                    (id for place, id in inputs.items() if namespace and place[1] == name.lower()), None
                )
            return Draft(name, columns=self.of[id]) if id in self.of else None

        columns = columns_of_query(node.sql, self._dialect, find)
        # Engines differ in what they call an expression that has no alias.
        return [] if any(re.search(r"[(?*]", column.name) for column in columns) else columns
