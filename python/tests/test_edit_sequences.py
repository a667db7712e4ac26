"""Random edits of a small integer model, each repeated on a reference model that brute force solves.

`ORBITOPE_TEST_SCALE=100` runs a hundred times as many.
"""

import itertools
import operator
import os
import random

import orbitope as gp
from orbitope import GRB

COMPARISONS = {"<": operator.le, ">": operator.ge, "=": operator.eq}
MAX_VARIABLE_COUNT = 5


class ReferenceModel:
    """A model and its expected contents. Every edit takes a random number generator."""

    def __init__(self):
        self.model = gp.Model(env=gp.Env(params={"OutputFlag": 0, "TimeLimit": 60}))
        self.cols, self.rows, self.sign, self.constant = [], [], 1, 0

    def add_variable(self, rng):
        if len(self.cols) < MAX_VARIABLE_COUNT:
            lower, cost = rng.randint(-2, 0), rng.randint(-5, 5)
            upper = lower + rng.randint(1, 3)
            entries = [rng.randint(-2, 2) for _ in self.rows]
            column = gp.Column(entries, [row["handle"] for row in self.rows])
            handle = self.model.addVar(lower, upper, cost, GRB.INTEGER, column=column)
            self.cols.append({"handle": handle, "LB": lower, "UB": upper, "Obj": cost})
            for row, entry in zip(self.rows, entries, strict=True):
                row["entries"].append(entry)

    def add_row(self, rng):
        entries, total = self.make_random_sum(rng)
        sense, rhs = rng.choice("<<>>="), rng.randint(-3, 3)
        handle = self.model.addLConstr(total, sense, rhs)
        self.rows.append({"handle": handle, "entries": entries, "Sense": sense, "RHS": rhs})

    def remove_variable(self, rng):
        if self.cols:
            position = rng.randrange(len(self.cols))
            self.model.remove(self.cols.pop(position)["handle"])
            for row in self.rows:
                del row["entries"][position]

    def remove_row(self, rng):
        if self.rows:
            self.model.remove(self.rows.pop(rng.randrange(len(self.rows)))["handle"])

    def set_attribute(self, rng):
        items, name, value = rng.choice(
            [
                (self.cols, "LB", rng.randint(-2, 1)),
                (self.cols, "UB", rng.randint(0, 2)),
                (self.cols, "Obj", rng.randint(-5, 5)),
                (self.cols, "Start", rng.randint(-1, 1)),
                (self.cols, "VarName", rng.choice("ab")),
                (self.rows, "RHS", rng.randint(-4, 4)),
                (self.rows, "Sense", rng.choice("<>")),
            ]
        )
        if items:
            item = rng.choice(items)
            item[name] = value
            setattr(item["handle"], name, value)

    def change_coefficient(self, rng):
        if self.rows and self.cols:
            row, position = rng.choice(self.rows), rng.randrange(len(self.cols))
            row["entries"][position] = entry = rng.randint(-3, 3)
            self.model.chgCoeff(row["handle"], self.cols[position]["handle"], entry)

    def set_objective(self, rng):
        costs, total = self.make_random_sum(rng)
        self.sign, self.constant = rng.choice([GRB.MINIMIZE, GRB.MAXIMIZE]), rng.randint(-2, 2)
        self.model.setObjective(total + self.constant, self.sign)
        for col, cost in zip(self.cols, costs, strict=True):
            col["Obj"] = cost

    def set_parameter(self, rng):
        self.model.setParam(rng.choice(["Presolve", "Cuts", "Symmetry"]), rng.choice([-1, 0]))

    def update_or_reset(self, rng):
        rng.choice([self.model.update, self.model.reset])()

    def replace_with_copy(self, _rng):
        self.model.update()
        self.model = self.model.copy()
        handles = self.model.getVars() + self.model.getConstrs()
        for item, handle in zip(self.cols + self.rows, handles, strict=True):
            item["handle"] = handle

    def update_and_query(self, _rng):
        model = self.model
        model.update()
        assert (model.NumVars, model.NumConstrs) == (len(self.cols), len(self.rows))
        assert model.getConstrs() == [row["handle"] for row in self.rows]
        for index, (col, var) in enumerate(zip(self.cols, model.getVars(), strict=True)):
            entries = [(row["entries"][index], row["handle"]) for row in self.rows]
            assert var.sameAs(col["handle"]) and var.index == index
            assert model.getCol(var).terms == [entry for entry in entries if entry[0]]
            assert model.getVarByName(var.VarName).index == model.VarName.index(var.VarName)
        for index, row in enumerate(self.rows):
            assert row["handle"].index == index
            assert model.getRow(row["handle"]).size() == sum(map(bool, row["entries"]))

    def solve(self, _rng):
        self.model.optimize()
        ranges = [range(col["LB"], col["UB"] + 1) for col in self.cols]
        solutions = [point for point in itertools.product(*ranges) if self.is_feasible(point)]
        assert self.model.Status == (GRB.OPTIMAL if solutions else GRB.INFEASIBLE)
        if solutions:
            found = tuple(col["handle"].X for col in self.cols)
            best = (min if self.sign == GRB.MINIMIZE else max)(
                map(self.evaluate_objective, solutions)
            )
            assert (
                found in solutions and self.model.ObjVal == self.evaluate_objective(found) == best
            )

    def make_random_sum(self, rng):
        factors = [rng.randint(-3, 3) for _ in self.cols]
        return factors, gp.LinExpr(factors, [col["handle"] for col in self.cols])

    def is_feasible(self, point):
        return all(
            COMPARISONS[row["Sense"]](dot(row["entries"], point), row["RHS"]) for row in self.rows
        )

    def evaluate_objective(self, point):
        return dot([col["Obj"] for col in self.cols], point) + self.constant


STEPS = [
    *[
        ReferenceModel.add_variable,
        ReferenceModel.set_attribute,
        ReferenceModel.solve,
        ReferenceModel.update_and_query,
    ]
    * 3,
    *[ReferenceModel.add_row, ReferenceModel.change_coefficient] * 2,
    *[
        ReferenceModel.remove_variable,
        ReferenceModel.remove_row,
        ReferenceModel.set_objective,
        ReferenceModel.set_parameter,
    ],
    *[ReferenceModel.update_or_reset, ReferenceModel.replace_with_copy],
]


def dot(factors, point):
    return sum(map(operator.mul, factors, point))


def find_error(steps):
    reference = ReferenceModel()
    try:
        for step, seed in steps:
            step(reference, random.Random(seed))
    except (AssertionError, AttributeError, gp.GurobiError) as error:
        return error
    return None


def shrink_steps(steps):
    for position in reversed(range(len(steps))):
        if find_error(reduced_steps := steps[:position] + steps[position + 1 :]):
            steps = reduced_steps
    return [(step.__name__, seed) for step, seed in steps]


def test_random_edits_agree_with_brute_force():
    for seed in range(150 * int(os.environ.get("ORBITOPE_TEST_SCALE", "1"))):
        rng = random.Random(seed)
        steps = [(rng.choice(STEPS), rng.randrange(10**6)) for _ in range(40)]
        assert not find_error(steps), shrink_steps(steps)
