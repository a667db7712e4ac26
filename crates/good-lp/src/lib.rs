//! Orbitope as a solver for [good_lp](https://docs.rs/good_lp). It runs in the same process.
//!
//! ```
//! use good_lp::{Solution, SolverModel, constraint, variables};
//! use orbitope_good_lp::orbitope;
//!
//! variables! { problem: 0 <= tables (integer); 0 <= chairs (integer) <= 10; }
//! let solution = problem
//!     .maximise(9 * tables + 3 * chairs)
//!     .using(orbitope)
//!     .with(constraint!(4 * tables + chairs <= 41))
//!     .solve()?;
//! assert_eq!((solution.value(tables), solution.value(chairs)), (8.0, 9.0));
//! # Ok::<(), good_lp::ResolutionError>(())
//! ```

mod capture;

use good_lp::constraint::ConstraintReference;
use good_lp::solvers::lp_solvers::{LpSolution, LpSolver, Model as Recording};
use good_lp::solvers::{MipGapError, SolutionStatus, WithTimeLimit};
use good_lp::variable::UnsolvedProblem;
use good_lp::{
    Constraint, IntoAffineExpression, ModelWithSOS1, ProblemVariables, ResolutionError, Solution,
    SolverModel, Variable, WithInitialSolution, WithMipGap,
};
use orbitope::{General, Idx, ParameterError, Parameters, Solved, SosKind, Status, Var};

use crate::capture::Capture;

/// The solver, to pass to `using`.
pub fn orbitope(problem: UnsolvedProblem) -> OrbitopeProblem {
    let capture = Capture::default();
    OrbitopeProblem {
        recording: problem.using(LpSolver(capture.clone())),
        capture,
        parameters: Parameters::default(),
        start: Vec::new(),
        sets: Vec::new(),
    }
}

/// The values given with `VariableDefinition::initial`, to pass to `with_initial_solution`.
/// good_lp shows those values only to its built-in solvers, so [`orbitope`] cannot read them.
pub fn collect_initial_values(variables: &ProblemVariables) -> Vec<(Variable, f64)> {
    let definitions = variables.iter_variables_with_def();
    definitions
        .filter_map(|(variable, definition)| Some((variable, definition.get_initial()?)))
        .collect()
}

/// A problem to which constraints and options are added before it is solved.
pub struct OrbitopeProblem {
    recording: Recording<Capture>,
    capture: Capture,
    parameters: Parameters,
    start: Vec<(Variable, f64)>,
    sets: Vec<Vec<(Variable, f64)>>,
}

/// The best solution found.
pub struct OrbitopeSolution {
    indices: LpSolution,
    solved: Solved,
}

fn to_var(indices: &LpSolution, variable: Variable) -> Var {
    Var::new(indices.value(variable) as usize)
}

impl OrbitopeProblem {
    /// Sets any of Orbitope's parameters.
    pub fn with_parameter(mut self, name: &str, value: f64) -> Result<Self, ParameterError> {
        self.parameters.set(name, value)?;
        Ok(self)
    }
}

impl SolverModel for OrbitopeProblem {
    type Solution = OrbitopeSolution;
    type Error = ResolutionError;

    fn add_constraint(&mut self, constraint: Constraint) -> ConstraintReference {
        self.recording.add_constraint(constraint)
    }

    fn solve(self) -> Result<OrbitopeSolution, ResolutionError> {
        let indices = self.recording.solve()?;
        let mut model = self.capture.take_model();
        for (variable, value) in self.start {
            model.set_start(to_var(&indices, variable), Some(value));
        }
        for set in self.sets {
            let members = set.iter().map(|&(member, weight)| (to_var(&indices, member), weight));
            let set = General::Sos(SosKind::One, members.collect());
            model.add_general("set", set).map_err(|error| error.to_string())?;
        }
        let solved = model.solve(&self.parameters).map_err(|error| error.to_string())?;
        match (solved.status(), solved.objective()) {
            (Status::Infeasible, _) => Err(ResolutionError::Infeasible),
            (Status::Unbounded, _) => Err(ResolutionError::Unbounded),
            (status, None) => Err(format!("no solution was found: {status:?}").into()),
            _ => Ok(OrbitopeSolution { indices, solved }),
        }
    }

    fn name() -> &'static str {
        "Orbitope"
    }
}

impl WithTimeLimit for OrbitopeProblem {
    fn with_time_limit<T: Into<f64>>(self, seconds: T) -> Self {
        self.with_parameter("TimeLimit", seconds.into().max(0.0))
            .expect("a non-negative time limit is valid")
    }
}

impl WithMipGap for OrbitopeProblem {
    fn mip_gap(&self) -> Option<f32> {
        Some(self.parameters.mip_gap() as f32).filter(|&gap| gap > 0.0)
    }

    fn with_mip_gap(self, gap: f32) -> Result<Self, MipGapError> {
        if gap.is_infinite() {
            return Err(MipGapError::Infinite);
        }
        self.with_parameter("MIPGap", gap.into()).map_err(|_| MipGapError::Negative)
    }
}

impl WithInitialSolution for OrbitopeProblem {
    fn with_initial_solution(self, solution: impl IntoIterator<Item = (Variable, f64)>) -> Self {
        Self { start: solution.into_iter().collect(), ..self }
    }
}

impl ModelWithSOS1 for OrbitopeProblem {
    fn add_sos1<I: IntoAffineExpression>(&mut self, variables_and_weights: I) {
        self.sets.push(variables_and_weights.linear_coefficients().into_iter().collect());
    }
}

impl Solution for OrbitopeSolution {
    /// good_lp has statuses only for gap and time limits, so every other limit maps to `TimeLimit`.
    fn status(&self) -> SolutionStatus {
        match self.solved.status() {
            Status::Optimal => SolutionStatus::Optimal,
            Status::GapLimit => SolutionStatus::GapLimit,
            _ => SolutionStatus::TimeLimit,
        }
    }

    fn value(&self, variable: Variable) -> f64 {
        self.solved
            .value(to_var(&self.indices, variable))
            .expect("`solve` has checked that a solution exists")
    }
}
