//! The log of a running solve: messages, a progress table and, on a terminal, a progress bar.

use std::io::{self, IsTerminal};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use orbitope::{Event, Progress};

use crate::console::log;
use crate::report::{format_duration, format_number};

/// The minimum time between redraws. A shorter solve shows no progress.
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
/// The minimum time between table rows if the incumbent or the bound has changed.
const CHANGED_ROW_INTERVAL: Duration = Duration::from_secs(1);
/// The minimum time between table rows if neither has changed.
const UNCHANGED_ROW_INTERVAL: Duration = Duration::from_secs(5);
/// An unchanged row also waits for this fraction of the elapsed time, which keeps long logs short.
const UNCHANGED_ROW_FRACTION: f64 = 0.2;

const BAR_STEPS: u64 = 1000;
const BAR_TEMPLATE: &str = "{elapsed_precise} [{wide_bar}] ~{percent:>2}%  {msg}";

/// Turns a solve's events into the log. Dropping it removes the bar.
pub struct ProgressLog {
    started: Instant,
    is_terminal: bool,
    bar: Option<ProgressBar>,
    last_redraw: Duration,
    last_row: Option<(Duration, Progress)>,
    /// The receiver of the log lines. `None` selects standard error.
    sender: Option<Sender<String>>,
}

impl ProgressLog {
    /// A log on standard error.
    pub fn start() -> Self {
        Self::new(None)
    }

    /// Creates a log without a progress bar, which sends its lines to `sender`.
    pub fn with_sender(sender: Sender<String>) -> Self {
        Self::new(Some(sender))
    }

    fn new(sender: Option<Sender<String>>) -> Self {
        Self {
            started: Instant::now(),
            is_terminal: sender.is_none() && io::stderr().is_terminal(),
            bar: None,
            last_redraw: Duration::ZERO,
            last_row: None,
            sender,
        }
    }

    /// Logs `event`. Progress events within `REDRAW_INTERVAL` of the previous one are dropped.
    pub fn log_event(&mut self, event: Event) {
        match event {
            Event::Log(entry) => self.write_line(&entry.to_string()),
            Event::Progress(progress) => {
                let now = self.started.elapsed();
                if now < self.last_redraw + REDRAW_INTERVAL {
                    return;
                }
                self.last_redraw = now;
                if self.is_row_due(now, &progress) {
                    self.add_row(now, progress);
                }
                if self.is_terminal {
                    self.redraw_bar(&progress);
                }
            }
        }
    }

    fn is_row_due(&self, now: Duration, progress: &Progress) -> bool {
        let Some((last_row_time, shown)) = self.last_row else { return true };
        let has_changed = (shown.incumbent, shown.bound) != (progress.incumbent, progress.bound);
        let unchanged_interval =
            UNCHANGED_ROW_INTERVAL.max(last_row_time.mul_f64(UNCHANGED_ROW_FRACTION));
        now - last_row_time >= if has_changed { CHANGED_ROW_INTERVAL } else { unchanged_interval }
    }

    fn add_row(&mut self, now: Duration, progress: Progress) {
        if self.last_row.replace((now, progress)).is_none() {
            self.write_line(&format_row([
                "Seconds",
                "Nodes",
                "Incumbent",
                "Bound",
                "Gap",
                "Done",
                "Left",
            ]));
        }
        let Progress { incumbent, bound, node_count: nodes, fraction_done } = progress;
        let gap = incumbent.map(|incumbent| ((incumbent - bound) / incumbent).abs());
        self.write_line(&format_row([
            &format!("{:.1}", now.as_secs_f64()),
            &HumanCount(nodes).to_string(),
            &format_rounded(incumbent),
            &format_rounded(Some(bound)),
            &format_percentage(gap),
            &format_percentage(Some(fraction_done)),
            &format_duration(progress.estimate_remaining_seconds(now.as_secs_f64())),
        ]));
    }

    fn redraw_bar(&mut self, progress: &Progress) {
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(BAR_TEMPLATE).expect("the template is valid");
            let bar = ProgressBar::new(BAR_STEPS).with_elapsed(self.started.elapsed());
            bar.with_style(style.progress_chars("=> "))
        });
        let (incumbent, bound) =
            (format_rounded(progress.incumbent), format_rounded(Some(progress.bound)));
        let left = format_duration(
            progress.estimate_remaining_seconds(self.started.elapsed().as_secs_f64()),
        );
        bar.set_message(format!("left {left}, incumbent {incumbent}, bound {bound}"));
        bar.set_position((progress.fraction_done * BAR_STEPS as f64) as u64);
    }

    fn write_line(&self, line: &str) {
        match (&self.sender, &self.bar) {
            (Some(sender), _) => _ = sender.send(line.to_owned()),
            (None, Some(bar)) => bar.suspend(|| log(line)),
            (None, None) => log(line),
        }
    }
}

impl Drop for ProgressLog {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn format_row([seconds, nodes, incumbent, bound, gap, done, left]: [&str; 7]) -> String {
    format!("{seconds:>9} {nodes:>17} {incumbent:>14} {bound:>14} {gap:>8} {done:>7} {left:>10}")
}

/// Nine significant digits, or a dash when there is no value yet.
fn format_rounded(value: Option<f64>) -> String {
    let value = value.filter(|value| value.is_finite());
    value
        .and_then(|value| format!("{value:.8e}").parse().ok())
        .map_or("-".to_owned(), format_number)
}

fn format_percentage(fraction: Option<f64>) -> String {
    let fraction = fraction.filter(|fraction| fraction.is_finite());
    fraction.map_or("-".to_owned(), |fraction| format!("{:.1}%", 100.0 * fraction))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn row_interval_is_shorter_after_a_change_and_grows_with_elapsed_time() {
        let shown =
            Progress { incumbent: Some(20.0), bound: 25.0, node_count: 1, fraction_done: 0.0 };
        let (same, better) =
            (Progress { node_count: 9, ..shown }, Progress { incumbent: Some(21.0), ..shown });
        let is_due = |last_row_time, now, progress| {
            let mut log = ProgressLog::start();
            log.last_row = Some((Duration::from_secs(last_row_time), shown));
            log.is_row_due(Duration::from_secs(now), &progress)
        };
        assert!(is_due(1, 3, better) && !is_due(1, 3, same) && is_due(1, 7, same));
        assert!(is_due(3600, 3660, better) && !is_due(3600, 3660, same));
    }
}
