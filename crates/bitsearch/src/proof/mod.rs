//! Proofs of optimality and infeasibility, in the format of the checker VeriPB, version 3.
//!
//! The model is written in its original form (`opb`). Unit propagation on its rows justifies the
//! forbidden sets, the fixed variables and any infeasibility. Each component then gets a lemma that
//! bounds its weight, proved by a search of its own (`tree`) that uses neither symmetry nor
//! dominance. The lemmas add up to contradict any solution better than the one given.
//!
//! The way to log clique search is that of Gocht, McBride, McCreesh, Nordström, Prosser and Trimble.

mod log;
mod opb;
mod sum;
mod tree;

use std::io::{self, Write};

use orbitope_base::{Idx, IndexVec, Stop, StopReason};
use orbitope_model::{Col, Problem};

use self::log::{Derivation, Id, Literal, ProofWriter};
use self::opb::Opb;
use crate::Unsupported;
use crate::recognise::Scope;
use crate::reduce::Dominance;
use crate::reformulation::Reformulation;

/// Why no proof was written.
#[derive(Debug, thiserror::Error)]
pub enum ProofError {
    /// The 0/1 search cannot solve the problem.
    #[error("proofs are for 0/1 covering and packing models, and this is not one, as {0}")]
    Unsupported(#[from] Unsupported),
    /// The named variable's own bounds allow more than two values.
    #[error("a proof needs 0/1 variables, and the bounds of {0} allow more than two values")]
    NonBinaryVariable(String),
    /// The named row's coefficients are not small multiples of one unit.
    #[error(
        "a proof needs integer coefficients, and those of row {0} cannot be scaled to integers"
    )]
    FractionalRow(String),
    /// The result given does not hold in exact arithmetic.
    #[error("the result holds within tolerances at best, and a proof must be exact")]
    Inexact,
    /// A multiplier in the proof outgrew 64 bits.
    #[error("the proof needs numbers that are too large")]
    Overflow,
    /// Time ran out, or the user interrupted.
    #[error("stopped before the proof was complete")]
    Stopped(StopReason),
    /// The proof could not be written.
    #[error("cannot write the file: {0}")]
    Io(#[from] io::Error),
}

/// A problem whose result can be proved.
pub struct Prover<'a> {
    opb: Opb<'a>,
    /// `None` if there is no solution.
    model: Option<Reformulation>,
}

impl<'a> Prover<'a> {
    /// Fails with the reason if no proof can be written for `problem`. It does no search.
    pub fn new(problem: &'a Problem, stop: &Stop) -> Result<Self, ProofError> {
        let opb = Opb::new(problem)?;
        let model = match (
            Reformulation::with_options(&opb.integer_problem, Scope::Packing, Dominance::Off, stop),
            stop.check(),
        ) {
            (Err(Unsupported::Stopped), Err(reason)) => {
                return Err(ProofError::Stopped(reason));
            }
            (model, _) => model?,
        };
        Ok(Self { opb, model })
    }

    /// Writes the problem as an OPB file.
    pub fn write_model(&self, out: &mut dyn Write) -> io::Result<()> {
        self.opb.write(out)
    }

    /// Writes a proof that `optimum` is optimal or, without one, that there is no solution.
    pub fn write_proof(
        &self,
        optimum: Option<&IndexVec<Col, f64>>,
        stop: &Stop,
        out: &mut dyn Write,
    ) -> Result<(), ProofError> {
        let mut log = ProofWriter::start(out, self.opb.constraint_count())?;
        let bound = match (&self.model, optimum) {
            (None, None) => "INF".to_owned(),
            (Some(model), Some(optimum)) => {
                let (bits, objective) = self.opb.solution(optimum).ok_or(ProofError::Inexact)?;
                refute_improvement(model, &bits, stop, &mut log)?;
                objective.to_string()
            }
            _ => return Err(ProofError::Inexact),
        };
        log.add_rup_clause([])?;
        Ok(log.write_conclusion(&bound)?)
    }
}

/// Derives a constraint that unit propagation refutes, from the assumption that `bits` is not
/// optimal.
fn refute_improvement(
    model: &Reformulation,
    bits: &IndexVec<Col, f64>,
    stop: &Stop,
    log: &mut ProofWriter,
) -> Result<(), ProofError> {
    let lemmas: Vec<Id> = (0..model.components.len())
        .map(|index| bound_component(model, index, bits, stop, log))
        .collect::<Result<_, _>>()?;
    let mut sum = Derivation::from_constraint(
        log.solution(bits.enumerated().map(|(col, &bit)| Literal::new(col, bit)))?,
    );
    let scale = model.translation.gain_per_weight as u64;
    lemmas.into_iter().for_each(|lemma| sum.add(&Derivation::from_constraint(lemma), scale));
    log.add_derivation(&sum)?;
    Ok(())
}

/// Proves that no solution of a component outweighs the one in `bits`.
///
/// The checker deletes nothing within a proof by contradiction. So a new variable, `is_improved`, is
/// defined to say that the solution is heavier, and the search refutes that.
fn bound_component(
    model: &Reformulation,
    index: usize,
    bits: &IndexVec<Col, f64>,
    stop: &Stop,
    log: &mut ProofWriter,
) -> Result<Id, ProofError> {
    let component = &model.components[index];
    let packing = &component.packing;
    let choices = component.origins.iter().map(|&item| model.translation.choices[item as usize]);
    let excluded: Vec<Literal> = choices.map(|(col, bit)| !Literal::new(col, bit)).collect();
    let rows = packing
        .rows
        .iter()
        .map(|row| log.add_rup_clause(row.iter().map(|&item| excluded[item as usize])));
    let root = tree::Node::new(packing.clone(), excluded.clone(), rows.collect::<Result<_, _>>()?);

    let optimum = model.build_solution(bits, component).weight;
    let is_improved = Literal::new(Col::new(bits.len() + index), 1.0);
    let losses = || packing.weights.iter().copied().zip(excluded.iter().copied());
    let gains = losses().map(|(weight, excluded)| (weight, !excluded));
    let improvement_constraint = log.define_variable(is_improved, gains, optimum + 1)?;
    let lemma = log.define_variable(!is_improved, losses(), packing.total_weight() - optimum)?;
    tree::Refutation { log, stop, improvement_constraint, path: vec![!is_improved] }
        .refute_node(&root, optimum)?;
    Ok(lemma)
}
