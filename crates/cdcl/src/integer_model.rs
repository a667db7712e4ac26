//! The problem scaled to integers, so that the search makes no rounding errors.

use orbitope_base::{Idx, IndexVec, find_common_unit};
use orbitope_model::{Bounds, Col, Problem, Term, Variable};
use orbitope_propagate::{Domain, View};

use crate::grid::{Grid, iter_finite_bounds};

/// The limits of [`Domain::new_exact`] on a variable's bound and on a row's activity.
pub(crate) const MAX_BOUND: f64 = 1e9;
const MAX_ACTIVITY: f64 = 1e12;
/// The range of an artificial bound, which is otherwise the magnitude of the largest row.
const ARTIFICIAL_BOUND_RANGE: (f64, f64) = (100.0, 1e6);
/// The relative rounding error of scaling a number.
const RELATIVE_ROUNDOFF: f64 = 1e-14;
/// The tolerance of a continuous quantity, as a fraction of its step. A larger tolerance would
/// admit further grid points, and so a better objective than the exact optimum.
const MAX_STEP_TOLERANCE: f64 = 1e-3;

pub(crate) struct IntegerModel {
    /// A minimisation in integers. Its variables count the steps of the original ones.
    pub problem: Problem,
    pub grid: Grid,
    is_continuous: IndexVec<Col, bool>,
    /// The original objective, as one to minimise, is `offset + unit × objective`.
    unit: f64,
    offset: f64,
    feasibility_tolerance: f64,
}

/// Finite bounds for all variables.
pub(crate) struct FiniteBounds {
    pub bounds: IndexVec<Col, Bounds>,
    /// Whether some bounds are artificial, so that the search can find solutions but prove nothing.
    pub has_artificial_bounds: bool,
    /// A dual bound that does not depend on the artificial bounds.
    pub dual_bound: f64,
}

impl IntegerModel {
    pub fn new(original: &Problem) -> Option<Self> {
        let grid = Grid::from_problem(original)?;
        let (costs, offset) = extract_objective(original);
        let unit =
            find_common_unit(costs.iter().zip(grid.steps.iter()).map(|(cost, step)| cost * step))?;
        let is_continuous = original.variables().iter().map(|it| !it.kind.is_integer()).collect();
        let mut model = Self {
            problem: Problem::default(),
            grid,
            is_continuous,
            unit,
            offset,
            feasibility_tolerance: original.tolerances.feasibility,
        };
        for (col, variable) in original.variables().enumerated() {
            let step = model.grid.steps[col];
            let bounds = scale_bounds(
                variable.bounds,
                step,
                original.tolerances.feasibility.min(MAX_STEP_TOLERANCE * step),
            );
            model
                .problem
                .add_variable("", Variable::integer(bounds, (costs[col] * step / unit).round()));
        }
        for (row, &bounds) in original.row_bounds().enumerated() {
            if bounds != Bounds::FREE {
                let (bounds, terms) = model.scale_row(bounds, original.row_terms(row))?;
                model.problem.add_row("", bounds, terms);
            }
        }
        model.problem.share_equal_rows(original);
        Some(model)
    }

    /// Scales a row to integers, with the tolerance that the final check allows it.
    pub fn scale_row(&self, bounds: Bounds, terms: &[Term]) -> Option<(Bounds, Vec<Term>)> {
        let moves = terms.iter().map(|term| term.coefficient * self.grid.steps[term.col]);
        let unit = find_common_unit(moves.clone())?;
        let max_coefficient = terms.iter().map(|term| term.coefficient.abs()).reduce(f64::max);
        let mut tolerance = self.feasibility_tolerance
            * max_coefficient.map_or(1.0, |max_coefficient| max_coefficient.min(1.0));
        if terms.iter().any(|term| self.is_continuous[term.col]) {
            tolerance = tolerance.min(MAX_STEP_TOLERANCE * unit);
        }
        let terms = terms
            .iter()
            .zip(moves)
            .map(|(term, size)| Term { coefficient: (size / unit).round(), ..*term });
        Some((
            scale_bounds(bounds, unit, tolerance),
            terms.filter(|term| term.coefficient != 0.0).collect(),
        ))
    }

    /// Whether `col` is an integer variable of the original problem, and so has the same values here.
    pub fn is_original_integer(&self, col: Col) -> bool {
        self.is_continuous.get(col.index()) == Some(&false) && self.grid.steps[col] == 1.0
    }

