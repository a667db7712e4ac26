//! `orbitope-bench run --baseline`: two builds of the `orbitope` command, run alternately.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::compare::Arguments;
use crate::instance::{Instance, WrittenInstance};
use crate::product::Measurement;
use crate::table::{Row, Table};

pub fn compare_builds(arguments: &Arguments, baseline: &Path) -> Result<()> {
    let instances = arguments.selection.resolve_instances()?;
    let directory = tempfile::tempdir()?;
    let column_names = ["baseline".to_owned()];
    arguments.print_conditions();
    let mut table = Table::start(&instances, &column_names, arguments.memory);
    let mut failure_count = 0;
    for instance in &instances {
        let model = instance.write_file(arguments.selection.seed(), directory.path())?;
        match measure_instance(arguments, baseline, instance, &model) {
            Ok(row) => table.add_row(row),
            Err(error) => {
                println!("{} FAILED: {error:#}", instance.name);
                failure_count += 1;
            }
        }
    }
    table.print_suite_summaries(&arguments.selection.resolve_suites()?, arguments.shift);
    ensure!(failure_count == 0, "the means exclude {failure_count} instances that failed");
    Ok(())
}

fn measure_instance(
    arguments: &Arguments,
    baseline: &Path,
    instance: &Instance,
    model: &WrittenInstance,
) -> Result<Row> {
    let Arguments { product, conditions, runs, .. } = arguments;
    let builds = [product, &product.with_binary(baseline)];
    let [product, baseline] =
        Measurement::measure_medians(builds, model, instance.expected, *conditions, *runs)?.map(
            |measurement| Measurement {
                run: measurement.run.with_time_limit(conditions.limits.time_limit),
                ..measurement
            },
        );
    Ok(Row { name: instance.name.clone(), product, peers: vec![Some(baseline.run)] })
}
