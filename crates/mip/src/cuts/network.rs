//! Sums of rows for cut-set inequalities.
//!
//! Where continuous variables link equations in pairs, the equations are the nodes of a flow network.
//! Adding up a set of nodes cancels the arcs inside it, and rounding the sum says that enough arcs
//! into it must be open. A set is grown from each node that has a demand, by adding the tail of the
//! entering arc whose binary is largest. The result is the prefix with the minimum inflow, which is
//! the sum of the entering arcs' binaries.
//!
//! Source: Ortega and Wolsey, "A branch-and-cut algorithm for the single-commodity, uncapacitated,
//! fixed-charge network flow problem" (2003).

use std::collections::BinaryHeap;

use orbitope_base::{CsrStorage, Idx, Rng};
use orbitope_model::{Col, Row};

use super::{Cut, SeparationContext, SeparationPoint};
use orbitope_search::PresolvedProblem;

const MAX_NODES: usize = 300;
/// A set can give a violated cut only if its inflow is below `MAX_INFLOW`.
const MAX_INFLOW: f64 = 0.98;
/// A row's multiplier lies within a factor `MAX_MULTIPLIER` of 1.
const MAX_MULTIPLIER: f64 = 1e3;

struct CutSetBuilder<'a> {
    presolved: &'a PresolvedProblem,
    point: &'a SeparationPoint,
    /// The multiplier of each row, which is zero outside the set.
    row_multipliers: Vec<f64>,
    members: Vec<Row>,
    /// The entering arcs: the bits of the binary's LP value, the column and the coefficient's bits.
    entering: BinaryHeap<(u64, Col, u64)>,
    inflow: f64,
    demand: f64,
    work: u64,
}

pub(super) fn separate(context: &mut SeparationContext) -> Vec<Cut> {
    let SeparationContext { presolved, point, budget, .. } = *context;
    let sets =
        compute_multipliers(presolved, point, context.rng, budget, &mut context.generator.work);
    context.generator.generate_from_multipliers(&sets, context.lp, point, 2 * budget)
}

fn compute_multipliers(
    presolved: &PresolvedProblem,
    point: &SeparationPoint,
    rng: &mut Rng,
    budget: u64,
    work: &mut u64,
) -> CsrStorage<(Row, f64)> {
    let mut builder = CutSetBuilder {
        presolved,
        point,
        row_multipliers: vec![0.0; presolved.row_count()],
        members: Vec::new(),
        entering: BinaryHeap::new(),
        inflow: 0.0,
        demand: 0.0,
        work: 0,
    };
    let mut sinks: Vec<_> = presolved
        .problem
        .row_bounds()
        .indices()
        .filter(|&row| builder.get_demand(row).is_some_and(|demand| demand != 0.0))
        .collect();
    rng.shuffle(&mut sinks);
    let mut sets = CsrStorage::default();
    for sink in sinks {
        if builder.work > budget {
            break;
        }
        let size = builder.grow_set(sink);
        if size > 1 {
            sets.push(
                builder.members[..size]
                    .iter()
                    .map(|&row| (row, builder.row_multipliers[row.index()])),
            );
        }
    }
    *work += builder.work;
    sets
}

impl CutSetBuilder<'_> {
    /// The right side of a row, if it is an equation.
    fn get_demand(&self, row: Row) -> Option<f64> {
        let row_bounds = self.presolved.problem.row_bounds()[row];
        (row_bounds.lower == row_bounds.upper).then_some(row_bounds.lower)
    }

    /// Grows a set from `sink`, and returns the length of the best prefix of `members`.
    fn grow_set(&mut self, sink: Row) -> usize {
        self.members.drain(..).for_each(|row| self.row_multipliers[row.index()] = 0.0);
        self.entering.clear();
        (self.inflow, self.demand) = (0.0, 0.0);
        self.add_node(sink, self.get_demand(sink).map_or(1.0, f64::signum));
        let (mut best_size, mut min_inflow) = (0, MAX_INFLOW);
        while let Some((_, arc, coefficient)) = self.entering.pop() {
            if self.inflow < min_inflow {
                (best_size, min_inflow) = (self.members.len(), self.inflow - 1e-6);
            }
            let Some((tail, entry)) = self.find_endpoint(arc, |multiplier| multiplier == 0.0)
            else {
                continue;
            };
            let multiplier = -f64::from_bits(coefficient) / entry;
            let keeps_demand =
                self.demand + multiplier * self.get_demand(tail).unwrap_or(0.0) > 1e-6;
            if keeps_demand
                && (MAX_MULTIPLIER.recip()..MAX_MULTIPLIER).contains(&multiplier.abs())
                && self.members.len() < MAX_NODES
            {
                self.add_node(tail, multiplier);
            }
        }
        if self.inflow < min_inflow { self.members.len() } else { best_size }
    }

    fn add_node(&mut self, row: Row, multiplier: f64) {
        let terms = self.presolved.problem.row_terms(row);
        self.work += 50 + 5 * terms.len() as u64;
        for term in terms {
            let (state, coefficient) =
                (self.point.variables[term.col.index()], multiplier * term.coefficient);
            if state.is_integer || state.get_bound_and_distance(1.0).1 < 1e-6 {
                continue;
            }
            self.work += 30 + 2 * self.presolved.column(term.col).len() as u64;
            let inflow = self.point.get_variable_bound(term.col.index(), -1.0).map_or(
                1.0,
                |variable_bound| {
                    (1.0 - self.point.get_bound_and_distance(variable_bound.trigger).1).max(0.0)
                },
            );
            match self.find_endpoint(term.col, |multiplier| multiplier != 0.0) {
                Some((head, entry)) if self.row_multipliers[head.index()] * entry > 0.0 => {
                    self.inflow -= inflow
                }
                None if coefficient > 0.0 => {
                    self.inflow += inflow;
                    self.entering.push((inflow.to_bits(), term.col, coefficient.to_bits()));
                }
                _ => {}
            }
        }
        self.row_multipliers[row.index()] = multiplier;
        self.members.push(row);
        self.demand += multiplier * self.get_demand(row).unwrap_or(0.0);
    }

    /// Returns an equation that contains `arc` and whose multiplier satisfies `predicate`, with the
    /// arc's coefficient in it.
    fn find_endpoint(&self, arc: Col, predicate: impl Fn(f64) -> bool) -> Option<(Row, f64)> {
        let mut ends = self.presolved.column(arc).iter().copied();
        ends.find(|&(row, _)| {
            predicate(self.row_multipliers[row.index()]) && self.get_demand(row).is_some()
        })
    }
}
