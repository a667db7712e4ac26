//! The one table of public parameters. The command line and `docs/parameters.md` come from it.

use std::ops::RangeInclusive;

/// A public parameter: a row of [`PARAMETERS`]. Names and values are Gurobi's.
#[derive(Debug)]
pub struct Parameter {
    /// The name, in its usual spelling.
    pub name: &'static str,
    /// The value when it is not set.
    pub default: f64,
    /// The values allowed.
    pub range: RangeInclusive<f64>,
    /// Whether only integers are allowed.
    pub is_integer: bool,
    /// What it does.
    pub help: &'static str,
}

/// Declares [`PARAMETERS`] and, from the same rows, a typed getter for each.
macro_rules! parameters {
    ($($name:ident, $getter:ident: $type:ty = $default:expr, $range:expr, $help:literal;)*) => {
        /// Every parameter.
        pub static PARAMETERS: &[Parameter] = &[$(Parameter {
            name: stringify!($name),
            default: $default,
            range: $range,
            is_integer: 0.5 as $type == 0 as $type,
            help: $help,
        }),*];

        enum ParameterIndex { $($name),* }

        impl Parameters {
            $(#[doc = $help]
            pub fn $getter(&self) -> $type {
                self.values[ParameterIndex::$name as usize] as $type
            })*
        }
    };
}

parameters! {
    Threads, threads: usize = 0.0, 0.0..=1024.0,
    "Number of threads; 0 uses all cores.";

    TimeLimit, time_limit: f64 = f64::INFINITY, 0.0..=f64::INFINITY,
    "Seconds after which to stop with the best solution so far, reading included.";

    MIPGap, mip_gap: f64 = 0.0, 0.0..=f64::INFINITY,
    "Stop once |objective - bound| is at most this fraction of |objective|; 0 proves the optimum.";

    MIPGapAbs, mip_gap_abs: f64 = 0.0, 0.0..=f64::INFINITY,
    "Stop once |objective - bound| is at most this.";

    NodeLimit, node_limit: f64 = f64::INFINITY, 0.0..=f64::INFINITY,
    "Number of search nodes after which to stop.";

    IterationLimit, iteration_limit: f64 = f64::INFINITY, 0.0..=f64::INFINITY,
    "Number of simplex iterations after which to stop.";

    WorkLimit, work_limit: f64 = f64::INFINITY, 0.0..=f64::INFINITY,
    "Counted work after which to stop, summed over threads. A unit is roughly a second on one thread, and unlike TimeLimit the result repeats.";

    SolutionLimit, solution_limit: u64 = 2_000_000_000.0, 1.0..=2_000_000_000.0,
    "Number of improving solutions after which to stop.";

    MemLimit, mem_limit: f64 = f64::INFINITY, 0.0..=f64::INFINITY,
    "Gigabytes by which the process may grow before the solve stops with the best solution so far.";

    Cutoff, cutoff: f64 = f64::INFINITY, f64::NEG_INFINITY..=f64::INFINITY,
    "Ignore solutions whose objective value is worse than this; infinite values ignore none. With several objectives it applies to the highest priority.";

    BestObjStop, best_obj_stop: f64 = f64::NEG_INFINITY, f64::NEG_INFINITY..=f64::INFINITY,
    "Stop at a solution at least this good; infinite values never stop.";

    BestBdStop, best_bd_stop: f64 = f64::INFINITY, f64::NEG_INFINITY..=f64::INFINITY,
    "Stop once no solution can be better than this; infinite values never stop.";

    FeasibilityTol, feasibility_tol: f64 = 1e-6, 1e-9..=1e-2,
    "Maximum violation of a row or a bound in a solution.";

    IntFeasTol, int_feas_tol: f64 = 1e-6, 1e-9..=1e-1,
    "Distance from an integer within which an LP value is rounded before it is branched on. Reported integers are always exact.";

    OptimalityTol, optimality_tol: f64 = 1e-6, 1e-9..=1e-2,
    "Maximum violation of the sign of a reduced cost in an optimal basis.";

    PoolSolutions, pool_solutions: usize = 10.0, 1.0..=2_000_000_000.0,
    "Number of solutions to keep.";

    PoolSearchMode, pool_search_mode: u8 = 0.0, 0.0..=2.0,
    "0 keeps the solutions that the search finds; 1 and 2 find the best PoolSolutions.";

    PoolGap, pool_gap: f64 = f64::INFINITY, 0.0..=f64::INFINITY,
    "Keep no solution that is worse than the best by more than this fraction.";

    PoolGapAbs, pool_gap_abs: f64 = f64::INFINITY, 0.0..=f64::INFINITY,
    "Keep no solution that is worse than the best by more than this.";

    LazyConstraints, lazy_constraints: u8 = 0.0, 0.0..=1.0,
    "1 lets a callback add rows, and switches off the reductions that those could make wrong.";

    Engine, engine: i8 = -1.0, -1.0..=4.0,
    "For models with integer variables: -1 runs every engine that applies; 0 branch-and-cut, 1 the 0/1 search, 2 clause learning, 3 feasibility jump and 4 large-neighbourhood search run alone.";

    Method, method: i8 = -1.0, -1.0..=5.0,
    "For linear programs: 0 primal simplex, 1 dual simplex, 2 barrier; other values choose.";

    Presolve, presolve: i8 = -1.0, -1.0..=2.0,
    "0 switches presolve off.";

    Cuts, cuts: i8 = -1.0, -1.0..=3.0,
    "0 switches cutting planes off.";

    Heuristics, heuristics: f64 = 0.05, 0.0..=1.0,
    "Fraction of the work to spend on primal heuristics while they find nothing. After a new solution they get more.";

    Symmetry, symmetry: i8 = -1.0, -1.0..=2.0,
    "Use of the model's symmetry: -1 automatic, 0 off, 1 conservative, 2 aggressive.";

    ClauseLearning, clause_learning: i8 = -1.0, -1.0..=1.0,
    "Work for clause learning, which uses no LP: -1 automatic, 0 none, 1 nearly all, where it applies.";

    Seed, seed: u64 = 0.0, 0.0..=2_000_000_000.0,
    "Seed for the solver's random choices. It may change which optimal solution is found.";
}

