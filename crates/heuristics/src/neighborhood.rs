//! Neighbourhoods: which integer variables a large-neighbourhood search fixes.
//!
//! Each kind ranks its candidate fixings. They are applied in order, with propagation, until few
//! enough integer variables are free.
//!
//! Sources: Danna, Rothberg and Le Pape, "Exploring relaxation induced neighborhoods to improve MIP
//! solutions" (2005), for RINS; Berthold, "RENS: the optimal rounding" (2014).

use orbitope_base::{Idx, Rng};
use orbitope_model::{Bounds, Col};
use orbitope_presolve::LinearizedProblem;
use orbitope_propagate::Literal;
use orbitope_search::{LpSnapshot, TaskContext};

/// At scale 1, RENS and RINS leave this many variables free for each that is fractional or that
/// differs from the incumbent, and mutation leaves this fraction of all free.
const RENS_SIZE: f64 = 2.0;
const RINS_SIZE: f64 = 1.2;
const MUTATION_FREE_FRACTION: f64 = 0.2;
/// The maximum fraction of free variables at scale 1, and at any scale.
const MAX_BASE_FREE_FRACTION: f64 = 0.3;
const MAX_FREE_FRACTION: f64 = 0.8;
/// Fewer free integer variables than this are not worth a search.
const MIN_FREE_COUNT: usize = 8;
/// LP values and reduced costs that differ by less than this count as equal.
const TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NeighborhoodKind {
    /// Fixes the variables that are integral in the LP solution.
    Rens,
    /// Fixes the variables on which the LP solution and the incumbent agree.
    Rins,
    /// Fixes the incumbent's values, except for the variables that a few rows connect to a random one.
    Mutation,
}

/// A subproblem, and whether a change of scale could make it smaller or larger.
pub(crate) struct Neighborhood {
    pub subproblem: LinearizedProblem,
    pub can_shrink: bool,
    pub can_grow: bool,
}

/// Ranges for integer variables, the most promising first.
type CandidateFixings = Vec<(Col, Bounds)>;

pub(crate) struct NeighborhoodBuilder<'a> {
    pub snapshot: &'a LpSnapshot,
    pub rng: &'a mut Rng,
    pub work_limit: u64,
}

