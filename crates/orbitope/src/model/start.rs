//! Partial solutions: reading them from files, and completing them.

use std::path::Path;

use orbitope_base::IndexVec;
use orbitope_check::check;
use orbitope_files::{Diagnostic, Source};
use orbitope_formats::read_start;
use orbitope_model::{Assignment, Bounds, EventCallback, Hints, Problem, Term};

use super::{Model, ModelError, Var};
use crate::settings::apply_tolerances;
use crate::{Job, Parameters, Solution, engine, save_solution};

/// The node limit of the sub-MIP that completes a partial solution: Gurobi's default `SubMIPNodes`.
const COMPLETION_NODE_LIMIT: f64 = 500.0;

/// Reads a start file (.mst). A variable of `problem` that the file does not list has no value.
pub fn load_start(path: &Path, problem: &Problem) -> Result<Vec<Option<f64>>, Diagnostic> {
    read_start(&Source::read(path)?, problem)
}

impl Model {
    /// Writes a solution file that lists only the variables in `values`.
    pub fn save_values(
        &self,
        values: &[(Var, f64)],
        objective: f64,
        path: &Path,
    ) -> Result<(), Diagnostic> {
        let mut listed = Problem::default();
        for &(var, _) in values {
            listed.add_variable(self.var_name(var), self.variable(var));
        }
        let values = values.iter().map(|&(_, value)| value).collect();
        save_solution(&listed, &Solution { objective, values }, path)
    }

    /// Searches briefly for the best solution that agrees with `assignment`. Of `job`, only the
    /// deadline, the interrupt and the tolerances apply, so a callback can pass the running job.
    pub fn complete_solution(
        &self,
        assignment: &Assignment,
        job: &Job,
    ) -> Result<Option<Solution>, ModelError> {
        let mut problem = apply_tolerances(&*self.to_problem()?, job.parameters()).into_owned();
        let mut given = IndexVec::from(vec![None; problem.variables().len()]);
        for &(col, value) in assignment {
            let is_integer = problem.variables()[col].kind.is_integer();
            given[col] = Some(if is_integer { value.round() } else { value });
        }
        if let Some(values) = given.iter().copied().collect::<Option<Vec<f64>>>() {
            let report = check(&problem, &values);
            let solution = Solution { objective: report.objective, values: values.into() };
            return Ok(report.violations.is_empty().then_some(solution));
        }
        // Rows, unlike new bounds, leave each variable's own domain in force.
        for (col, value) in given.enumerated().filter_map(|(col, &value)| Some((col, value?))) {
            problem.add_row("", Bounds::exactly(value), [Term { col, coefficient: 1.0 }]);
        }
        let mut parameters = Parameters::default();
        for (name, value) in [("Threads", 1.0), ("NodeLimit", COMPLETION_NODE_LIMIT)] {
            parameters.set(name, value).expect("the value is within range");
        }
        let callback = &mut EventCallback(drop);
        Ok(engine::solve_problem(
            &problem,
            &Hints::default(),
            &parameters,
            job.stop(),
            callback,
            None,
        )?
        .solution)
    }
}
