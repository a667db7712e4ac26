//! A search for integer programs that learns clauses from conflicts and uses no LP.
//!
//! It suits problems with a weak LP relaxation: exact covers, assignments and schedules.
//!
//! ```
//! use orbitope_cdcl::{Search, Settings};
//! use orbitope_model::{Bounds, Problem, Term, Variable};
//!
//! // Pay 11 with as few coins of 3 and 4 as possible.
//! let mut problem = Problem::default();
//! let coins = [3.0, 4.0].map(|coefficient| {
//!     let col = problem.add_variable("", Variable::integer(Bounds::at_least(0.0), 1.0));
//!     Term { col, coefficient }
//! });
//! problem.add_row("sum", Bounds::exactly(11.0), coins);
//!
//! let mut search = Search::new(&problem, Settings::default(), f64::INFINITY).unwrap();
//! let solution = search.run_step(1_000_000, 1).unwrap();
//! assert_eq!((solution.to_vec(), search.dual_bound()), (vec![1.0, 2.0], 3.0));
//! ```
//!
//! | module | job |
//! |---|---|
//! | `grid`, `integer_model` | scale the problem to integers |
//! | `encoding` | turns rows into clauses, at-most-one sets and inequalities |
//! | `solver` | one thread's loop; propagation and conflict analysis are `orbitope_propagate`'s |
//! | `branching`, `activity`, `schedule` | decision heuristics, restarts and mode switching |
//! | `cores` | core-guided bounds on the objective |
//! | `path` | the state of an enumeration |
//! | `symmetry` | symmetry-breaking clauses |
//! | `search` | runs solvers in parallel, and shares solutions and clauses between them |
//!
//! Objective values here are to be minimised and include the constant. Work is counted in
//! deterministic units of roughly a nanosecond, so a run repeats exactly.
//!
//! Source: Ohrimenko, Stuckey and Codish, "Propagation via lazy clause generation" (2009).

mod activity;
mod branching;
mod cores;
mod encoding;
mod grid;
mod integer_model;
mod path;
mod schedule;
mod search;
mod solver;
mod symmetry;

pub use search::{Search, Settings};
pub use symmetry::SymmetryDetector;
