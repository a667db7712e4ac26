//! Branch-and-cut for mixed-integer programs.
//!
//! ```
//! use orbitope_base::Stop;
//! use orbitope_mip::{BranchAndCut, Settings};
//! use orbitope_model::{Bounds, EventCallback, Problem, Status, Term, Variable};
//! use orbitope_search::{SearchContext, SearchModel, SolveRequest, SubsolverList, run_search};
//!
//! // Pay 11 with as few coins of 3 and 4 as possible.
//! let mut problem = Problem::default();
//! let coins = [3.0, 4.0].map(|coefficient| {
//!     let col = problem.add_variable("", Variable::integer(Bounds::at_least(0.0), 1.0));
//!     Term { col, coefficient }
//! });
//! problem.add_row("sum", Bounds::exactly(11.0), coins);
//!
//! let (model, request) = (SearchModel::new(&problem), SolveRequest::default());
//! let mut subsolvers = SubsolverList::default();
//! subsolvers.push(BranchAndCut::new(&model, Settings::default())?);
//! let (stop, mut listener) = (Stop::default(), EventCallback(drop));
//! let context = SearchContext::new(&stop, &mut listener);
//! let outcome = run_search(&model, &request, subsolvers, context).outcome;
//! assert_eq!((outcome.status, outcome.values.unwrap().to_vec()), (Status::Optimal, vec![1.0, 2.0]));
//! # Ok::<(), orbitope_search::Unsupported>(())
//! ```
//!
//! To read the code, start with `subsolver.rs`, then `root.rs` and `worker.rs`.
//!
//! | module | job |
//! |---|---|
//! | `subsolver` | the phases of a solve, as tasks for the scheduler |
//! | `presolve`, `components` | the first phase, repeated at each restart |
//! | `root` | the first LP, rounds of cuts and the first heuristics |
//! | `tree` | the open nodes, and their distribution over threads |
//! | `worker` | one thread's node loop |
//! | `node_solver`, `relaxation` | one thread's bounds and LP |
//! | `branching`, `cuts`, `heuristics`, `symmetry`, `reduced_cost` | what a node can do |
//! | `candidate`, `huge_values` | turn an LP solution into a checked solution |
//! | `sub_mip`, `starts`, `warm_start` | recursive solves, and the data that they and restarts inherit |
//! | `debug_solution` | the debug check against a known optimum |
//!
//! Objective values in this crate are minimised and include the constant. A work unit is roughly
//! a nanosecond.
//!
//! Source: Achterberg, "Constraint Integer Programming" (2007).

mod accumulator;
mod branching;
mod candidate;
mod components;
mod cuts;
mod debug_solution;
mod heuristics;
mod huge_values;
mod node_solver;
mod packed_basis;
mod presolve;
mod reduced_cost;
mod relaxation;
mod root;
mod safe_range;
mod settings;
mod starts;
mod sub_mip;
mod subsolver;
mod symmetry;
mod tree;
mod warm_start;
mod worker;

pub use crate::settings::Settings;
pub use crate::starts::StartCompletion;
pub use crate::sub_mip::create_sub_mip_solver;
pub use crate::subsolver::BranchAndCut;
