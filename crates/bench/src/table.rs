//! The table of times and ratios, and its summary.
//!
//! A ratio is the fastest peer's time over Orbitope's. An unfinished run counts as its limit, and
//! `>` or `<` marks a value that is therefore only a bound.

use crate::catalog::Suite;
use crate::instance::Instance;
use crate::product::Measurement;
use crate::run::Run;

const MEBIBYTE: u64 = 1 << 20;

/// The results on one instance.
pub struct Row {
    pub name: String,
    pub product: Measurement,
    /// One for each peer, unless it was not run or was wrong.
    pub peers: Vec<Option<Run>>,
}

impl Row {
    fn fastest_peer(&self) -> Option<&Run> {
        // Under `--race` slower peers stop at the fastest time, so a tie goes to the run that finished.
        let key = |run: &Run| (!run.is_finished(), run.seconds.to_bits());
        self.peers.iter().flatten().min_by_key(|run| key(run))
    }

    fn ratio(&self) -> Option<f64> {
        Some(self.fastest_peer()?.seconds / self.product.run.seconds)
    }

    fn format_ratio(&self) -> Option<String> {
        let mark = match (self.product.run.is_finished(), self.fastest_peer()?.is_finished()) {
            (true, true) => "",
            (true, false) => ">",
            (false, true) => "<",
            (false, false) => "?",
        };
        Some(format!("{mark}{}", format_value(self.ratio()?)))
    }
}

pub struct Table<'a> {
    name_width: usize,
    peers: &'a [String],
    shows_memory: bool,
    rows: Vec<Row>,
}

impl<'a> Table<'a> {
    /// Prints the header.
    pub fn start(instances: &[Instance], peers: &'a [String], shows_memory: bool) -> Self {
        let name_width = instances.iter().map(|instance| instance.name.len()).fold(8, usize::max);
        let table = Self { name_width, peers, shows_memory, rows: Vec::new() };
        let product = ["objective", "nodes", "MiB", "orbitope"].map(str::to_owned);
        let mut cells = [&product, peers, &["ratio".to_owned()]].concat();
        cells.extend(peers.iter().filter(|_| shows_memory).map(|_| "MiB".to_owned()));
        table.print_row("instance", &cells);
        table
    }

    /// Prints a row.
    pub fn add_row(&mut self, row: Row) {
        let Measurement { run, nodes, .. } = &row.product;
        let mut cells = vec![
            run.objective.map(|objective| (objective as f32).to_string()),
            Some(nodes.to_string()),
            Some(format_memory(run)),
            Some(format_time(run)),
        ];
        cells.extend(row.peers.iter().map(|run| run.as_ref().map(format_time)));
        cells.push(row.format_ratio());
        if self.shows_memory {
            cells.extend(row.peers.iter().map(|run| run.as_ref().map(format_memory)));
        }
        let cells: Vec<_> = cells.into_iter().map(|cell| cell.unwrap_or("-".to_owned())).collect();
        self.print_row(&row.name, &cells);
        self.rows.push(row);
    }

    fn print_row(&self, name: &str, cells: &[String]) {
        let cells: String = cells.iter().map(|cell| format!(" {cell:>13}")).collect();
        println!("{name:<width$}{cells}", width = self.name_width);
    }

    /// Prints the means. Set `each_peer` only if the peers had equal limits.
    pub fn print_summary(&self, shift: f64, each_peer: bool) {
        println!("\nGeometric mean of times, shifted by {shift} s:");
        let rows = || self.rows.iter();
        if let Some(summary) = format_summary(rows().map(|row| &row.product.run), shift) {
            println!("  {:<15} {summary}", "orbitope");
        }
        for (column, peer) in self.peers.iter().enumerate().filter(|_| each_peer) {
            self.print_peer_summary(peer, |row| row.peers[column].as_ref(), shift);
        }
        self.print_peer_summary("fastest peer", Row::fastest_peer, shift);

        let ratios: Vec<_> = rows().filter_map(|row| Some((row.ratio()?, row))).collect();
        if let Some((_, worst)) = ratios.iter().min_by(|first, second| first.0.total_cmp(&second.0))
        {
            let mean = compute_shifted_geometric_mean(ratios.iter().map(|(ratio, _)| *ratio), 0.0);
            println!("Geometric mean of {} ratios: {}", ratios.len(), format_value(mean));
            println!("Worst ratio: {} on {}", worst.format_ratio().unwrap_or_default(), worst.name);
        }
    }

