//! `orbitope-bench scaling`: how a solve scales with the number of threads.
//!
//! The *critical path* of a solve is the sum, over its epochs, of the serial work and the work of
//! the busiest thread. The *parallel efficiency* at N threads is the work of the one-thread solve,
//! divided by N times the critical path. Both come from counted work, so they simulate a machine
//! with N cores on any machine. The *speed-up* comes from the wall clock, and needs N idle cores.

use std::collections::HashMap;
use std::num::NonZero;

use anyhow::{Context, Result, ensure};

use crate::catalog::{Selection, Suite};
use crate::instance::{Instance, WrittenInstance};
use crate::process::{Conditions, Limits};
use crate::product::{Measurement, Product};
use crate::table::{compute_shifted_geometric_mean, format_value};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    product: Product,
    #[command(flatten)]
    limits: Limits,
    /// The thread counts to measure; one thread is always measured, as the reference
    #[arg(long, value_name = "COUNTS", value_delimiter = ',', default_value = "1,2,16,64")]
    threads: Vec<NonZero<usize>>,
    /// The thread count at which a second run must repeat the nodes, work and solution
    #[arg(long, value_name = "COUNT", default_value = "16")]
    repeat_threads: NonZero<usize>,
    /// Skip the instances that take fewer nodes on one thread
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    min_nodes: u64,
    /// Skip the instances that take less time on one thread
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0)]
    min_seconds: f64,
    /// Take the median time of up to this many runs, as far as they fit in two seconds
    #[arg(long, default_value_t = 3)]
    runs: usize,
}

/// The figures of one instance at one thread count, or their geometric means over a suite.
#[derive(Clone, Copy)]
struct Metrics {
    seconds: f64,
    speedup: f64,
    critical_path: f64,
    efficiency: f64,
}

pub fn measure_scaling(arguments: &Arguments) -> Result<()> {
    let instances = arguments.selection.resolve_instances()?;
    let mut thread_counts = Vec::from_iter(arguments.threads.iter().map(|count| count.get()));
    thread_counts.push(1);
    thread_counts.sort_unstable();
    thread_counts.dedup();

    let directory = tempfile::tempdir()?;
    println!("The efficiency is simulated from counted work. The speed-up is by the wall clock.\n");
    print_row(
        "instance",
        ["threads", "seconds", "speed-up", "critical path", "efficiency", "nodes"],
    );
    let (mut metrics_by_instance, mut failed_names) = (HashMap::new(), Vec::new());
    for instance in &instances {
        let model = instance.write_file(arguments.selection.seed(), directory.path())?;
        match measure_instance(arguments, &thread_counts, instance, &model) {
            Ok(Some(metrics)) => _ = metrics_by_instance.insert(instance.name.as_str(), metrics),
            Ok(None) => {}
            Err(error) => {
                println!("{} FAILED: {error:#}", instance.name);
                failed_names.push(instance.name.as_str());
            }
        }
    }
    for suite in arguments.selection.resolve_suites()? {
        print_suite_summary(&suite, &thread_counts, &metrics_by_instance);
    }
    ensure!(failed_names.is_empty(), "failed: {}", failed_names.join(", "));
    ensure!(!metrics_by_instance.is_empty(), "every instance was skipped");
    Ok(())
}

