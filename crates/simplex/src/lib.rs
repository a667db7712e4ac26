//! A warm-started dual and primal simplex method.
//!
//! A [`Simplex`] holds one scaled linear program with its factored basis. After an edit, the next
//! solve starts from the current basis.
//!
//! ```
//! use orbitope_base::Stop;
//! use orbitope_model::{Bounds, Problem, Term, Variable};
//! use orbitope_simplex::{Algorithm, SimplexLimits, Simplex, LpStatus};
//!
//! let mut problem = Problem::default();
//! let x = problem.add_variable("x", Variable::continuous(Bounds::at_least(0.0), 1.0));
//! let y = problem.add_variable("y", Variable::continuous(Bounds::at_least(0.0), 3.0));
//! let terms = [x, y].map(|col| Term { col, coefficient: 1.0 });
//! problem.add_row("demand", Bounds::at_least(4.0), terms);
//!
//! let (limits, stop) = (SimplexLimits::default(), Stop::default());
//! let mut simplex = Simplex::new(&problem);
//! assert_eq!(simplex.solve(Algorithm::Dual, &limits, &stop), LpStatus::Optimal);
//! assert_eq!(simplex.objective(), 4.0);
//!
//! simplex.set_col_bounds(x, Bounds::new(0.0, 3.0));
//! assert_eq!(simplex.solve(Algorithm::Dual, &limits, &stop), LpStatus::Optimal);
//! assert_eq!((simplex.objective(), simplex.statistics().iterations), (6.0, 2));
//! ```
//!
//! # Notation
//!
//! The program is to minimise `c·x` subject to `[A −I]·x = 0` and bounds on `x`. The columns of `A`
//! belong to the *structural* variables. Each row has a *logical* variable, which equals its
//! activity and has its bounds. Inside this crate an index is named for what it counts:
//!
//! | name | counts |
//! |---|---|
//! | `var` | the structural variables, then the logical ones |
//! | `row` | the rows of `A` |
//! | `position` | the columns of the basis `B` |
//! | `slot` | the pivots of the factors of `B` |
//!
//! The *tableau* is `B⁻¹·[A −I]`. To read the code, start with `control.rs`, then `dual/mod.rs`.

mod basis;
mod blocks;
mod break_points;
mod certification;
mod control;
mod crossover;
mod dual;
mod dual_bound;
mod edit;
mod factor;
mod far_bounds;
mod implied_bounds;
mod max_score;
mod movable_columns;
mod point;
mod primal;
mod program;
mod ranging;
mod reduced_costs;
mod refinement;
mod results;
mod scaling;
mod snapshot;
mod tableau_row;
mod tolerances;

use orbitope_base::{Rng, SparseEntry, Stop};
use orbitope_model::{BasisStatus, Problem};

pub use crate::break_points::{BreakPoint, ColOrRow};
pub use crate::control::{Algorithm, LpStatus, ProgressCallback, SimplexLimits, SimplexStatistics};
use crate::dual::{PositionUpdate, RatioTest, SteepestEdge};
use crate::dual_bound::DualBound;
pub use crate::dual_bound::LagrangianBound;
use crate::factor::{Factor, PivotThresholds};
use crate::far_bounds::BoundFilter;
use crate::point::Point;
use crate::primal::Devex;
use crate::program::Program;
pub use crate::ranging::Sensitivity;
use crate::reduced_costs::ReducedCosts;
pub use crate::scaling::{compute_cost_factor, compute_scaling_units};
pub use crate::snapshot::SimplexSnapshot;
use crate::tableau_row::TableauRow;
pub use crate::tolerances::Tolerances;

/// The seed of the perturbations, which makes runs deterministic.
const SEED: u64 = 1947;

/// A linear program with a basis, ready to be solved, edited and solved again.
#[derive(Clone, Debug)]
pub struct Simplex {
    /// The tolerances of the next solve.
    pub tolerances: Tolerances,

    program: Program,
    factor: Factor,
    point: Point,
    duals: ReducedCosts,
    edges: SteepestEdge,
    devex: Devex,
    dual_bound: DualBound,

    // The vectors of the current iteration.
    row: TableauRow,
    column: Vec<SparseEntry>,
    position_updates: Vec<PositionUpdate>,
    ratio_test: RatioTest,

    /// The last solve's unbounded ray, by variable, or its Farkas proof, by row.
    certificate: Vec<SparseEntry>,
    /// If `false`, only the program, the statuses and the saved edge weights are valid.
    is_factored: bool,
    /// An estimate of the error in the values and reduced costs since they were last recomputed.
    drift: f64,
    thresholds: PivotThresholds,
    /// The termination condition of the current solve.
    stop: Option<Stop>,
    rng: Rng,
    iterations: u64,
    /// The number of basis repairs and refactorisations after a failure in the current solve.
    numerical_failure_count: u64,
    /// The work done outside `factor`.
    work: u64,
}

impl Simplex {
    /// Loads the variables, rows, objective and tolerances of `problem`, with the slack basis.
    /// Integrality, special ordered sets and indicators are ignored.
    pub fn new(problem: &Problem) -> Self {
        let program = Program::new(problem);
        let (mut point, mut edges) = (Point::default(), SteepestEdge::default());
        let initial_statuses = program.bounds[..program.column_count()].iter().map(|bounds| {
            if bounds.upper < -bounds.lower { BasisStatus::AtUpper } else { BasisStatus::AtLower }
        });
        point.bound_filter = BoundFilter::new(&program.bounds);
        point.statuses.extend(initial_statuses);
        point.statuses.resize(program.variable_count(), BasisStatus::Basic);
        edges.saved_weights.resize(program.variable_count(), 1.0);
        let mut simplex = Self {
            tolerances: Tolerances::from_problem(problem),
            work: program.pass_work(),
            program,
            factor: Factor::default(),
            point,
            duals: ReducedCosts::default(),
            edges,
            devex: Devex::default(),
            dual_bound: DualBound::default(),
            row: TableauRow::default(),
            column: Vec::new(),
            position_updates: Vec::new(),
            ratio_test: RatioTest::default(),
            certificate: Vec::new(),
            is_factored: false,
            drift: f64::INFINITY,
            thresholds: basis::INITIAL_THRESHOLDS,
            stop: None,
            rng: Rng::with_seed(SEED),
            iterations: 0,
            numerical_failure_count: 0,
        };
        simplex.apply_pending_edits();
        simplex
    }
}