impl NeighborhoodBuilder<'_> {
    /// `scale` is the size relative to the usual one. Returns `None` if no solution is left.
    pub fn create_neighborhood(
        &mut self,
        kind: NeighborhoodKind,
        scale: f64,
        context: &mut TaskContext,
    ) -> Option<Neighborhood> {
        let mut free_cols = self.snapshot.presolved.integers.clone();
        free_cols.retain(|&col| {
            let bounds = self.snapshot.domain.global_bounds(col);
            bounds.lower < bounds.upper
        });
        self.rng.shuffle(&mut free_cols);
        let total_count = free_cols.len();
        let max_size = (MAX_FREE_FRACTION * total_count as f64) as usize;
        let compute_size = |base_size: f64| {
            let size =
                scale * base_size.clamp(1.0, 1.0 + MAX_BASE_FREE_FRACTION * total_count as f64);
            (size as usize).max(MIN_FREE_COUNT).min(max_size)
        };
        let (fixings, size) = match kind {
            NeighborhoodKind::Rens => {
                let size = compute_size(RENS_SIZE * self.snapshot.fractional_count as f64);
                (self.compute_rens_fixings(free_cols, size, context), size)
            }
            NeighborhoodKind::Rins => {
                let (fixings, differing_count) = self.compute_rins_fixings(free_cols, context);
                (fixings, compute_size(RINS_SIZE * differing_count as f64))
            }
            NeighborhoodKind::Mutation => {
                let size = compute_size(MUTATION_FREE_FRACTION * total_count as f64);
                (self.compute_mutation_fixings(free_cols, context), size)
            }
        };
        let subproblem = self.apply_fixings(&fixings, total_count - size, context)?;
        Some(Neighborhood {
            subproblem,
            can_shrink: size > MIN_FREE_COUNT,
            can_grow: size < max_size,
        })
    }

    /// If more than `size` variables are fractional, a dive rounds some of them first.
    fn compute_rens_fixings(
        &self,
        mut cols: Vec<Col>,
        size: usize,
        context: &mut TaskContext,
    ) -> CandidateFixings {
        let snapshot = self.snapshot;
        cols.sort_by(|&a, &b| self.get_reduced_cost(b).total_cmp(&self.get_reduced_cost(a)));
        let point = if snapshot.fractional_count > size {
            snapshot.solver.run_dive(snapshot, size, self.work_limit / 2, context)
        } else {
            snapshot.values.clone()
        };
        let round_outwards =
            |value: f64| Bounds::new((value + TOLERANCE).floor(), (value - TOLERANCE).ceil());
        cols.into_iter().map(|col| (col, round_outwards(point[col.index()]))).collect()
    }

    /// Also returns the number of variables on which the LP solution and the incumbent differ.
    fn compute_rins_fixings(
        &mut self,
        cols: Vec<Col>,
        context: &mut TaskContext,
    ) -> (CandidateFixings, usize) {
        let fixings = self.compute_mutation_fixings(cols, context).into_iter();
        let (mut agreeing, differing): (Vec<_>, Vec<_>) = fixings.partition(|&(col, fixing)| {
            (self.snapshot.values[col.index()] - fixing.lower).abs() < TOLERANCE
        });
        agreeing.sort_by(|a, b| self.get_reduced_cost(b.0).total_cmp(&self.get_reduced_cost(a.0)));
        let differing_count = differing.len();
        ([agreeing, differing].concat(), differing_count)
    }

    /// Returns the incumbent's values, starting with the variables that are furthest from `cols[0]`.
    fn compute_mutation_fixings(
        &mut self,
        cols: Vec<Col>,
        context: &mut TaskContext,
    ) -> CandidateFixings {
        let LpSnapshot { presolved, domain, .. } = self.snapshot;
        context.add_work(10 * presolved.pass_work());
        let Some(incumbent) = context.incumbent() else { return Vec::new() };
        let guide = presolved.project_solution(&incumbent.values, |col| domain.global_bounds(col));
        let integers = self
            .sort_breadth_first(cols)
            .into_iter()
            .rev()
            .filter(|&col| presolved.is_integer(col));
        integers.filter_map(|col| Some((col, Bounds::exactly(guide[col.index()]?)))).collect()
    }

    /// Returns variables in the order in which they are reached from `starts`, through one random
    /// row of each variable.
    fn sort_breadth_first(&mut self, starts: Vec<Col>) -> Vec<Col> {
        let presolved = &self.snapshot.presolved;
        let (mut is_reached, mut is_row_visited) =
            (vec![false; presolved.column_count()], vec![false; presolved.row_count()]);
        let mut is_new = |col: &Col| !std::mem::replace(&mut is_reached[col.index()], true);
        let (mut order, mut next_index) = (Vec::new(), 0);
        for start in starts {
            order.extend(Some(start).filter(&mut is_new));
            while let Some(&col) = order.get(next_index) {
                next_index += 1;
                let rows = presolved.column(col).iter().map(|&(row, _)| row);
                let rows: Vec<_> = rows.filter(|row| !is_row_visited[row.index()]).collect();
                if let Some(&row) = self.rng.choice(&rows) {
                    is_row_visited[row.index()] = true;
                    let cols = presolved.problem.row_terms(row).iter().map(|term| term.col);
                    order.extend(cols.filter(&mut is_new));
                }
            }
        }
        order
    }

    /// Returns the absolute reduced cost of `col`, without roundoff error.
    fn get_reduced_cost(&self, col: Col) -> f64 {
        let cost = self.snapshot.reduced_costs[col.index()].abs();
        if cost > TOLERANCE { cost } else { 0.0 }
    }

    /// Applies to the global bounds those `fixings` that propagation allows, until `target_count` more
    /// integer variables are fixed or the work limit is reached.
    fn apply_fixings(
        &self,
        fixings: &CandidateFixings,
        target_count: usize,
        context: &mut TaskContext,
    ) -> Option<LinearizedProblem> {
        let (presolved, mut domain) = (&self.snapshot.presolved, self.snapshot.domain.clone());
        context.add_work(20 * presolved.pass_work());
        let (start_work, mut reported_work) = (domain.work(), domain.work());
        domain.backtrack(0);
        domain.set_objective_limit(context.cutoff() - presolved.problem.objective_constant);
        domain.propagate().ok()?;
        let (mut is_counted, mut fixed_count) = (vec![false; presolved.column_count()], 0);
        for &(col, range) in fixings {
            if fixed_count >= target_count && range.lower == range.upper {
                continue;
            }
            context.add_work(domain.work() - std::mem::replace(&mut reported_work, domain.work()));
            if domain.work() - start_work > self.work_limit || context.check_stop().is_err() {
                break;
            }
            for literal in [Literal::at_least(col, range.lower), Literal::at_most(col, range.upper)]
            {
                let level = domain.level();
                if domain.lower(literal.view) >= literal.value {
                    continue;
                }
                if domain.decide_literal(literal).is_err() {
                    domain.backtrack(level);
                    continue;
                }
                let changed_cols = domain.current_level_changes().map(|change| change.view.col());
                fixed_count += changed_cols
                    .filter(|&col| presolved.is_integer(col) && domain.is_fixed(col))
                    .filter(|col| !std::mem::replace(&mut is_counted[col.index()], true))
                    .count();
            }
        }
        Some(presolved.create_subproblem(|col| domain.bounds(col), context.lazy_rows()))
    }
}
