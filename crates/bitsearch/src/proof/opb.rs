//! The problem in the checker's terms: 0/1 variables, integer coefficients and an objective to
//! minimise. Nothing is simplified, so that a reader can compare it with the model row by row.

use std::io::{self, Write};

use orbitope_base::IndexVec;
use orbitope_model::{Bounds, Col, Problem, Row, Term, Variable};

use super::ProofError;
use super::log::Literal;
use crate::Unsupported;
use crate::integer_scaling::scale_to_integers;
use crate::recognise::{
    check_supported_features, compute_rounding_tolerance, round_declared_bounds,
};

pub(super) struct Opb<'a> {
    original: &'a Problem,
    /// A variable of `integer_problem` is the original variable less the lower bound of its domain.
    domains: IndexVec<Col, Bounds>,
    /// What one unit of the objective of `integer_problem` is worth in the original.
    objective_scale: f64,
    pub integer_problem: Problem,
}

impl<'a> Opb<'a> {
    pub fn new(original: &'a Problem) -> Result<Self, ProofError> {
        check_supported_features(original)?;
        let variables = original.variables();
        let domains = round_declared_bounds(original);
        let tolerance = compute_rounding_tolerance(original);
        let is_free = |col: Col| domains[col].lower < domains[col].upper;
        let sign = original.sense.sign();
        let costs = variables.iter().zip(domains.iter()).map(|(variable, domain)| {
            if domain.lower < domain.upper { sign * variable.cost } else { 0.0 }
        });
        let (unit, costs) = scale_to_integers(costs).ok_or(Unsupported::FractionalObjective)?;
        let objective_scale = sign * unit;

        let mut integer_problem = Problem::default();
        integer_problem.tolerances = original.tolerances;
        for ((col, domain), cost) in domains.enumerated().zip(costs) {
            let name = original.variable_name(col);
            if domain.upper - domain.lower > 1.0 {
                return Err(ProofError::NonBinaryVariable(name.into()));
            }
            integer_problem.add_variable(name, Variable::binary(cost));
            if domain.is_empty() {
                integer_problem.add_row(name, Bounds::at_least(1.0), []);
            }
        }
        for (row, bounds) in original.row_bounds().enumerated() {
            let (name, terms) = (original.row_name(row), original.row_terms(row));
            if *bounds == Bounds::FREE {
                continue;
            }
            let free_terms = terms.iter().filter(|term| is_free(term.col));
            let (unit, coefficients) =
                scale_to_integers(free_terms.clone().map(|term| term.coefficient))
                    .ok_or_else(|| ProofError::FractionalRow(name.into()))?;
            let shift: f64 =
                terms.iter().map(|term| term.coefficient * domains[term.col].lower).sum();
            let scaled = free_terms
                .zip(coefficients)
                .map(|(&term, coefficient)| Term { coefficient, ..term });
            // An unattainable limit may be infinite, so it is clamped to just beyond the attainable
            // activity.
            let max_activity = 1.0 + scaled.clone().map(|term| term.coefficient.abs()).sum::<f64>();
            let scale_limit = |limit: f64| {
                let size = (limit.abs() + shift.abs()).min(f64::MAX) / unit;
                ((limit - shift) / unit, tolerance + 4.0 * f64::EPSILON * size.min(max_activity))
            };
            let ((lower, below), (upper, above)) =
                (scale_limit(bounds.lower), scale_limit(bounds.upper));
            let bounds = Bounds::new(
                (lower - below).ceil().min(max_activity),
                (upper + above).floor().max(-max_activity),
            );
            integer_problem.add_row(name, bounds, scaled);
        }
        Ok(Self { original, domains, objective_scale, integer_problem })
    }

    /// Returns each finite row bound, as the row, `sign` and `limit` of `sign × Σ terms >= limit`.
    fn constraints(&self) -> impl Iterator<Item = (Row, f64, f64)> {
        let rows = self.integer_problem.row_bounds().enumerated();
        rows.flat_map(|(row, bounds)| [(row, 1.0, bounds.lower), (row, -1.0, -bounds.upper)])
            .filter(|(_, _, limit)| limit.is_finite())
    }

    pub fn constraint_count(&self) -> u64 {
        self.constraints().count() as u64
    }

    /// A solution of the original as bits, with their objective value, if it holds exactly.
    pub fn solution(&self, values: &IndexVec<Col, f64>) -> Option<(IndexVec<Col, f64>, i64)> {
        let is_raised = |(&value, domain): (&f64, &Bounds)| f64::from(value > domain.lower + 0.5);
        let bits: IndexVec<Col, f64> =
            values.iter().zip(self.domains.iter()).map(is_raised).collect();
        let holds = self.constraints().all(|(row, sign, limit)| {
            let terms = self.integer_problem.row_terms(row).iter();
            sign * terms.map(|term| term.coefficient * bits[term.col]).sum::<f64>() >= limit
        });
        let costs = self
            .integer_problem
            .variables()
            .enumerated()
            .map(|(col, variable)| variable.cost * bits[col]);
        let objective = costs.sum::<f64>() as i64;
        holds.then_some((bits, objective))
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { original, domains, objective_scale, integer_problem } = self;
        let bit = |col| Literal::new(col, 1.0);
        writeln!(out, "* #variable= {} #constraint= {}", domains.len(), self.constraint_count())?;
        let mut offset = original.objective_constant;
        for (col, domain) in domains.enumerated() {
            let name = replace_control_characters(original.variable_name(col));
            match (domain.lower, domain.lower < domain.upper) {
                (0.0, true) => writeln!(out, "* {name} = {}", bit(col)),
                (lower, true) => writeln!(out, "* {name} = {lower} + {}", bit(col)),
                (lower, false) => writeln!(out, "* {name} = {}", lower + 0.0),
            }?;
            offset += original.variables()[col].cost * domain.lower;
        }
        writeln!(
            out,
            "* The model's objective is {} + ({objective_scale}) times this one.",
            offset + 0.0
        )?;
        write!(out, "min:")?;
        for (col, variable) in integer_problem.variables().enumerated() {
            write!(out, " {:+} {}", variable.cost + 0.0, bit(col))?;
        }
        writeln!(out, " ;")?;
        for (row, sign, limit) in self.constraints() {
            writeln!(out, "* {}", replace_control_characters(integer_problem.row_name(row)))?;
            for term in integer_problem.row_terms(row) {
                write!(out, "{:+} {} ", sign * term.coefficient, bit(term.col))?;
            }
            writeln!(out, ">= {} ;", limit + 0.0)?;
        }
        Ok(())
    }
}

/// A line break would end a comment, and the rest of the name would be read as a constraint.
fn replace_control_characters(name: &str) -> String {
    name.replace(char::is_control, " ")
}
