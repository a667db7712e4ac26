//! The sensitivity report of `--ranges`, as section 3.4 of GLPK's reference manual defines it.

use std::io::{self, Write};

use orbitope::{Bounds, Problem};
use orbitope_files::decimal::format_exponential;
use orbitope_formats::glpk::{Entry, Solution, format_objective_line, write_name};
use orbitope_simplex::{BreakPoint, ColOrRow, Simplex};

const MEMBERS_PER_PAGE: usize = 10;
/// A slope of at most this magnitude is treated as zero.
const ZERO_TOLERANCE: f64 = 1e-9;

/// A row or column under analysis. A row's cost is zero.
struct ReportEntry {
    member: ColOrRow,
    entry: Entry,
    bounds: Bounds,
    cost: f64,
}

/// Writes the report on an optimal basic solution.
pub fn write_report(problem: &Problem, solution: &Solution, out: &mut dyn Write) -> io::Result<()> {
    let mut simplex = Simplex::new(problem);
    simplex.set_basis(&solution.to_vertex().basis);
    let rows =
        problem.row_bounds().enumerated().zip(&solution.rows).map(|((row, &bounds), &entry)| {
            ReportEntry { member: ColOrRow::Row(row), entry, bounds, cost: 0.0 }
        });
    let cols =
        problem.variables().enumerated().zip(&solution.cols).map(|((col, variable), &entry)| {
            ReportEntry {
                member: ColOrRow::Col(col),
                entry,
                bounds: variable.bounds,
                cost: variable.cost,
            }
        });
    let mut page = 0;
    for (position, report_entry) in rows.enumerate().chain(cols.enumerate()) {
        if position % MEMBERS_PER_PAGE == 0 {
            page += 1;
            write_page_heading(problem, solution.objective, page, report_entry.member, out)?;
        }
        write_name(position + 1, get_member_name(problem, report_entry.member), out)?;
        report_entry.write_ranges(
            problem,
            solution.objective,
            simplex.compute_break_points(report_entry.member),
            out,
        )?;
    }
    writeln!(out, "End of report")
}

fn get_member_name(problem: &Problem, member: ColOrRow) -> &str {
    match member {
        ColOrRow::Row(row) => problem.row_name(row),
        ColOrRow::Col(col) => problem.variable_name(col),
    }
}

fn write_page_heading(
    problem: &Problem,
    objective: f64,
    page: usize,
    first: ColOrRow,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (name, third_field) = match first {
        ColOrRow::Row(_) => ("Row name", "Slack"),
        ColOrRow::Col(_) => ("Column name", "Obj coef"),
    };
    writeln!(out, "{:112}Page{page:4}\n", "Orbitope  - SENSITIVITY ANALYSIS REPORT")?;
    writeln!(out, "Problem:    {}\n{}\n", problem.name, format_objective_line(problem, objective))?;
    write!(out, "   No. {name:12} ")?;
    let titles = ["Activity", third_field, "Lower bound", "Activity", "Obj coef", "Obj value at"];
    write_line("St", titles, "Limiting", out)?;
    write!(out, "{:20}", "")?;
    write_line(
        "",
        ["", "Marginal", "Upper bound", "range", "range", "break point"],
        "variable",
        out,
    )?;
    write!(out, "------ ------------ ")?;
    write_line("--", ["-------------"; 6], "------------", out)
}

fn write_line(status: &str, fields: [&str; 6], limit: &str, out: &mut dyn Write) -> io::Result<()> {
    let [a, b, c, d, e, f] = fields;
    let gap = if limit.is_empty() { "" } else { " " };
    writeln!(out, "{status:2} {a:>13} {b:>13} {c:>13}  {d:>13} {e:>13} {f:>13}{gap}{limit}")
}

impl ReportEntry {
    /// Writes one line for a decrease and one for an increase.
    fn write_ranges(
        &self,
        problem: &Problem,
        objective: f64,
        points: [BreakPoint; 2],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let Self { member, entry, bounds, cost } = *self;
        let letter = entry.get_status_letter(bounds);
        let (status, costs, slope) = match letter {
            'b' => ("BS".to_owned(), points.map(|point| cost + point.change), entry.value),
            _ => {
                let status = format!("N{}", letter.to_ascii_uppercase());
                (status, self.compute_nonbasic_cost_range(letter, problem.sense.sign()), entry.dual)
            }
        };
        let third_field = match member {
            ColOrRow::Col(_) => cost,
            ColOrRow::Row(_) => {
                let rhs = [bounds.upper, bounds.lower].into_iter().find(|rhs| rhs.is_finite());
                rhs.unwrap_or(0.0) - entry.value
            }
        };
        let line_prefixes = [
            (status.as_str(), format_number(entry.value), third_field, bounds.lower),
            ("", String::new(), entry.dual, bounds.upper),
        ];
        for (direction, (status, value, third_field, bound)) in
            line_prefixes.into_iter().enumerate()
        {
            let point = points[direction];
            let objective_change =
                if slope.abs() <= ZERO_TOLERANCE { 0.0 } else { slope * point.change };
            let [b, c, d, e, f] =
                [third_field, bound, point.value, costs[direction], objective + objective_change]
                    .map(format_number);
            write!(out, "{:1$}", "", direction * 20)?;
            let limit = point.limiting_variable.map_or("", |limit| get_member_name(problem, limit));
            write_line(status, [&value, &b, &c, &d, &e, &f], limit, out)?;
        }
        writeln!(out)
    }

    /// The range of costs over which a nonbasic member's reduced cost keeps its sign.
    fn compute_nonbasic_cost_range(&self, letter: char, sign: f64) -> [f64; 2] {
        let break_even_cost = self.cost - self.entry.dual;
        match (letter, sign > 0.0) {
            ('s', _) => [f64::NEG_INFINITY, f64::INFINITY],
            ('f', _) => [self.cost; 2],
            ('l', true) | ('u', false) => [break_even_cost, f64::INFINITY],
            _ => [f64::NEG_INFINITY, break_even_cost],
        }
    }
}

/// Formats `value` with five decimals and no leading zero. Zero is a lone decimal point.
fn format_number(value: f64) -> String {
    if value.is_infinite() {
        return (if value < 0.0 { "-Inf" } else { "+Inf" }).to_owned();
    }
    let digits = format!("{:.5}", value.abs());
    let sign = if value < 0.0 { "-" } else { "" };
    match digits.trim_start_matches('0') {
        ".00000" => ".     ".to_owned(),
        digits if digits.len() <= "999999.99999".len() => format!("{sign}{digits}"),
        _ => format_exponential(value, 5, false),
    }
}
