//! Reasoning about bounds without an LP: propagation, conflict learning, cliques and probing.
//!
//! A [`Domain`] holds the bounds of every variable. Decide one, propagate, and it deduces others;
//! backtrack, and they are undone.
//!
//! ```
//! use orbitope_model::{Bounds, Problem, Term, Variable};
//! use orbitope_propagate::{Domain, Literal};
//!
//! let mut problem = Problem::default();
//! let [x, y] = ["x", "y"].map(|name| problem.add_variable(name, Variable::binary(0.0)));
//! problem.add_row("one", Bounds::at_most(1.0), [x, y].map(|col| Term { col, coefficient: 1.0 }));
//!
//! let mut domain = Domain::new(&problem);
//! domain.decide_literal(Literal::at_least(x, 1.0)).unwrap();
//! assert_eq!(domain.bounds(y), Bounds::exactly(0.0));
//! domain.backtrack(0);
//! assert_eq!(domain.bounds(y), Bounds::new(0.0, 1.0));
//! ```
//!
//! # Notation
//!
//! A [`View`] is a variable or its negation. An upper bound on a variable is a lower bound on its
//! negation, so there are only lower bounds here, every [`Literal`] reads `view ≥ value`, and every
//! inequality reads `Σ weight·view ≤ limit` with positive weights.

mod analysis;
mod at_most_one;
mod clauses;
mod cliques;
mod conflict_scores;
mod domain;
mod explanation;
mod inequalities;
mod literal;
mod probing;
mod reduction;
mod trail;
mod watches;

pub use analysis::LearnedClause;
pub use cliques::{Cliques, Neighbourhood};
pub use conflict_scores::ConflictScores;
pub use domain::{Conflict, Domain};
pub use inequalities::count_locks;
pub use literal::{Literal, View};
pub use probing::{Equivalence, Implication, Implications, probe_binaries};
