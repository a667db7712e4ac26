//! Generates the case of a seed.

use orbitope::{Parameters, Problem};
use orbitope_base::Rng;
use orbitope_samples::{
    choose_item, ill_conditioned, linear, magnitudes, mixed, puzzles, side_rows,
};

use super::case::{Case, LAZY_ROW_PREFIX};
use super::parallel;
use super::transform::transform_problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Shape {
    /// Degenerate linear programs
    Linear,
    /// Bounded integer and continuous variables
    Mixed,
    /// Long rows with varied weights
    Knapsacks,
    /// Indicators, special ordered sets and semi-continuous variables
    Conditions,
    /// Covering, packing and partitioning
    Sets,
    /// Packings with a few other rows and defined variables
    SideRows,
    /// Rotating blocks and interchangeable bins, sometimes with one number changed
    Symmetric,
    /// Integer variables without bounds
    Unbounded,
    /// Networks and schedules with a big M of up to 1e9
    BigM,
    /// Coefficients from 1e-3 to 1e6
    Wide,
    /// Right-hand sides of up to 1e13
    Huge,
    /// Rows that a callback adds
    Lazy,
    /// Pools of the best solutions, and enumerations of all optima
    Counts,
    /// A model that is edited between solves
    Edits,
    /// Bounds from 1e6 to 1e19 in place of infinite ones
    FarBounds,
    /// Costs from 1e-6 to 1e11
    Penalties,
    /// Rows with a big M of up to 1e9 that a callback adds
    LazyBigM,
    /// Larger models, each compared with a relaxation of itself
    Metamorphic,
    /// Searches that are long enough to start 16 threads
    Parallel,
}

impl Shape {
    /// `size` is 1 for models that the oracle can solve.
    pub fn generate_case(self, size: usize, rng: &mut Rng) -> Case {
        let digits = if self.is_ill_scaled() || matches!(self, Self::Edits | Self::Parallel) {
            0
        } else {
            2
        };
        let mut problem = transform_problem(self.generate_problem(size, rng), digits, rng);
        let mut parameters = self.generate_parameters(rng);
        if self == Self::Counts {
            parameters.set("PoolSearchMode", 2.0).expect("it is a parameter");
        }
        if self == Self::Parallel {
            parallel::adjust_parameters(&problem, &mut parameters);
        }
        // The other techniques solve a small model before symmetry handling prunes anything.
        if self == Self::Symmetric && rng.bool() {
            for name in ["Presolve", "Cuts", "Heuristics", "ClauseLearning"] {
                parameters.set(name, 0.0).expect("it is a parameter");
            }
        }
        if matches!(self, Self::Lazy | Self::LazyBigM) {
            parameters.set("LazyConstraints", 1.0).expect("it is a parameter");
            let lazy_rows = problem.row_bounds().indices().filter(|_| rng.bool());
            lazy_rows.for_each(|row| {
                problem.set_row_name(row, &format!("{LAZY_ROW_PREFIX}{}", problem.row_name(row)))
            });
        }
        let edits = (0..if self == Self::Edits { 8 } else { 0 }).map(|_| rng.u32(..)).collect();
        let relaxation = (self == Self::Metamorphic).then(|| rng.u32(..));
        Case { problem, parameters, edits, relaxation }
    }

    /// Whether the shape is ill-conditioned enough to allow the status `numeric`.
    pub fn is_ill_scaled(self) -> bool {
        use Shape::{BigM, FarBounds, Huge, LazyBigM, Metamorphic, Penalties, Wide};
        matches!(self, BigM | Wide | Huge | FarBounds | Penalties | LazyBigM | Metamorphic)
    }

