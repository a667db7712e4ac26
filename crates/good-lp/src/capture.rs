//! Extracts a problem from good_lp.
//!
//! good_lp exposes its problems only to its own back ends. The one that supports external solvers
//! passes linear expressions as text, which is exact, and receives values as `f32`, which is not.
//! That back end therefore receives each variable's index as its value, and the solution values
//! bypass it.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use lp_solvers::lp_format::{AsVariable, LpObjective, LpProblem, WriteToLpFileFormat};
use lp_solvers::solvers::{Solution, SolverTrait, Status};
use orbitope::{Bounds, Expr, Idx, Model, Sense, Var, Variable};

/// An `f32` represents every index up to this count exactly.
const MAX_VARIABLES: usize = 1 << f32::MANTISSA_DIGITS;

/// A pseudo-solver that only stores the problem that it receives.
#[derive(Clone, Default)]
pub struct Capture(Arc<Mutex<Model>>);

impl Capture {
    pub fn take_model(&self) -> Model {
        std::mem::take(&mut self.0.lock().expect("no code panics while it holds the lock"))
    }
}

impl SolverTrait for Capture {
    fn run<'a, P: LpProblem<'a>>(&self, problem: &'a P) -> Result<Solution, String> {
        let (mut model, mut vars) = (Model::default(), HashMap::new());
        for variable in problem.variables() {
            let bounds = Bounds::new(variable.lower_bound(), variable.upper_bound());
            let create_variable =
                if variable.is_integer() { Variable::integer } else { Variable::continuous };
            let var = model.add_var(variable.name(), create_variable(bounds, 0.0));
            if vars.insert(variable.name().to_owned(), var).is_some() {
                return Err(format!("two variables have the name `{}`", variable.name()));
            }
        }
        if vars.len() > MAX_VARIABLES {
            return Err(format!("good_lp can pass at most {MAX_VARIABLES} variables"));
        }
        model.set_objective(parse_expression(problem.objective(), &vars)?);
        if problem.sense() == LpObjective::Maximize {
            model.set_sense(Sense::Maximize);
        }
        for constraint in problem.constraints() {
            let bounds = match constraint.operator {
                Ordering::Less => Bounds::at_most(constraint.rhs),
                Ordering::Equal => Bounds::exactly(constraint.rhs),
                Ordering::Greater => Bounds::at_least(constraint.rhs),
            };
            model.add_constr("", parse_expression(constraint.lhs, &vars)?.within(bounds));
        }
        *self.0.lock().expect("no code panics while it holds the lock") = model;
        let indices = vars.into_iter().map(|(name, var)| (name, var.index() as f32));
        Ok(Solution::new(Status::Optimal, indices.collect()))
    }
}

/// Parses a linear expression such as `+2 b -0.5 a`.
fn parse_expression(
    sum: impl WriteToLpFileFormat,
    vars: &HashMap<String, Var>,
) -> Result<Expr, String> {
    struct Text<T>(T);

    impl<T: WriteToLpFileFormat> fmt::Display for Text<T> {
        fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
            self.0.to_lp_file_format(out)
        }
    }

    let text = Text(sum).to_string();
    let term = |pair: &[&str]| Some((*vars.get(*pair.get(1)?)?, pair[0].parse().ok()?));
    let terms: Option<_> = Vec::from_iter(text.split_whitespace()).chunks(2).map(term).collect();
    Ok(Expr {
        terms: terms.ok_or_else(|| format!("cannot parse the expression `{text}`"))?,
        constant: 0.0,
    })
}