    /// Prints the means of Orbitope and of the first peer for each of `suites`.
    pub fn print_suite_summaries(&self, suites: &[Suite], shift: f64) {
        for Suite { name, instance_names } in suites {
            let is_member = |row: &Row| instance_names.contains(&row.name);
            let runs = self.rows.iter().filter(|row| is_member(row)).map(|row| &row.product.run);
            let Some(summary) = format_summary(runs, shift) else { continue };
            println!("\n{name}: geometric mean of times, shifted by {shift} s:");
            println!("  {:<15} {summary}", "orbitope");
            self.print_peer_summary(
                &self.peers[0],
                |row| row.peers[0].as_ref().filter(|_| is_member(row)),
                shift,
            );
        }
    }

    /// Compares a peer with Orbitope on the instances for which it has a time.
    fn print_peer_summary(&self, peer: &str, run_of: impl Fn(&Row) -> Option<&Run>, shift: f64) {
        let pairs: Vec<_> = self.rows.iter().filter_map(|row| Some((run_of(row)?, row))).collect();
        let ratios =
            pairs.iter().map(|(run, row)| (run.seconds / row.product.run.seconds, &row.name));
        let Some((worst, name)) = ratios.min_by(|first, second| first.0.total_cmp(&second.0))
        else {
            return;
        };
        let peer_mean =
            compute_shifted_geometric_mean(pairs.iter().map(|(run, _)| run.seconds), shift);
        let product_mean = compute_shifted_geometric_mean(
            pairs.iter().map(|(_, row)| row.product.run.seconds),
            shift,
        );
        let summary = format_summary(pairs.iter().map(|(run, _)| *run), shift).unwrap_or_default();
        let (ratio, worst) = (format_value(peer_mean / product_mean), format_value(worst));
        println!("  {peer:<15} {summary}   ratio {ratio}, at worst {worst} on {name}");
    }
}

fn format_summary<'a>(runs: impl Iterator<Item = &'a Run>, shift: f64) -> Option<String> {
    let runs: Vec<_> = runs.collect();
    let mean =
        format_value(compute_shifted_geometric_mean(runs.iter().map(|run| run.seconds), shift));
    let solved = runs.iter().filter(|run| run.is_finished()).count();
    (!runs.is_empty()).then(|| format!("{mean:>9}   solved {solved} of {}", runs.len()))
}

pub fn compute_shifted_geometric_mean(
    values: impl ExactSizeIterator<Item = f64>,
    shift: f64,
) -> f64 {
    let count = values.len() as f64;
    (values.map(|value| (value + shift).ln()).sum::<f64>() / count).exp() - shift
}

fn format_memory(run: &Run) -> String {
    run.peak_bytes.div_ceil(MEBIBYTE).to_string()
}

fn format_time(run: &Run) -> String {
    format!("{}{}", if run.is_finished() { "" } else { ">" }, format_value(run.seconds))
}

/// At least three significant digits, without an exponent.
pub fn format_value(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Status;

    #[test]
    fn the_shift_is_added_and_subtracted() {
        assert_eq!(
            format_value(compute_shifted_geometric_mean([1.0, 7.0].into_iter(), 1.0)),
            "3.00"
        );
    }

    #[test]
    fn a_ratio_is_to_the_fastest_peer_and_marked_when_it_is_a_bound() {
        let run =
            |status, seconds| Run { status, objective: None, bound: None, seconds, peak_bytes: 0 };
        let ratio = |peers: &[(Status, f64)]| {
            let product = Measurement {
                run: run(Status::Optimal, 0.5),
                nodes: 0,
                work: None,
                critical_path: None,
                values: Default::default(),
            };
            let peers = peers.iter().map(|&(status, seconds)| Some(run(status, seconds))).collect();
            Row { name: String::new(), product, peers }.format_ratio()
        };
        let race = [(Status::Optimal, 9.0), (Status::TimeLimit, 6.0), (Status::Optimal, 6.0)];
        assert_eq!(ratio(&race).unwrap(), "12.0");
        assert_eq!(ratio(&[(Status::TimeLimit, 100.0)]).unwrap(), ">200");
        assert_eq!(ratio(&[]), None);
    }
}
