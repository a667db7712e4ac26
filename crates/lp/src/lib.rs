//! Solves linear programs: presolve, then the simplex or the barrier method, then a check.
//!
//! Every status is verified on the original problem. Integrality, special ordered sets and
//! indicators are ignored. To read the code, start with `driver.rs`.
//!
//! ```
//! use orbitope_base::Stop;
//! use orbitope_lp::{Settings, solve_lp};
//! use orbitope_model::{Bounds, Problem, Status, Term, Variable};
//!
//! let mut problem = Problem::default();
//! let x = problem.add_variable("x", Variable::continuous(Bounds::new(0.0, 3.0), 1.0));
//! let y = problem.add_variable("y", Variable::continuous(Bounds::at_least(0.0), 3.0));
//! let terms = [x, y].map(|col| Term { col, coefficient: 1.0 });
//! let demand = problem.add_row("demand", Bounds::at_least(4.0), terms);
//!
//! let solution = solve_lp(&problem, &Settings::default(), &Stop::default(), &mut |_| {});
//! assert_eq!(solution.status, Status::Optimal);
//! let vertex = solution.basic_solution.unwrap();
//! assert_eq!((vertex.values[y], vertex.duals[demand], vertex.reduced_costs[x]), (1.0, 3.0, -2.0));
//! ```

mod barrier;
mod certificate;
mod concurrent;
mod detached;
mod driver;
mod method_selection;
mod monitor;
mod optimality;
mod verification;

use orbitope_base::{Stop, WorkClock};
use orbitope_model::{BasicSolution, Event, Feature, Problem, Status};
use orbitope_simplex::{Algorithm, Simplex};

pub use crate::certificate::Certificate;
use crate::monitor::Monitor;
pub use crate::optimality::remove_costly_roundoff;

/// The features that a problem may have. Only its bounds, rows and objective are read, so the
/// caller enforces these features, for example by fixing variables.
const IGNORED_FEATURES: &[Feature] = &[
    Feature::IntegerVariables,
    Feature::SemiVariables,
    Feature::SpecialOrderedSets,
    Feature::IndicatorConstraints,
];

/// The LP algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// The dual simplex method, or the barrier method if its estimated work is lower.
    #[default]
    Automatic,
    /// The primal simplex method.
    Primal,
    /// The dual simplex method.
    Dual,
    /// The barrier method, with crossover to a basis.
    Barrier,
}

impl Method {
    fn to_algorithm(self) -> Algorithm {
        if self == Self::Primal { Algorithm::Primal } else { Algorithm::Dual }
    }
}

/// The options and limits of a solve.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The method.
    pub method: Method,
    /// Whether to reduce the problem first.
    pub presolve: bool,
    /// With more than one thread, the automatic method runs the simplex and barrier methods
    /// concurrently on a large problem.
    pub thread_count: usize,
    /// Receives lower bounds on the final [`Statistics::work`] during the solve.
    pub work_clock: WorkClock,
    /// The solve ends with [`Status::WorkLimit`] once [`Statistics::work`] reaches this value.
    pub work_limit: u64,
    /// The solve ends with [`Status::IterationLimit`] once [`Statistics::simplex_iterations`]
    /// reaches this value.
    pub iteration_limit: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Automatic,
            presolve: true,
            thread_count: 1,
            work_clock: WorkClock::default(),
            work_limit: u64::MAX,
            iteration_limit: u64::MAX,
        }
    }
}

/// The result of a solve.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// How the solve ended.
    pub status: Status,
    /// The optimum or, if the problem is unbounded, a feasible vertex.
    pub basic_solution: Option<BasicSolution>,
    /// If the status is optimal, a dual bound that is valid despite rounding.
    pub dual_bound: Option<f64>,
    /// The proof, if the problem is infeasible or unbounded.
    pub certificate: Option<Certificate>,
    /// The iterations and the work of the solve.
    pub statistics: Statistics,
}

/// The counters of a solve. In a concurrent solve, they are those of the method that won.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Iterations of the simplex method and pivots of crossover.
    pub simplex_iterations: u64,
    /// Iterations of the barrier method.
    pub barrier_iterations: u64,
    /// The work of both methods, in the units of [`Simplex::statistics`].
    pub work: u64,
}

/// Solves a linear program from scratch.
///
/// # Panics
/// If `problem` has a feature that is not in `IGNORED_FEATURES`.
pub fn solve_lp(
    problem: &Problem,
    settings: &Settings,
    stop: &Stop,
    on_event: &mut dyn FnMut(Event),
) -> Solution {
    run_monitored(problem, settings, stop, on_event, |monitor| {
        driver::solve_cold(problem, settings, monitor)
    })
}

/// Solves `problem` from the basis of `simplex`, which must hold the same problem.
/// It uses the primal simplex method if `settings.method` asks for it, and otherwise the dual.
pub fn solve_from_basis(
    problem: &Problem,
    simplex: &mut Simplex,
    settings: &Settings,
    stop: &Stop,
    on_event: &mut dyn FnMut(Event),
) -> Solution {
    run_monitored(problem, settings, stop, on_event, |monitor| {
        verification::solve_and_verify(problem, simplex, settings.method.to_algorithm(), monitor)
    })
}

fn run_monitored(
    problem: &Problem,
    settings: &Settings,
    stop: &Stop,
    on_event: &mut dyn FnMut(Event),
    solve: impl FnOnce(&mut Monitor) -> Solution,
) -> Solution {
    // The caller selects the engine by features, so an unsupported feature here is a bug.
    if let Err(feature) = problem.detect_features().check_supported(IGNORED_FEATURES) {
        panic!("the LP solver does not support {feature}");
    }
    if let Some(proof) = Certificate::from_empty_bounds(problem) {
        return Solution::from_infeasibility_proof(proof);
    }
    let mut monitor = Monitor::new(settings, stop, on_event);
    let mut solution = solve(&mut monitor);
    if let (Some(vertex), Some(bound)) = (&mut solution.basic_solution, &mut solution.dual_bound) {
        *bound += optimality::remove_costly_roundoff(problem, &mut vertex.values);
    }
    settings.work_clock.advance_to(monitor.statistics.work);
    monitor.log_iterations(true);
    Solution { statistics: monitor.statistics, ..solution }
}