impl Parameter {
    /// The values allowed, in words.
    pub fn describe_range(&self) -> String {
        let kind = if self.is_integer { "an integer" } else { "a number" };
        match (self.range.start(), *self.range.end()) {
            (&f64::NEG_INFINITY, f64::INFINITY) => kind.to_owned(),
            (min, f64::INFINITY) => format!("{kind}, {min} or more"),
            (min, max) => format!("{kind} from {min} to {max}"),
        }
    }

    /// Finds a parameter, ignoring case and underscores.
    pub fn find_by_name(name: &str) -> Result<&'static Self, ParameterError> {
        find_index(name).map(|index| &PARAMETERS[index])
    }

    /// Reads a value and checks that it is allowed.
    pub fn parse(&self, text: &str) -> Result<f64, ParameterError> {
        let value = text.trim().parse().ok().filter(|&value| self.is_allowed(value));
        value.ok_or_else(|| self.make_value_error(text))
    }

    fn is_allowed(&self, value: f64) -> bool {
        self.range.contains(&value) && (!self.is_integer || value.fract() == 0.0)
    }

    fn make_value_error(&self, value: impl ToString) -> ParameterError {
        let (name, allowed, value) = (self.name, self.describe_range(), value.to_string());
        ParameterError::InvalidValue { name, allowed, value }
    }
}

fn find_index(name: &str) -> Result<usize, ParameterError> {
    let normalized_name = name.replace('_', "");
    let found =
        PARAMETERS.iter().position(|known| known.name.eq_ignore_ascii_case(&normalized_name));
    found.ok_or_else(|| ParameterError::Unknown(name.to_owned()))
}

/// A value indefinitelyy parameter, each within its range.
///
/// ```
/// let mut parameters = orbitope::Parameters::default();
/// parameters.set("time_limit", 60.0)?;
/// assert_eq!(parameters.get("TimeLimit")?, 60.0);
/// assert!(parameters.set("Threads", 1.5).is_err());
/// # Ok::<(), orbitope::ParameterError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Parameters {
    /// In the order of [`PARAMETERS`].
    values: Vec<f64>,
}

impl Default for Parameters {
    fn default() -> Self {
        Self { values: PARAMETERS.iter().map(|parameter| parameter.default).collect() }
    }
}

impl Parameters {
    /// Sets a parameter. Case and underscores in `name` are ignored.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), ParameterError> {
        let index = find_index(name)?;
        if !PARAMETERS[index].is_allowed(value) {
            return Err(PARAMETERS[index].make_value_error(value));
        }
        self.values[index] = value;
        Ok(())
    }

    /// A parameter's value. Case and underscores in `name` are ignored.
    pub fn get(&self, name: &str) -> Result<f64, ParameterError> {
        find_index(name).map(|index| self.values[index])
    }

    /// Returns the defaults, except for the parameters in `names`, which keep their values.
    pub(crate) fn copy_selected<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut copy = Self::default();
        for name in names {
            let index = find_index(name).expect("the name is in PARAMETERS");
            copy.values[index] = self.values[index];
        }
        copy
    }

    /// The parameters that differ from their defaults, with their values.
    pub fn list_changed(&self) -> impl Iterator<Item = (&'static Parameter, f64)> {
        let all = PARAMETERS.iter().zip(self.values.iter().copied());
        all.filter(|(parameter, value)| parameter.default != *value)
    }
}

/// Why a parameter cannot be set.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ParameterError {
    /// No parameter has this name.
    #[error("there is no parameter `{0}`; the parameters are {names}", names = join_names())]
    Unknown(String),
    /// The value is not one that the parameter allows.
    #[error("{name} must be {allowed}, not `{value}`")]
    InvalidValue {
        /// The parameter's name.
        name: &'static str,
        /// The values allowed, in words.
        allowed: String,
        /// The rejected value.
        value: String,
    },
}

fn join_names() -> String {
    PARAMETERS.iter().map(|parameter| parameter.name).collect::<Vec<_>>().join(", ")
}
