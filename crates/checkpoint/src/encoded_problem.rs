//! A problem as integers: exact, and without the names, which no search depends on.

use orbitope_base::Idx;
use orbitope_model::{
    Bounds, Col, Indicator, Problem, Row, Sense, Sos, SosKind, Term, Variable, VariableKind,
};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

const KINDS: [VariableKind; 4] = [
    VariableKind::Continuous,
    VariableKind::Integer,
    VariableKind::SemiContinuous,
    VariableKind::SemiInteger,
];

/// The bits of a floating-point number.
type Bits = u64;

/// A problem in the form that is fingerprinted, and sent to the workers of a cluster.
#[derive(Serialize, Deserialize)]
pub struct EncodedProblem {
    is_maximised: bool,
    constant: Bits,
    /// Lower bound, upper bound, cost, and index in [`KINDS`].
    variables: Vec<[u64; 4]>,
    rows: Vec<EncodedRow>,
    /// 1 or 2, and the members in order.
    sets: Vec<(u64, Vec<u64>)>,
}

#[derive(Serialize, Deserialize)]
struct EncodedRow {
    bounds: [Bits; 2],
    /// Variable and coefficient.
    terms: Vec<[u64; 2]>,
    /// Variable, and the value at which the row applies.
    triggers: Vec<[u64; 2]>,
}

impl EncodedProblem {
    /// Encodes `problem`.
    pub fn from_problem(problem: &Problem) -> Self {
        let bits = |value: f64| (value + 0.0).to_bits();
        let number = |col: Col| col.index() as u64;
        let variables = problem.variables().iter().map(|&Variable { bounds, cost, kind }| {
            let kind = KINDS.iter().take_while(|&&other| other != kind).count();
            [bits(bounds.lower), bits(bounds.upper), bits(cost), kind as u64]
        });
        let rows = problem.row_bounds().enumerated().map(|(row, bounds)| EncodedRow {
            bounds: [bounds.lower, bounds.upper].map(bits),
            terms: Vec::from_iter(
                problem
                    .row_terms(row)
                    .iter()
                    .map(|term| [number(term.col), bits(term.coefficient)]),
            ),
            triggers: Vec::new(),
        });
        let mut rows: Vec<_> = rows.collect();
        for &Indicator { row, trigger, when_one } in &problem.indicators {
            rows[row.index()].triggers.push([number(trigger), when_one.into()]);
        }
        let sets = problem.sos.iter().map(|set| {
            let members = set.members.iter().map(|&(col, _)| number(col));
            (if set.kind == SosKind::One { 1 } else { 2 }, members.collect())
        });
        Self {
            is_maximised: problem.sense == Sense::Maximize,
            constant: bits(problem.objective_constant),
            variables: variables.collect(),
            rows,
            sets: sets.collect(),
        }
    }

    /// The problem that [`from_problem`](Self::from_problem) was given.
    pub fn to_problem(&self) -> Problem {
        let (value, col) = (f64::from_bits, |number: u64| Col::new(number as usize));
        let mut problem = Problem::default();
        problem.sense = if self.is_maximised { Sense::Maximize } else { Sense::Minimize };
        problem.objective_constant = value(self.constant);
        for &[lower, upper, cost, kind] in &self.variables {
            let (bounds, kind) = (Bounds::new(value(lower), value(upper)), KINDS[kind as usize]);
            problem.add_variable("", Variable { bounds, cost: value(cost), kind });
        }
        for EncodedRow { bounds: [lower, upper], terms, triggers } in &self.rows {
            let terms =
                terms.iter().map(|&[at, factor]| Term { col: col(at), coefficient: value(factor) });
            let row: Row = problem.add_row("", Bounds::new(value(*lower), value(*upper)), terms);
            problem.indicators.extend(triggers.iter().map(|&[trigger, when]| Indicator {
                row,
                trigger: col(trigger),
                when_one: when == 1,
            }));
        }
        problem.sos.extend(self.sets.iter().map(|(kind, members)| Sos {
            name: String::new(),
            kind: if *kind == 1 { SosKind::One } else { SosKind::Two },
            members: members.iter().zip(1..).map(|(&at, rank)| (col(at), rank.into())).collect(),
        }));
        problem
    }

    /// Rows, terms and sets count in any order, since a program may take them from a hash table.
    pub(crate) fn compute_fingerprint(mut self) -> u128 {
        let head = [self.is_maximised.into(), self.constant];
        let variables = hash_words(head.iter().chain(self.variables.as_flattened()));
        let rows = self.rows.iter_mut().map(|EncodedRow { bounds, terms, triggers }| {
            terms.sort_unstable();
            triggers.sort_unstable();
            let head = [0, bounds[0], bounds[1], terms.len() as u64];
            hash_words(head.iter().chain(terms.as_flattened()).chain(triggers.as_flattened()))
        });
        let sets =
            self.sets.iter().map(|(kind, members)| hash_words([kind].into_iter().chain(members)));
        rows.chain(sets).fold(variables, u128::wrapping_add)
    }
}

fn hash_words<'a>(words: impl Iterator<Item = &'a u64>) -> u128 {
    xxh3_128(&Vec::from_iter(words.flat_map(|word| word.to_le_bytes())))
}