    /// Returns bounds for the solutions with an objective of at most `limit`, or `None` if there
    /// are none.
    pub fn compute_finite_bounds(&self, limit: f64) -> Option<FiniteBounds> {
        let mut domain = Domain::new(&self.problem);
        domain.set_objective_limit(limit);
        domain.propagate().ok()?;
        let min_term = |term: Term| term.coefficient.abs() * domain.lower(View::from_term(term));
        let dual_bound = self.costs().map(min_term).sum();
        let mut bounds: IndexVec<Col, _> =
            self.problem.variables().indices().map(|col| domain.bounds(col)).collect();
        let is_too_large = |side: f64| side.abs() > MAX_BOUND;
        let has_artificial_bounds =
            bounds.iter().any(|bounds| is_too_large(bounds.lower) || is_too_large(bounds.upper));
        if has_artificial_bounds {
            let sizes = self.problem.row_bounds().enumerated().map(|(row, &row_bounds)| {
                iter_finite_bounds(row_bounds).map(f64::abs).sum::<f64>()
                    + compute_max_activity(self.problem.row_terms(row), &bounds)
            });
            let size = sizes.fold(ARTIFICIAL_BOUND_RANGE.0, f64::max).min(ARTIFICIAL_BOUND_RANGE.1);
            for Bounds { lower, upper } in bounds.iter_mut() {
                let centre = 0f64.max(*lower).min(*upper);
                *lower = if is_too_large(*lower) { centre - size } else { *lower };
                *upper = if is_too_large(*upper) { centre + size } else { *upper };
            }
        }
        Some(FiniteBounds { bounds, has_artificial_bounds, dual_bound })
    }

    /// Whether all arithmetic within `finite_bounds` is exact.
    pub fn is_exact(&self, finite_bounds: &FiniteBounds) -> bool {
        let rows = self.problem.row_bounds().indices().map(|row| self.problem.row_terms(row));
        let mut row_bounds =
            finite_bounds.bounds.iter().flat_map(|bounds| [bounds.lower, bounds.upper]);
        row_bounds.all(|side| side.abs() <= MAX_BOUND)
            && rows
                .chain([&*Vec::from_iter(self.costs())])
                .all(|terms| finite_bounds.is_exact(terms))
    }

    pub fn costs(&self) -> impl Iterator<Item = Term> {
        let costs =
            self.problem.variables().enumerated().map(|(col, v)| Term { col, coefficient: v.cost });
        costs.filter(|term| term.coefficient != 0.0)
    }

    /// Returns the largest integer objective whose original value is at most `cutoff`.
    pub fn scale_cutoff(&self, cutoff: f64) -> f64 {
        ((cutoff - self.offset) / self.unit).floor()
    }

    pub fn original_objective(&self, objective: f64) -> f64 {
        self.offset + self.unit * objective
    }

    pub fn original_values(&self, values: &[f64]) -> IndexVec<Col, f64> {
        // Adding zero turns −0 into 0.
        self.grid.steps.iter().zip(values).map(|(step, value)| step * value + 0.0).collect()
    }

    /// Returns the grid point nearest to `original`.
    pub fn scale_values(&self, original: &[f64]) -> Vec<f64> {
        self.grid.steps.iter().zip(original).map(|(step, value)| (value / step).round()).collect()
    }
}

impl FiniteBounds {
    pub fn is_exact(&self, terms: &[Term]) -> bool {
        compute_max_activity(terms, &self.bounds) <= MAX_ACTIVITY
    }
}

/// Returns the maximum absolute activity of `terms`, ignoring infinite bounds.
fn compute_max_activity(terms: &[Term], bounds: &IndexVec<Col, Bounds>) -> f64 {
    let size = |col| iter_finite_bounds(bounds[col]).map(f64::abs).fold(0.0, f64::max);
    terms.iter().map(|term| term.coefficient.abs() * size(term.col)).sum()
}

fn scale_bounds(bounds: Bounds, unit: f64, tolerance: f64) -> Bounds {
    let scale_upper = |side: f64| match side {
        f64::NEG_INFINITY => side,
        _ => ((side + tolerance + RELATIVE_ROUNDOFF * side.abs()) / unit).floor(),
    };
    Bounds::new(-scale_upper(-bounds.lower), scale_upper(bounds.upper))
}

/// Returns the costs and the constant to minimise. A single objective variable is replaced by the
/// sum that defines it, since core-guided search needs the separate terms.
fn extract_objective(problem: &Problem) -> (IndexVec<Col, f64>, f64) {
    let sign = problem.sense.sign();
    let mut costs: IndexVec<Col, _> = problem.variables().iter().map(|v| sign * v.cost).collect();
    let mut offset = sign * problem.objective_constant;
    let mut objective_cols = costs.indices().filter(|&col| costs[col] != 0.0);
    let (Some(objective_col), None) = (objective_cols.next(), objective_cols.next()) else {
        return (costs, offset);
    };
    let mut definitions = problem.row_bounds().enumerated().filter_map(|(row, row_bounds)| {
        let terms = problem.row_terms(row);
        let own_coefficient = terms.iter().find(|term| term.col == objective_col)?;
        (row_bounds.lower == row_bounds.upper).then_some((
            terms,
            row_bounds.upper,
            own_coefficient.coefficient,
        ))
    });
    // With a fractional coefficient, the equation's tolerance would shift the objective.
    if let (Some((terms, side, own_coefficient)), None) = (definitions.next(), definitions.next())
        && own_coefficient.abs() == 1.0
        && terms.iter().map(|term| term.coefficient).chain([side]).all(|value| value.fract() == 0.0)
    {
        let factor = costs[objective_col] * own_coefficient;
        terms.iter().for_each(|term| costs[term.col] -= factor * term.coefficient);
        offset += factor * side;
    }
    (costs, offset)
}
