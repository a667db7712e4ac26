//! Confirming the status of a solve by a bound that does not depend on the tolerances.
//!
//! The [Lagrangian dual bound](crate::dual_bound) usually suffices. Otherwise the basic solution is
//! [refined](crate::refinement). If reduced costs within the dual tolerance then still allow a
//! significant gain, they are magnified and used as costs, and the simplex method continues.
//!
//! Source: Gleixner, Steffy and Wolter, "Iterative refinement for linear programming" (2016).

use orbitope_base::{SparseEntry, TrackedSum};

use crate::control::SolveState;
use crate::dual_bound::{LagrangianBound, TABLEAU_MIN_COST};
use crate::scaling::round_to_power_of_two;
use crate::{Algorithm, LpStatus, Simplex};

/// The gap between objective and bound may be `RELATIVE_GAP` times the objective, or `ABSOLUTE_GAP`
/// times the minimum of 1 and the smallest nonzero cost.
const RELATIVE_GAP: f64 = 1e-10;
const ABSOLUTE_GAP: f64 = 1e-7;
/// The entries of a ray are not refined, so its gain must be this fraction of its terms.
const MIN_RAY_GAIN: f64 = 1e-9;
const MAX_REFINEMENT_ROUNDS: usize = 10;
/// Magnified costs are clamped to this size, which keeps their variables out of the basis as well.
const MAX_MAGNIFIED_COST: f64 = 1e9;

impl Simplex {
    /// Computes the dual bound after a solve that ended with `status`, and returns the confirmed
    /// status. The bound of an `Optimal` status is always valid, but it may be weak.
    pub(crate) fn certify_status(
        &mut self,
        mut status: LpStatus,
        cutoff: f64,
        run: &mut SolveState,
    ) -> LpStatus {
        match status {
            LpStatus::Optimal | LpStatus::Cutoff => {
                self.compute_lagrangian_bound();
                if self.dual_bound.value > cutoff
                    || (status == LpStatus::Optimal && self.is_gap_closed())
                {
                    return status;
                }
            }
            LpStatus::Unbounded | LpStatus::NumericalFailure => {}
            _ => return status,
        }
        // The variables whose rays improve the objective only by roundoff error.
        let mut ignored = Vec::new();
        for round in 0..=MAX_REFINEMENT_ROUNDS {
            let Some(roundoff) = self.refine_basic_solution() else {
                self.compute_lagrangian_bound();
                return if status == LpStatus::Optimal {
                    status
                } else {
                    LpStatus::NumericalFailure
                };
            };
            if let Some(entering) =
                self.certificate.last().filter(|_| status == LpStatus::Unbounded)
            {
                let reduced_cost = self.dual_bound.reduced_costs[entering.index()];
                let is_real = !reduced_cost.has_cancelled() && !roundoff.is_roundoff(reduced_cost);
                if (is_real && reduced_cost.value * entering.value < 0.0) || self.is_ray_improving()
                {
                    return status;
                }
                ignored.push(entering.index());
            }
            let mut violations =
                self.list_dual_violations(&self.dual_bound.reduced_costs, &roundoff);
            violations.retain(|&(var, _)| {
                !(ignored.contains(&var) && self.dual_bound.reduced_costs[var].has_cancelled())
            });
            let total_gain: f64 = violations.iter().map(|(_, gain)| gain).sum();
            self.dual_bound.value -= total_gain;

            let is_feasible = status == LpStatus::Optimal || self.is_primal_feasible();
            let allowed_gain = self.compute_allowed_gap(self.point.objective(&self.program.costs));
            if is_feasible && total_gain <= allowed_gain {
                return LpStatus::Optimal;
            } else if self.dual_bound.value > cutoff {
                return LpStatus::Cutoff;
            } else if round == MAX_REFINEMENT_ROUNDS
                || (round > 1 && status == LpStatus::NumericalFailure)
            {
                return if is_feasible { LpStatus::Optimal } else { LpStatus::NumericalFailure };
            }
            let min_gain = allowed_gain / violations.len() as f64;
            violations.retain(|&(_, gain)| gain > min_gain);
            status = self.solve_with_magnified_costs(&violations, run);
            if !matches!(
                status,
                LpStatus::Optimal | LpStatus::Unbounded | LpStatus::NumericalFailure
            ) {
                break;
            }
        }
        self.dual_bound.value = f64::NEG_INFINITY;
        status
    }

