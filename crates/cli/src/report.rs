//! The result of a solve, as text and as JSON.

use std::io::{self, Write};

use orbitope::{Answer, Census, Optimum, Problem, Solution, Status};
use serde::{Serialize, Serializer};

use crate::console::Stream;

/// Writes enumerated solutions as they are found, and then the results.
pub struct Printer {
    out: Stream,
    is_json: bool,
    has_printed_solution: bool,
}

impl Printer {
    pub fn new(is_json: bool) -> Self {
        Self {
            out: if is_json { Stream::utf8_stdout() } else { Stream::stdout() },
            is_json,
            has_printed_solution: false,
        }
    }

    /// Whether standard output is a closed pipe.
    pub fn is_closed(&self) -> bool {
        self.out.is_closed()
    }

    pub fn print_optimum(&mut self, problem: &Problem, optimum: &Optimum) -> io::Result<()> {
        #[derive(Serialize)]
        struct SolutionRecord<'a> {
            values: Values<'a>,
            #[serde(skip_serializing_if = "Option::is_none")]
            orbit: Option<u64>,
        }

        let mut values = Values::from_solution(problem, &optimum.solution);
        values.0.retain(|&(_, value)| value != 0.0);
        let is_first = !std::mem::replace(&mut self.has_printed_solution, true);
        if self.is_json {
            write!(self.out, "{}", if is_first { "{\"solutions\":[\n" } else { ",\n" })?;
            serde_json::to_writer(&mut self.out, &SolutionRecord { values, orbit: optimum.orbit })?;
        } else {
            let orbit = optimum.orbit.map_or(String::new(), |orbit| format!(" (orbit {orbit})"));
            let entries = values.0.iter().map(|&(name, value)| match value {
                1.0 => format!(" {name}"),
                _ => format!(" {name}={}", format_number(value)),
            });
            writeln!(self.out, "{}{orbit}:{}", optimum.number, String::from_iter(entries))?;
        }
        // The next solution may take hours to find.
        self.out.flush()
    }

    pub fn print_results(mut self, results: &Results) -> io::Result<()> {
        if self.is_json {
            let object = serde_json::to_string(results)?;
            let prefix = match (self.has_printed_solution, &results.counts) {
                (true, _) => "\n],",
                (false, Some(_)) => "{\"solutions\":[],",
                (false, None) => "{",
            };
            writeln!(self.out, "{prefix}{}", &object[1..])?;
        } else {
            results.write_text(&mut self.out, !self.has_printed_solution)?;
        }
        self.out.flush()
    }
}

/// The printed result of a solve. The fields are the keys of the JSON object.
#[derive(Serialize)]
pub struct Results<'a> {
    status: &'static str,
    objective: Option<Number>,
    bound: Option<Number>,
    nodes: u64,
    work: u64,
    critical_path: u64,
    engine: Option<&'static str>,
    values: Option<Values<'a>>,
    seconds: f64,
    #[serde(flatten)]
    counts: Option<EnumerationCounts>,
}

/// The keys that an enumeration adds.
#[derive(Serialize)]
struct EnumerationCounts {
    count: u64,
    total: u64,
    group_order: Option<Number>,
    #[serde(skip)]
    census: Census,
}

impl<'a> Results<'a> {
    pub fn new(problem: &'a Problem, answer: &Answer) -> Self {
        let solution = answer.solution.as_ref();
        Self {
            status: answer.status.name(),
            objective: solution.map(|solution| Number(solution.objective)),
            bound: answer.bound.is_finite().then_some(Number(answer.bound)),
            nodes: answer.nodes,
            work: answer.work,
            critical_path: answer.critical_path,
            engine: Some(answer.engine.name()),
            values: solution.map(|solution| Values::from_solution(problem, solution)),
            seconds: answer.seconds,
            counts: None,
        }
    }

    pub fn add_enumeration(&mut self, census: Census) {
        let order = census.group_order.map(|order| {
            order.to_exact_integer().map_or(10f64.powf(order.log10), |order| order as f64)
        });
        self.status = census.status.name();
        self.seconds += census.seconds;
        self.counts = Some(EnumerationCounts {
            count: census.count,
            total: census.total,
            group_order: order.map(Number),
            census,
        });
    }

