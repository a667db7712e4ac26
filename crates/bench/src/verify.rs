//! `orbitope-bench verify`: Orbitope's answers against the known ones.

use anyhow::{Result, ensure};

use crate::catalog::Selection;
use crate::instance::{Instance, WrittenInstance};
use crate::process::Conditions;
use crate::product::Product;
use crate::run::Run;
use crate::table::format_value;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    product: Product,
    #[command(flatten)]
    conditions: Conditions,
    /// Also fail when the time limit is reached
    #[arg(long)]
    must_finish: bool,
}

pub fn verify_instances(arguments: &Arguments) -> Result<()> {
    let instances = arguments.selection.resolve_instances()?;
    let directory = tempfile::tempdir()?;
    let (mut finished, mut failed) = (0, Vec::new());
    for instance in &instances {
        let model = instance.write_file(arguments.selection.seed(), directory.path())?;
        match verify_instance(arguments, instance, &model) {
            Ok(run) => {
                println!("{:<24} ok: {}", instance.name, describe_run(&run));
                finished += usize::from(run.is_finished());
            }
            Err(error) => {
                println!("{:<24} FAILED: {error:#}", instance.name);
                failed.push(instance.name.as_str());
            }
        }
    }
    println!("{} checked, {finished} solved, {} failed", instances.len(), failed.len());
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}

fn verify_instance(
    arguments: &Arguments,
    instance: &Instance,
    model: &WrittenInstance,
) -> Result<Run> {
    let run = arguments.product.solve_model(model, instance.expected, arguments.conditions)?.run;
    ensure!(run.is_finished() || !arguments.must_finish, "unfinished: {}", describe_run(&run));
    Ok(run)
}

fn describe_run(run: &Run) -> String {
    let [objective, bound] = [run.objective, run.bound]
        .map(|value| value.map_or("none".to_owned(), |value| value.to_string()));
    format!(
        "{:?}, objective {objective}, bound {bound}, {} s",
        run.status,
        format_value(run.seconds)
    )
}
