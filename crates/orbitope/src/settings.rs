//! Translating the public parameters into the settings of each engine.

use std::borrow::Cow;
use std::num::NonZero;
use std::thread::available_parallelism;

use orbitope_base::ThreadPool;
use orbitope_bitsearch::{self as bitsearch, SymmetryLevel};
use orbitope_lp as lp;
use orbitope_mip as mip;
use orbitope_model::{Engine, Problem, Tolerances};
use orbitope_search::{Goal, PoolSettings, SearchLimits, SolveRequest};

use crate::Parameters;

/// The internal work units in one unit of `WorkLimit`, which is roughly a second.
pub(crate) const WORK_PER_PUBLIC_UNIT: f64 = 1e9;

/// The parameters that [`apply_tolerances`] reads.
pub(crate) const TOLERANCE_PARAMETERS: [&str; 3] =
    ["FeasibilityTol", "IntFeasTol", "OptimalityTol"];

/// The engine for each value of the parameter `Engine`, from 0.
const SELECTABLE_ENGINES: [Engine; 5] = [
    Engine::BranchAndCut,
    Engine::BitSearch,
    Engine::ClauseLearning,
    Engine::FeasibilityJump,
    Engine::NeighborhoodSearch,
];

/// Returns the engine that is to run alone, if there is one.
pub(crate) fn get_selected_engine(parameters: &Parameters) -> Option<Engine> {
    usize::try_from(parameters.engine()).ok().map(|index| SELECTABLE_ENGINES[index])
}

/// Returns `problem` with the tolerances of `parameters`. It is copied only if they differ.
pub(crate) fn apply_tolerances<'a>(
    problem: &'a Problem,
    parameters: &Parameters,
) -> Cow<'a, Problem> {
    let tolerances = Tolerances {
        feasibility: parameters.feasibility_tol(),
        integrality: parameters.int_feas_tol(),
        optimality: parameters.optimality_tol(),
    };
    let mut problem = Cow::Borrowed(problem);
    if problem.tolerances != tolerances {
        problem.to_mut().tolerances = tolerances;
    }
    problem
}

/// Whether a snapshot can describe the search. It holds no lazy rows and only one solution.
pub(crate) fn supports_snapshots(parameters: &Parameters) -> bool {
    parameters.lazy_constraints() == 0 && parameters.pool_search_mode() == 0
}

/// Returns the maximum difference between `best_objective` and the objective of a pool solution.
pub(crate) fn compute_max_pool_gap(parameters: &Parameters, best_objective: f64) -> f64 {
    parameters.pool_gap_abs().min(parameters.pool_gap() * best_objective.abs())
}

pub(crate) fn create_request(parameters: &Parameters) -> SolveRequest {
    let keep_finite = |value: f64| value.is_finite().then_some(value);
    SolveRequest {
        goal: if parameters.pool_search_mode() > 0 { Goal::BestSolutions } else { Goal::Optimize },
        limits: SearchLimits {
            relative_gap: parameters.mip_gap(),
            absolute_gap: parameters.mip_gap_abs(),
            node_count: parameters.node_limit() as u64,
            iteration_count: parameters.iteration_limit() as u64,
            work: (WORK_PER_PUBLIC_UNIT * parameters.work_limit()) as u64,
            solution_count: parameters.solution_limit(),
            cutoff: keep_finite(parameters.cutoff()),
            objective_stop: keep_finite(parameters.best_obj_stop()),
            bound_stop: keep_finite(parameters.best_bd_stop()),
        },
        pool: PoolSettings {
            size: parameters.pool_solutions(),
            relative_gap: parameters.pool_gap(),
            absolute_gap: parameters.pool_gap_abs(),
        },
        has_lazy_rows: parameters.lazy_constraints() > 0,
        is_presolve_enabled: parameters.presolve() != 0,
        is_symmetry_enabled: parameters.symmetry() != 0,
        heuristic_fraction: parameters.heuristics(),
        seed: parameters.seed(),
        thread_pool: create_thread_pool(parameters),
        ..SolveRequest::default()
    }
}

pub(crate) fn create_mip_settings(parameters: &Parameters) -> mip::Settings {
    mip::Settings { cuts: parameters.cuts() != 0, ..mip::Settings::default() }
}

pub(crate) fn create_lp_settings(parameters: &Parameters) -> lp::Settings {
    lp::Settings {
        method: match parameters.method() {
            0 => lp::Method::Primal,
            1 => lp::Method::Dual,
            2 => lp::Method::Barrier,
            _ => lp::Method::Automatic,
        },
        presolve: parameters.presolve() != 0,
        thread_count: count_threads(parameters),
        work_limit: (WORK_PER_PUBLIC_UNIT * parameters.work_limit()) as u64,
        iteration_limit: parameters.iteration_limit() as u64,
        ..lp::Settings::default()
    }
}

pub(crate) fn create_bitsearch_settings(
    parameters: &Parameters,
    thread_pool: ThreadPool,
) -> bitsearch::Settings {
    bitsearch::Settings {
        thread_pool,
        symmetry: match parameters.symmetry() {
            0 => SymmetryLevel::Off,
            2 => SymmetryLevel::Aggressive,
            _ => SymmetryLevel::Normal,
        },
        seed: parameters.seed(),
        ..Default::default()
    }
}

pub(crate) fn create_thread_pool(parameters: &Parameters) -> ThreadPool {
    ThreadPool::new(count_threads(parameters))
}

pub(crate) fn count_threads(parameters: &Parameters) -> usize {
    match parameters.threads() {
        0 => available_parallelism().map_or(1, NonZero::get),
        thread_count => thread_count,
    }
}
