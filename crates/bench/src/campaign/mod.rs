//! `orbitope-bench campaign`: random models under random parameters, checked against an exact oracle.
//!
//! A seed determines a [`Shape`], a randomly transformed model of that shape, and parameters. A
//! case that fails is shrunk and saved as an LP file; those in `regressions/` are replayed as
//! tests.

mod case;
mod edits;
mod enumeration;
mod metamorphic;
mod oracle;
mod parallel;
mod reference_solvers;
mod shapes;
mod shrink;
mod transform;
mod trial;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use orbitope::{Interrupt, Problem, Stop};
use orbitope_base::Rng;

use self::case::Case;
use self::reference_solvers::ReferenceSolvers;
use self::shapes::Shape;
use self::trial::{Grade, Outcome};

/// At most this fraction of an ill-scaled shape's models, or one model, may end as `numeric`.
const MAX_NUMERIC_FRACTION: f64 = 1e-3;
/// With `--threads` and without `--shapes`, one seed in this many has `Shape::Parallel`, whose
/// models take about a hundred times as long as the others.
const PARALLEL_SEED_INTERVAL: u64 = 1000;

#[derive(clap::Args)]
pub struct Arguments {
    /// The number of models
    #[arg(long, default_value_t = 200_000)]
    models: u64,
    /// The seed of the first model
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// Start no further model after this many seconds
    #[arg(long, default_value_t = f64::INFINITY)]
    seconds: f64,
    /// Only these shapes
    #[arg(long, value_delimiter = ',')]
    shapes: Vec<Shape>,
    /// Solve and judge every model with each of these thread counts [default: 1 or 2, at random]
    #[arg(long, value_name = "COUNTS", value_delimiter = ',', value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Vec<u16>,
    /// Make the models this many times as large
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=6))]
    size: u8,
    /// Where the oracle reaches its limit, get solutions from HiGHS and SCIP through this Python
    #[arg(long, value_name = "FILE")]
    python: Option<PathBuf>,
    /// Shrink each model that fails or ends as numeric, and save it in this directory
    #[arg(long, value_name = "DIRECTORY")]
    save: Option<PathBuf>,
    /// Stop after this many failures
    #[arg(long, default_value_t = 10)]
    failures: usize,
}

impl Arguments {
    fn select_shape(&self, seed: u64) -> Shape {
        let shapes = match &self.shapes[..] {
            [] if !self.threads.is_empty() && seed.is_multiple_of(PARALLEL_SEED_INTERVAL) => {
                return Shape::Parallel;
            }
            [] => Shape::value_variants()
                .strip_suffix(&[Shape::Parallel])
                .expect("`Parallel` is the last shape"),
            shapes => shapes,
        };
        shapes[seed as usize % shapes.len()]
    }

    /// Returns one copy of `case` for each count of `--threads`, or `case` alone without the option.
    fn expand_thread_counts(&self, case: Case) -> Result<Vec<Case>> {
        let mut cases = vec![case; self.threads.len().max(1)];
        for (case, &thread_count) in cases.iter_mut().zip(&self.threads) {
            case.parameters.set("Threads", thread_count.into())?;
        }
        Ok(cases)
    }
}

pub fn run_campaign(arguments: &Arguments) -> Result<()> {
    let mut solver_process =
        arguments.python.as_deref().map(ReferenceSolvers::start).transpose()?;
    let mut reference_solvers = |problem: &Problem| {
        solver_process.as_mut().map_or(Vec::new(), |solver_process| {
            solver_process.find_solutions(problem).expect("the reference solvers respond")
        })
    };
    let (mut grade_counts, mut failures) = (BTreeMap::<_, BTreeMap<_, u64>>::new(), 0);
    // Solves are deterministic, so a different node count shows that the added threads took part.
    let mut divergence_counts = vec![0; arguments.threads.len()];
    let stop = Stop::new(arguments.seconds, Interrupt::default());
    for seed in
        (arguments.from..).take(arguments.models as usize).take_while(|_| stop.check().is_ok())
    {
        let shape = arguments.select_shape(seed);
        let case = shape.generate_case(arguments.size.into(), &mut Rng::with_seed(seed));
        let cases = arguments.expand_thread_counts(case)?;
        let outcomes =
            Vec::from_iter(cases.iter().map(|case| trial::run_case(case, &mut reference_solvers)));
        for (count, pair) in divergence_counts.iter_mut().zip(outcomes.windows(2)) {
            *count += u64::from(pair[0].node_count != pair[1].node_count);
        }
        // Of equal grades, `max_by_key` returns the last, so the reversal selects the first count.
        let worst = cases.into_iter().zip(outcomes).rev().max_by_key(|(_, outcome)| outcome.grade);
        let (case, Outcome { grade, detail, .. }) = worst.expect("there is at least one case");
        *grade_counts.entry(shape).or_default().entry(grade).or_default() += 1;
        if grade < Grade::Numeric {
            continue;
        }
        let thread_count = case.parameters.threads();
        println!("seed {seed}, {shape:?}, Threads={thread_count}: {grade:?}: {detail}");
        if let Some(directory) = &arguments.save {
            let case = shrink::shrink_case(case, |case| {
                trial::run_case(case, &mut reference_solvers).grade == grade
            });
            let path = directory.join(format!("{shape:?}-{grade:?}-{seed}.lp").to_lowercase());
            std::fs::create_dir_all(directory)?;
            case.write(&path, &trial::run_case(&case, &mut reference_solvers).detail)?;
        }
        failures += usize::from(grade > Grade::Numeric || !shape.is_ill_scaled());
        if failures == arguments.failures {
            break;
        }
    }
    grade_counts
        .iter()
        .for_each(|(shape, grades)| println!("{:<12}{grades:?}", format!("{shape:?}")));
    for (pair, count) in arguments.threads.windows(2).zip(divergence_counts) {
        println!(
            "Models whose node count differs between {} and {} threads: {count}",
            pair[0], pair[1]
        );
    }
    ensure!(failures == 0, "{failures} models failed");
    for (shape, grades) in &grade_counts {
        let numeric_count = grades.get(&Grade::Numeric).copied().unwrap_or(0);
        let max_count = (MAX_NUMERIC_FRACTION * grades.values().sum::<u64>() as f64).max(1.0);
        ensure!(numeric_count as f64 <= max_count, "{numeric_count} {shape:?} models are numeric");
    }
    Ok(())
}

/// Runs saved cases again. Fails unless each ends with a correct result.
pub fn replay_cases(files: &[PathBuf]) -> Result<()> {
    let mut failures = 0;
    for path in files {
        let Outcome { grade, detail, .. } =
            trial::run_case(&Case::read(path)?, &mut |_| Vec::new());
        println!("{}: {grade:?}: {detail}", path.display());
        failures += usize::from(grade >= Grade::Numeric);
    }
    ensure!(failures == 0, "{failures} cases failed");
    Ok(())
}
