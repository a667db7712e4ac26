//! `orbitope-bench run`: Orbitope and its peers in turn on each instance.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::baseline::compare_builds;
use crate::cache::RunCache;
use crate::catalog::Selection;
use crate::instance::{Instance, WrittenInstance};
use crate::peers::Peers;
use crate::process::{Conditions, Limits};
use crate::product::{Measurement, Product};
use crate::run::Run;
use crate::table::{Row, Table};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub product: Product,
    #[command(flatten)]
    pub conditions: Conditions,
    #[command(flatten)]
    peers: Peers,
    /// Compare with this build of the orbitope command instead of the peers
    #[arg(long, value_name = "FILE", conflicts_with_all = ["peers", "race", "product_only", "keep"])]
    baseline: Option<PathBuf>,
    /// Limit each peer to the best time of any peer so far
    #[arg(long)]
    race: bool,
    /// Run no peer; compare with the times of --keep, if any
    #[arg(long)]
    product_only: bool,
    /// Reuse the peers' times in this file, and add new ones to it
    #[arg(long, value_name = "FILE")]
    keep: Option<PathBuf>,
    /// The shift of the geometric mean of times
    #[arg(long, value_name = "SECONDS", default_value_t = 1.0)]
    pub shift: f64,
    /// Take Orbitope's median time out of this many runs, as far as they fit in two seconds
    #[arg(long, default_value_t = 9)]
    pub runs: usize,
    /// Show each peer's peak memory in MiB, Python's included
    #[arg(long)]
    pub memory: bool,
}

impl Arguments {
    pub fn print_conditions(&self) {
        let time_limit = self.conditions.limits.time_limit;
        println!("Times in seconds; limit {time_limit} s, {}.\n", self.describe_conditions());
    }

    /// Describes every condition that a peer's time depends on, except the time limit.
    fn describe_conditions(&self) -> String {
        let Conditions { threads, limits: Limits { gap, .. } } = self.conditions;
        let order = self
            .selection
            .seed()
            .map_or("as given".to_owned(), |seed| format!("shuffle seed {seed}"));
        format!("{threads} threads, gap {gap}, {order}")
    }
}

pub fn compare_solvers(arguments: &Arguments) -> Result<()> {
    if let Some(baseline) = &arguments.baseline {
        return compare_builds(arguments, baseline);
    }
    let Arguments { selection, peers, .. } = arguments;
    let instances = selection.resolve_instances()?;
    let mut cache = RunCache::open(arguments.keep.clone())?;
    let directory = tempfile::tempdir()?;
    arguments.print_conditions();

    let mut table = Table::start(&instances, &peers.names, arguments.memory);
    let mut failure_count = 0;
    for instance in &instances {
        let model = instance.write_file(selection.seed(), directory.path())?;
        let comparison = InstanceComparison { arguments, instance, model: &model };
        match comparison.run_solvers(&mut cache) {
            Ok(row) => table.add_row(row),
            Err(error) => {
                println!("{} FAILED: {error:#}", instance.name);
                failure_count += 1;
            }
        }
    }
    table.print_summary(arguments.shift, !arguments.race);
    ensure!(failure_count == 0, "the means exclude {failure_count} instances that failed");
    Ok(())
}

/// The runs on one instance.
struct InstanceComparison<'a> {
    arguments: &'a Arguments,
    instance: &'a Instance,
    model: &'a WrittenInstance,
}

impl InstanceComparison<'_> {
    fn run_solvers(&self, cache: &mut RunCache) -> Result<Row> {
        let Arguments { product, conditions, peers, race, runs, .. } = self.arguments;
        let [measurement] = Measurement::measure_medians(
            [product],
            self.model,
            self.instance.expected,
            *conditions,
            *runs,
        )?;

        // Cached peers come first, so that their times limit the other peers under `--race`.
        let mut limit = conditions.limits.time_limit;
        let mut order: Vec<_> = peers.names.iter().enumerate().collect();
        order.sort_by_key(|(_, peer)| cache.get(&self.make_cache_key(peer), limit).is_none());
        let mut runs = vec![None; order.len()];
        for (column, peer) in order {
            let Some(run) = self.run_peer(peer, limit, cache).context(peer.clone())? else {
                continue;
            };
            if self.validate_peer_run(peer, &run, &measurement)? {
                limit = if *race { limit.min(run.seconds) } else { limit };
                runs[column] = Some(run);
            }
        }
        let run = measurement.run.with_time_limit(conditions.limits.time_limit);
        let product = Measurement { run, ..measurement };
        Ok(Row { name: self.instance.name.clone(), product, peers: runs })
    }

    fn run_peer(&self, peer: &str, limit: f64, cache: &mut RunCache) -> Result<Option<Run>> {
        let Arguments { conditions, peers, product_only, .. } = self.arguments;
        let cached = cache.get(&self.make_cache_key(peer), limit);
        if cached.is_some() || *product_only {
            return Ok(cached);
        }
        let conditions =
            Conditions { limits: Limits { time_limit: limit, ..conditions.limits }, ..*conditions };
        let run = match peers.solve_model(peer, self.model, conditions) {
            Ok(run) => run.with_time_limit(limit),
            Err(error) => {
                eprintln!("{}: {peer} failed, so it has no time: {error:#}", self.instance.name);
                return Ok(None);
            }
        };
        cache.insert(self.make_cache_key(peer), run.clone())?;
        Ok(Some(run))
    }

    /// Returns whether the peer's `run` is consistent with the known answer and Orbitope's
    /// solution. Fails if the peer has a solution beyond Orbitope's bound.
    fn validate_peer_run(&self, peer: &str, run: &Run, product: &Measurement) -> Result<bool> {
        let sense = self.model.problem.sense;
        let result = run.check(self.instance.expected, sense);
        if let Err(error) =
            result.and_then(|()| run.check_against_solution(product.run.objective, sense))
        {
            eprintln!(
                "{}: {peer} is wrong, so its time does not count: {error}",
                self.instance.name
            );
            return Ok(false);
        }
        let result = product.run.check_against_solution(run.objective, sense);
        result.with_context(|| format!("{peer} contradicts orbitope"))?;
        Ok(true)
    }

    fn make_cache_key(&self, peer: &str) -> String {
        format!("{}, {}: {peer}", self.instance.name, self.arguments.describe_conditions())
    }
}