    fn generate_problem(self, size: usize, rng: &mut Rng) -> Problem {
        let [small_count, large_count] =
            [5, 12].map(|max_count| rng.usize(max_count * (size - 1) / 2 + 1..=max_count * size));
        match self {
            Self::Linear => linear::generate_lp(rng.usize(..=12 * size), large_count, rng),
            Self::Mixed => mixed::generate_mip(
                rng,
                large_count.min(30) as u32,
                (small_count - 1) * (large_count % 2),
            ),
            Self::Knapsacks => puzzles::generate_knapsacks(rng, 2 + large_count),
            Self::Conditions => {
                let mut problem = mixed::generate_mip(rng, small_count as u32, large_count / 3);
                mixed::add_special_constraints(rng, &mut problem);
                problem
            }
            Self::Sets => puzzles::generate_set_system(rng, 4 + large_count),
            Self::SideRows => side_rows::generate_packing_with_side_rows(rng),
            Self::Symmetric if size > 1 || rng.bool() => puzzles::generate_bin_packing(
                rng,
                1 + small_count.min(7),
                2 + small_count.min(10) / 4,
            ),
            Self::Symmetric => {
                let mut problem = if rng.bool() {
                    mixed::generate_cyclic_symmetric(rng)
                } else {
                    mixed::generate_fully_symmetric(rng)
                };
                puzzles::maybe_break_symmetry(rng, &mut problem);
                problem
            }
            Self::Unbounded => ill_conditioned::generate_unbounded_integers(
                rng,
                small_count,
                1 + large_count * 2 / 3,
            ),
            Self::BigM if rng.bool() => {
                ill_conditioned::generate_fixed_charge_network(rng, 1 + small_count)
            }
            Self::BigM => ill_conditioned::generate_big_m_schedule(rng, 2 + small_count / 2),
            Self::Wide => ill_conditioned::generate_wide_ranges(rng, 2 + large_count / 2),
            Self::Huge => ill_conditioned::generate_large_rhs(rng, 1 + small_count),
            Self::Lazy => choose_item(rng, &[Self::Knapsacks, Self::Sets, Self::Symmetric])
                .generate_problem(size, rng),
            Self::Counts => match rng.u8(..5) {
                4 => Self::SideRows.generate_problem(size, rng),
                0 => mixed::generate_mip(rng, 3 + small_count as u32, 0),
                1 => puzzles::generate_bin_packing(rng, 2, 3),
                _ => puzzles::generate_set_system(rng, 5 + small_count),
            },
            Self::Edits => choose_item(rng, &[Self::Linear, Self::Linear, Self::Mixed, Self::Sets])
                .generate_problem(size, rng),
            Self::FarBounds => {
                let mut problem = match rng.u8(..6) {
                    0 => Self::Linear.generate_problem(size, rng),
                    1 => choose_item(rng, &[Self::Mixed, Self::Conditions])
                        .generate_problem(size, rng),
                    2 => {
                        choose_item(rng, &[Self::Unbounded, Self::BigM]).generate_problem(size, rng)
                    }
                    _ => magnitudes::generate_dense_inequalities(rng, 2 + small_count),
                };
                magnitudes::add_large_bounds(rng, &mut problem);
                problem
            }
            Self::Penalties if rng.bool() => magnitudes::generate_transportation(
                rng,
                1 + small_count.div_ceil(2),
                1 + large_count.div_ceil(4),
            ),
            Self::Penalties => {
                let base =
                    choose_item(rng, &[Self::Linear, Self::Mixed, Self::Knapsacks, Self::Sets]);
                let mut problem = base.generate_problem(size, rng);
                magnitudes::add_penalties(rng, &mut problem);
                problem
            }
            Self::Parallel => parallel::generate_problem(rng),
            Self::LazyBigM => Self::BigM.generate_problem(size, rng),
            Self::Metamorphic => {
                let bases = [Self::Linear, Self::Mixed, Self::Knapsacks, Self::Penalties];
                choose_item(rng, &bases).generate_problem((2 + size).min(6), rng)
            }
        }
    }

    /// Each parameter has its default at least half of the time.
    fn generate_parameters(self, rng: &mut Rng) -> Parameters {
        // Clause learning alone is correct but slow on wide variable ranges.
        let has_wide_ranges =
            matches!(self, Self::Unbounded | Self::Parallel) || self.is_ill_scaled();
        let choices: [(&str, f64, &[f64]); 14] = [
            ("Seed", 0.5, &[1.0, 2.0, 3.0]),
            ("Method", 0.5, &[0.0, 1.0, 2.0]),
            ("Presolve", 0.3, &[0.0]),
            ("Cuts", 0.25, &[0.0]),
            ("Engine", 0.1, &[0.0]),
            ("Heuristics", 0.5, &[0.0, 0.0, 0.0, 0.5]),
            ("Symmetry", 0.3, &[0.0, 2.0]),
            ("ClauseLearning", 0.4, &[0.0]),
            ("ClauseLearning", if has_wide_ranges { 0.01 } else { 0.2 }, &[1.0]),
            ("PoolSearchMode", 0.02, &[2.0]),
            ("MIPGap", 0.04, &[0.01, 0.3]),
            ("NodeLimit", 0.03, &[1.0, 5.0]),
            ("SolutionLimit", 0.02, &[1.0, 2.0]),
            ("Cutoff", 0.04, &[-10.0, 0.0, 3.0, 20.0]),
        ];
        let mut parameters = Parameters::default();
        let threads = ("Threads", 1.0, &[1.0, 1.0, 1.0, 2.0][..]);
        for (name, probability, values) in choices.into_iter().chain([threads]) {
            if rng.f64() < probability {
                parameters.set(name, choose_item(rng, values)).expect("the value is allowed");
            }
        }
        parameters
    }
}