    /// Whether the tableau row at `position`, whose variable is `excess` beyond a bound, proves
    /// infeasibility. If so, `certificate` holds the row multipliers.
    pub(crate) fn certify_infeasibility(&mut self, position: usize, excess: f64) -> bool {
        let (sign, min_violation) = (excess.signum(), self.tolerances.primal / 2.0);
        let multipliers = self.row.multipliers().iter();
        self.certificate.clear();
        self.certificate
            .extend(multipliers.map(|row| SparseEntry::new(row.index(), sign * row.value)));
        let (violation, work) =
            self.dual_bound.bound_violation(&self.program, &self.point, &self.certificate);
        self.work += work;
        if violation > min_violation {
            return true;
        }

        let (var, bounds) = (self.point.basic[position], self.point.basic_values[position].bounds);
        let mut costs = vec![0.0; self.program.variable_count()];
        costs[var] = sign;
        let min_value = self.compute_refined_values().bound_objective(&costs, &self.point.basic);
        self.certificate.clear();
        let Some(reduced_costs) = self.compute_refined_reduced_costs(&costs) else { return false };
        let roundoff = LagrangianBound::new(TABLEAU_MIN_COST, self.point.compute_max_basic_value());
        let violations = self.list_dual_violations(&reduced_costs, &roundoff);
        let total_gain: f64 = violations.iter().map(|(_, gain)| gain).sum();
        let max_value = if sign > 0.0 { bounds.upper } else { -bounds.lower };
        let rows = reduced_costs.iter().zip(costs).skip(self.program.column_count()).enumerate();
        let is_proven = min_value - total_gain - max_value > min_violation;
        if is_proven {
            self.certificate
                .extend(rows.map(|(row, (sum, cost))| SparseEntry::new(row, sum.value - cost)));
        }
        is_proven
    }

    fn compute_lagrangian_bound(&mut self) {
        let duals = &self.duals.values()[self.program.column_count()..];
        self.work += self.dual_bound.bound_objective(&self.program, &self.point, duals);
    }

    /// Whether the costs along the ray add up to a gain, which does not depend on the duals.
    fn is_ray_improving(&self) -> bool {
        let entries =
            self.certificate.iter().filter(|entry| entry.value.abs() > self.tolerances.pivot);
        let change: TrackedSum =
            entries.map(|entry| self.program.costs[entry.index()] * entry.value).collect();
        change.value < -MIN_RAY_GAIN * change.magnitude
    }

    fn is_gap_closed(&self) -> bool {
        let objective = self.point.objective(&self.program.costs);
        (objective - self.dual_bound.value).abs() <= self.compute_allowed_gap(objective)
    }

    /// The argument and the result are scaled. The objective constant can only tighten the result.
    fn compute_allowed_gap(&self, objective: f64) -> f64 {
        let program = &self.program;
        let size = objective.abs().min((objective + program.constant * program.cost_factor).abs());
        let min_cost = program.min_costs.unscaled.min(1.0) * program.cost_factor.abs();
        (RELATIVE_GAP * size).max(ABSOLUTE_GAP * min_cost)
    }

    /// Replaces the values and reduced costs by refined ones, and sets the bound to the objective.
    /// Returns the test for roundoff error in the reduced costs, unless the refinement fails.
    fn refine_basic_solution(&mut self) -> Option<LagrangianBound> {
        let reduced_costs = self.compute_refined_reduced_costs(&self.program.costs.clone())?;
        let refined = self.refine_basic_values();
        self.dual_bound.value = refined.bound_objective(&self.program.costs, &self.point.basic);
        self.duals.load_values(reduced_costs.iter().map(|sum| sum.value).collect());
        (self.dual_bound.reduced_costs, self.drift) = (reduced_costs, 0.0);
        Some(LagrangianBound::new(
            self.program.min_costs.scaled,
            self.point.compute_max_basic_value(),
        ))
    }

    /// Solves with the refined reduced costs as costs, which is the same objective. They are scaled
    /// so that the largest of `violations` is about 1, and all other violations are set to zero.
    fn solve_with_magnified_costs(
        &mut self,
        violations: &[(usize, f64)],
        run: &mut SolveState,
    ) -> LpStatus {
        let reduced_costs = &self.dual_bound.reduced_costs;
        let max_violation =
            violations.iter().map(|&(var, _)| reduced_costs[var].value.abs()).reduce(f64::max);
        let factor = max_violation.map_or(1.0, |size| round_to_power_of_two(size.recip()).max(1.0));
        let magnify =
            |sum: &TrackedSum| (factor * sum.value).clamp(-MAX_MAGNIFIED_COST, MAX_MAGNIFIED_COST);
        let variables = reduced_costs.iter().zip(self.point.all_move_directions());
        let mut costs = Vec::from_iter(variables.map(|(sum, move_directions)| {
            if move_directions.allows(-sum.value) { 0.0 } else { magnify(sum) }
        }));
        violations.iter().for_each(|&(var, _)| costs[var] = magnify(&reduced_costs[var]));

        let original_costs = std::mem::replace(&mut self.program.costs, costs);
        self.duals.reset(&self.program);
        self.apply_pending_edits();
        let status = self.run_methods(Algorithm::Dual, f64::INFINITY, run);
        self.program.costs = original_costs;
        self.duals.reset(&self.program);
        self.apply_pending_edits();
        status
    }
}
