"""Enumeration, drawing and proofs, which are extensions to gurobipy's interface."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from .._constants import GRB
from .._core import Optimum, Picture
from .solving import Solving


@dataclass(frozen=True)
class Census:
    """The result of ``Model.listOptima``."""

    #: The solve's status, or the reason that the enumeration stopped early.
    status: int
    #: The number of solutions enumerated, and the sum of their orbit sizes.
    count: int
    total: int
    #: Up to symmetry, the number of the model's symmetries.
    groupOrder: float | None
    #: The contact sheet, if ``draw`` requested one.
    picture: Picture | None = field(repr=False)
    #: The solutions, unless they were passed to ``each``.
    solutions: list[Optimum] = field(repr=False)

    @property
    def complete(self) -> bool:
        """Whether it is proven that there are no other optima."""
        return self.status in (GRB.OPTIMAL, GRB.INFEASIBLE)

    def _repr_svg_(self) -> str | None:
        return None if self.picture is None else self.picture._repr_svg_()


def _to_name_list(variables: str | Iterable[str]) -> list[str]:
    return [variables] if isinstance(variables, str) else list(variables)


class Analysis(Solving):
    def __solve_if_needed(self) -> None:
        self.update()
        if self.Status == GRB.LOADED:
            self.optimize()

    def draw(self, variables: str | Iterable[str] = (), layout: str | None = None) -> Picture:
        """A picture of the solution, on the board that the variables' subscripts describe."""
        return self._orbitope.state.draw((_to_name_list(variables), layout))

    def listOptima(
        self,
        each: Callable[[Optimum], object] | None = None,
        *,
        upToSymmetry: bool = False,
        draw: bool | str | Iterable[str] = False,
        layout: str | None = None,
    ) -> Census:
        """Lists every optimal solution, or one of each class. Solves the model first if needed.

        ``each`` is given the solutions as they are found, and then they are not kept.
        ``draw`` asks for a contact sheet, and may name the variables to show.
        """
        self.__solve_if_needed()
        inner, solutions = self._orbitope, list[Optimum]()
        draw_request = (
            None if draw is False else ([] if draw is True else _to_name_list(draw), layout)
        )
        visit, settings = each or solutions.append, inner.settings.to_solve_settings()
        return Census(
            *inner.state.list_optima(upToSymmetry, visit, draw_request, settings), solutions
        )

    def writeProof(self, filename: str | os.PathLike[str]) -> None:
        """Writes a VeriPB proof, and the model beside it as .opb. Solves the model first if needed."""
        self.__solve_if_needed()
        self._orbitope.state.write_proof(filename, self._orbitope.settings.to_solve_settings())