    /// The result of a run that stopped while the model was being read.
    pub fn before_loading(status: Status) -> Self {
        Self {
            status: status.name(),
            objective: None,
            bound: None,
            nodes: 0,
            work: 0,
            critical_path: 0,
            engine: None,
            values: None,
            seconds: 0.0,
            counts: None,
        }
    }

    /// Writes the nonzero values and then the status, so that the status stays on the screen.
    fn write_text(&self, out: &mut impl Write, with_values: bool) -> io::Result<()> {
        let values = self.values.iter().flat_map(|values| &values.0);
        for (name, value) in values.filter(|(_, value)| with_values && *value != 0.0) {
            writeln!(out, "{name} = {}", format_number(*value))?;
        }
        writeln!(out, "Status:    {}", self.status.replace('_', " "))?;
        if let Some(Number(objective)) = self.objective {
            writeln!(out, "Objective: {}", format_number(objective))?;
        }
        if let Some(Number(bound)) = self.bound.filter(|_| self.bound != self.objective) {
            writeln!(out, "Bound:     {}", format_number(bound))?;
        }
        let Some(EnumerationCounts { count, total, census, .. }) = &self.counts else {
            return Ok(());
        };
        let at_least = if census.is_complete() { "" } else { "at least " };
        match census.group_order {
            Some(order) => writeln!(
                out,
                "Solutions: {at_least}{count} up to symmetry, {at_least}{total} in all\nSymmetry:  a group of order {order}"
            ),
            None => writeln!(out, "Solutions: {at_least}{count}"),
        }
    }
}

/// Names and values in the model's order, as a JSON object.
struct Values<'a>(Vec<(&'a str, f64)>);

impl<'a> Values<'a> {
    fn from_solution(problem: &'a Problem, solution: &Solution) -> Self {
        let values = solution.values.enumerated();
        Self(values.map(|(col, &value)| (problem.variable_name(col), value)).collect())
    }
}

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|&(name, value)| (name, Number(value))))
    }
}

/// A JSON number that is written without `.0` if it is integral, so that scripts read an integer.
#[derive(Clone, Copy, PartialEq)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 as i64 as f64 == self.0 && self.0.abs() < i64::MAX as f64 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

/// The shortest text that reads back as `value`, with an exponent only at the extremes.
pub fn format_number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        1e-5..1e16 => value.to_string(),
        _ => format!("{value:e}"),
    }
}

/// Formats an estimate of `seconds` with about two digits in the largest suitable unit, or as a
/// dash if it is not finite.
pub fn format_duration(seconds: f64) -> String {
    const UNITS: [(f64, &str); 5] =
        [(1.0, "s"), (60.0, "min"), (3600.0, "h"), (86_400.0, "days"), (31_557_600.0, "years")];
    let (size, unit) =
        UNITS.into_iter().rfind(|(size, _)| seconds >= 2.0 * size).unwrap_or(UNITS[0]);
    match seconds / size {
        count @ ..10.0 => format!("{count:.1} {unit}"),
        count @ ..1000.0 => format!("{count:.0} {unit}"),
        count if count.is_finite() => format!("{count:.0e} {unit}"),
        _ => "-".to_owned(),
    }
}

/// Formats `count` with `noun` in the singular or plural: "1 node", "2,500 nodes".
pub fn format_count(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn duration_uses_the_largest_unit_with_a_count_of_at_least_two() {
        let seconds = [0.04, 119.0, 150.0, 1e5, 4e5, 1e12, f64::INFINITY];
        let expected = ["0.0 s", "119 s", "2.5 min", "28 h", "4.6 days", "3e4 years", "-"];
        assert_eq!(seconds.map(format_duration), expected);
    }

    #[test]
    fn integers_have_no_decimal_point_and_zero_has_no_sign() {
        let values = [22.0, -0.0, -0.25, 1e15, 1e-9];
        assert_eq!(values.map(format_number), ["22", "0", "-0.25", "1000000000000000", "1e-9"]);
        let json = serde_json::to_string(&values.map(Number)).unwrap();
        assert_eq!(json, "[22,0,-0.25,1000000000000000,1e-9]");
    }
}
