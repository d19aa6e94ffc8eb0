"""Turn an aim into variables: cells that must be equal, with the values that meet their conditions."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from sqlverdict.equivalence.search.domain import Domain
from sqlverdict.equivalence.search.layout import Layout, TableLayout
from sqlverdict.equivalence.search.pattern import Aim, Pattern
from sqlverdict.equivalence.search.solve import aimed_values
from sqlverdict.equivalence.search.terms import Call, Cell, Term, cells_of, truth
from sqlverdict.schema import Kind

Want = tuple[Term, Cell, bool]


@dataclass(eq=False, slots=True)
class Variable:
    cells: list[Cell]
    domains: list[Domain]
    """One for each cell. The first leads: values are drawn from it."""
    wants: list[Want]
    usual: list[Any] = field(default_factory=list)
    unusual: list[Any] = field(default_factory=list)
    """Values that meet the wants, split by whether an observed fact objects."""
    admits_null: bool = False

    def meets(self, value: Any) -> bool:
        """A want that cannot be evaluated does not stand in the way."""
        if value is not None and any(domain.fit(value) is None for domain in self.domains):
            return False
        for atom, cell, wanted in self.wants:
            if truth(atom, {cell: self.domains[self.cells.index(cell)].fit(value)}) is (not wanted):
                return False
        return True

    def objection(self, value: Any) -> str | None:
        return next(filter(None, (domain.objection(domain.fit(value)) for domain in self.domains)), None)


@dataclass(eq=False, slots=True)
class Plan:
    slots: list[tuple[int, TableLayout]]
    cells: dict[int, list[Cell]]
    variables: list[Variable]
    variable_of: dict[Cell, Variable]
    relations: list[tuple[Term, bool, list[Cell]]]
    """The wants that involve several cells."""


class Planner:
    """Plans are remembered, since a search makes the same few again and again."""

    def __init__(self, pattern: Pattern, layout: Layout) -> None:
        self.pattern, self._layout = pattern, layout
        self._cells = [cells_of(atom) for atom in pattern.atoms]
        self._plans: dict[tuple[Any, ...], Plan] = {}
        self._variables: dict[tuple[Any, ...], Variable] = {}

    def plan(self, aim: Aim) -> Plan:
        key = (*aim.slots, None, *aim.wants.items())
        if key not in self._plans:
            self._plans[key] = self._make(aim)
        return self._plans[key]

    def _make(self, aim: Aim) -> Plan:
        slots = [(slot, self._layout[self.pattern.slots[slot]]) for slot in aim.slots]
        domains = {Cell(slot, p): domain for slot, table in slots for p, domain in table.domains.items()}
        classes = {cell: [cell] for cell in domains}
        own: dict[Cell, list[tuple[int, bool]]] = {}
        relations = []
        for number, wanted in aim.wants.items():
            atom, cells = self.pattern.atoms[number], self._cells[number]
            if not all(cell in domains for cell in cells):
                continue
            if len(cells) == 1:
                own.setdefault(cells[0], []).append((number, wanted))
            elif _joins(atom, wanted):
                first, second = classes[cells[0]], classes[cells[1]]
                if first is not second:
                    first += second
                    classes.update(dict.fromkeys(second, first))
            else:
                relations.append((atom, wanted, cells))
        variable_of: dict[Cell, Variable] = {}
        variables = []
        for cell, cells in classes.items():
            if cell not in variable_of:
                wants = tuple((each, *want) for each in cells for want in own.get(each, ()))
                key = (*cells, *wants)
                if key not in self._variables:
                    self._variables[key] = self._variable(cells, domains, wants)
                variables.append(self._variables[key])
                variable_of.update(dict.fromkeys(cells, variables[-1]))
        cells_of_slots = {slot: [cell for cell in domains if cell.slot == slot] for slot, _ in slots}
        return Plan(slots, cells_of_slots, variables, variable_of, relations)

    def _variable(
        self, cells: list[Cell], domains: dict[Cell, Domain], wants: tuple[tuple[Cell, int, bool], ...]
    ) -> Variable:
        # Text can spell whatever another type holds, but not the other way round.
        cells = sorted(
            cells, key=lambda cell: (domains[cell].type.look is Kind.TEXT, domains[cell].parent is not None)
        )
        variable = Variable(
            cells,
            [domains[cell] for cell in cells],
            [(self.pattern.atoms[n], cell, want) for cell, n, want in wants],
        )
        lead = variable.domains[0]
        if len(cells) == 1 and not wants:
            variable.usual, variable.unusual, variable.admits_null = (
                lead.usual,
                lead.unusual,
                lead.allows_null,
            )
            return variable
        pooled = [value for domain in variable.domains for value in (*domain.usual, *domain.unusual)]
        self._keep(variable, pooled)
        if len(variable.wants) > 1 and len(variable.usual) < 2:
            self._keep(variable, _combined(variable))
        variable.admits_null = len(cells) == 1 and lead.allows_null and variable.meets(None)
        return variable

    def _keep(self, variable: Variable, values: list[Any]) -> None:
        for value in dict.fromkeys(map(variable.domains[0].fit, values)):
            if value is not None and variable.meets(value):
                (variable.unusual if variable.objection(value) else variable.usual).append(value)


def _joins(atom: Term, wanted: bool) -> bool:
    is_between_cells = type(atom) is Call and all(type(arg) is Cell for arg in atom.args)
    return is_between_cells and isinstance(atom, Call) and atom.name == ("=" if wanted else "<>")


def _combined(variable: Variable) -> list[Any]:
    """Meet several conditions by applying each to the result of the last: a year, then a month."""
    lead, found = variable.domains[0], []
    for wants in (variable.wants, variable.wants[::-1]):
        values = [lead.fresh(0)]
        for atom, cell, wanted in wants:
            steps = (step for value in values for step in (value, *aimed_values(atom, cell, {cell: value})))
            fitted = (value for value in dict.fromkeys(map(lead.fit, steps)) if value is not None)
            met = [value for value in fitted if truth(atom, {cell: value}) is not (not wanted)]
            values = sorted(met, key=lambda value: lead.objection(value) is not None)[:4]
        found += values
    if len(numbers := sorted(v for v in (*lead.usual, *lead.unusual) if type(v) in (int, float))) > 1:
        found += [(low + high) / 2 for low, high in pairwise(numbers)]
    return found