/// Prints and returns the metrics for each of `thread_counts`. Returns `None` if the instance is
/// below `--min-nodes` or `--min-seconds`, or if a run reaches the time limit.
fn measure_instance(
    arguments: &Arguments,
    thread_counts: &[usize],
    instance: &Instance,
    model: &WrittenInstance,
) -> Result<Option<Vec<Metrics>>> {
    let measure = |threads, max_run_count| {
        let conditions = Conditions { threads, limits: arguments.limits };
        let builds = [&arguments.product];
        let [measurement] = Measurement::measure_medians(
            builds,
            model,
            instance.expected,
            conditions,
            max_run_count,
        )?;
        if !measurement.run.is_finished() {
            println!("{} skipped: time limit at --threads {threads}", instance.name);
        }
        anyhow::Ok(measurement.run.is_finished().then_some(measurement))
    };
    let Some(serial) = measure(1, arguments.runs)? else { return Ok(None) };
    if serial.nodes < arguments.min_nodes || serial.run.seconds < arguments.min_seconds {
        return Ok(None);
    }

    let mut runs = HashMap::from([(1, serial)]);
    let mut all_metrics = Vec::new();
    for &thread_count in thread_counts {
        if thread_count > 1 {
            let Some(measurement) = measure(thread_count, arguments.runs)? else { return Ok(None) };
            runs.insert(thread_count, measurement);
        }
        let metrics = Metrics::compute(&runs[&1], &runs[&thread_count], thread_count)?;
        metrics.print(&instance.name, thread_count, &runs[&thread_count].nodes.to_string());
        all_metrics.push(metrics);
    }

    let thread_count = arguments.repeat_threads.get();
    let first =
        runs.remove(&thread_count).map_or_else(|| measure(thread_count, 1), |run| Ok(Some(run)))?;
    let Some((first, second)) = first.zip(measure(thread_count, 1)?) else { return Ok(None) };
    check_determinism(&first, &second)
        .with_context(|| format!("two runs with {thread_count} threads differ"))?;
    Ok(Some(all_metrics))
}

fn check_determinism(first: &Measurement, second: &Measurement) -> Result<()> {
    let [first_counts, second_counts] =
        [first, second].map(|run| (run.nodes, run.work, run.critical_path));
    ensure!(
        first_counts == second_counts,
        "nodes, work and critical path are {first_counts:?} and {second_counts:?}"
    );
    ensure!(first.values == second.values, "the solutions are not equal");
    Ok(())
}

fn print_suite_summary(
    suite: &Suite,
    thread_counts: &[usize],
    metrics_by_instance: &HashMap<&str, Vec<Metrics>>,
) {
    let names = suite.instance_names.iter();
    let rows = Vec::from_iter(names.filter_map(|name| metrics_by_instance.get(name.as_str())));
    if rows.is_empty() {
        return;
    }
    println!(
        "\nGeometric means of {} instances; each repeats exactly in a second run:",
        rows.len()
    );
    let mut previous_critical_path = f64::INFINITY;
    for (index, &thread_count) in thread_counts.iter().enumerate() {
        let mean = Metrics::compute_mean(&Vec::from_iter(rows.iter().map(|row| row[index])));
        let has_grown = mean.critical_path > previous_critical_path;
        mean.print(&suite.name, thread_count, if has_grown { "(path grew)" } else { "" });
        previous_critical_path = mean.critical_path;
    }
}

impl Metrics {
    fn compute(serial: &Measurement, parallel: &Measurement, thread_count: usize) -> Result<Self> {
        let (work, critical_path) = (serial.work.zip(parallel.critical_path))
            .context("the JSON output of the binary lacks `work` or `critical_path`")?;
        // A model that presolve solves may count no work.
        let [work, critical_path] = [work, critical_path].map(|count| count.max(1) as f64);
        Ok(Self {
            seconds: parallel.run.seconds,
            speedup: serial.run.seconds / parallel.run.seconds,
            critical_path,
            efficiency: work / (thread_count as f64 * critical_path),
        })
    }

    fn compute_mean(samples: &[Self]) -> Self {
        let mean = |field: fn(&Self) -> f64| {
            compute_shifted_geometric_mean(samples.iter().map(field), 0.0)
        };
        Self {
            seconds: mean(|sample| sample.seconds),
            speedup: mean(|sample| sample.speedup),
            critical_path: mean(|sample| sample.critical_path),
            efficiency: mean(|sample| sample.efficiency),
        }
    }

    fn print(&self, name: &str, thread_count: usize, last_cell: &str) {
        let cells = [
            &thread_count.to_string(),
            &format_value(self.seconds),
            &format_value(self.speedup),
            &format!("{:.0}", self.critical_path),
            &format!("{:.1}%", 100.0 * self.efficiency),
            last_cell,
        ];
        print_row(name, cells);
    }
}

fn print_row(name: &str, cells: [&str; 6]) {
    let row = format!("{name:<24}{}", String::from_iter(cells.map(|cell| format!(" {cell:>13}"))));
    println!("{}", row.trim_end());
}
