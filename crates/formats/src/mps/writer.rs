//! Writes MPS files. Free format also uses the fixed columns, where names and numbers fit them.

use std::io::{self, Write};

use orbitope_base::{CsrStorage, Idx};
use orbitope_files::decimal::format_general;
use orbitope_model::{Bounds, Feature, Problem, Row, Sense, SosKind, Variable};

use super::COMMENT;
use super::fields::Layout;
use super::sections::Section;
use crate::features::check_features;
use crate::glpk::copy_with_glpk_rows;
use crate::number::{self, Number};
use crate::portable::{FormatCapabilities, MAX_NAME_LENGTH, NameRules, simplify_model};
use crate::{Extensions, Function, GeneralConstraint, Objective};

/// Words that some reader parses as syntax in any position, in addition to the section headers.
const RESERVED: [&str; 8] = ["RNG", "BND", "S1", "S2", "MARKER", "'MARKER'", "MAX", "MIN"];

const CAPABILITIES: FormatCapabilities = FormatCapabilities {
    format_name: "MPS",
    supported_features: &[
        Feature::IntegerVariables,
        Feature::SemiVariables,
        Feature::SpecialOrderedSets,
        Feature::IndicatorConstraints,
    ],
    comment: COMMENT,
    name_rules: NameRules {
        map_character: |c| if c.is_ascii_graphic() { c } else { '_' },
        needs_prefix: |name| {
            name.starts_with(['$', COMMENT])
                || Section::from_header(name).is_some()
                || RESERVED.iter().any(|word| word.eq_ignore_ascii_case(name))
        },
        max_length: MAX_NAME_LENGTH,
    },
    supports_problem_name: true,
    supports_range: |bounds| find_range_form(bounds).is_some(),
    requires_row_and_variable: false,
};

/// Writes a free MPS file that [`read_mps`](crate::read_mps) reads back as the same problem.
pub fn write_mps(problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    write_extended_mps(problem, &Extensions::default(), out)
}

/// Like [`write_mps`], with Gurobi's records for `extensions`.
pub fn write_extended_mps(
    problem: &Problem,
    extensions: &Extensions,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut capabilities = CAPABILITIES;
    if !extensions.general_constraints.is_empty() {
        // In GENCONS, a column named `2` would be indistinguishable from the constant.
        capabilities.name_rules.needs_prefix = |name| {
            (CAPABILITIES.name_rules.needs_prefix)(name) || number::parse_number(name).is_some()
        };
    }
    let (problem, extensions) = &simplify_model(problem, extensions, &capabilities, out)?;
    write_sections(problem, extensions, &mut RecordWriter { out, layout: Layout::Free })
}

/// Writes a fixed MPS file. Numbers are rounded to 12 characters, and a name that does not fit in
/// 8 becomes `R` or `C` and its position, as in `R0000012`.
pub fn write_fixed_mps(problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    const FIXED_CAPABILITIES: FormatCapabilities = FormatCapabilities {
        name_rules: NameRules { max_length: 8, ..CAPABILITIES.name_rules },
        ..CAPABILITIES
    };
    // The copy has only the features that it knows, so `problem` itself must be checked.
    check_features(problem, CAPABILITIES.format_name, CAPABILITIES.supported_features)?;
    let renamed = copy_with_glpk_rows(problem, None, |kind, position, name| {
        if FIXED_CAPABILITIES.name_rules.is_valid(name) {
            name.into()
        } else {
            format!("{kind}{position:07}").into()
        }
    });
    let (problem, extensions) =
        &simplify_model(&renamed, &Extensions::default(), &FIXED_CAPABILITIES, out)?;
    write_sections(problem, extensions, &mut RecordWriter { out, layout: Layout::Fixed })
}

fn write_sections(
    problem: &Problem,
    extensions: &Extensions,
    out: &mut RecordWriter,
) -> io::Result<()> {
    writeln!(out, "{}", format!("NAME          {}", problem.name).trim_end())?;
    if problem.sense == Sense::Maximize {
        writeln!(out, "OBJSENSE\n    MAX")?;
    }
    let rows = || {
        problem
            .row_bounds()
            .enumerated()
            .map(|(row, &bounds)| (problem.row_name(row), RowForm::from_bounds(bounds)))
    };
    writeln!(out, "ROWS")?;
    if extensions.objectives.is_empty() {
        writeln!(out, " N  {}", problem.objective_name)?;
    }
    for objective in &extensions.objectives {
        let [priority, weight, absolute, relative] = objective.get_attributes().map(Number);
        writeln!(out, " N  {} {priority} {weight} {absolute} {relative}", objective.name)?;
    }
    for (name, form) in rows() {
        writeln!(out, " {}  {name}", form.kind)?;
    }
    write_columns(problem, extensions.objectives.get(1..).unwrap_or_default(), out)?;
    writeln!(out, "RHS")?;
    for objective in extensions.objectives.iter().filter(|objective| objective.constant != 0.0) {
        out.write_record("", "RHS", &objective.name, -objective.constant)?;
    }
    for (name, form) in rows().filter(|(_, form)| form.rhs != 0.0) {
        out.write_record("", "RHS", name, form.rhs)?;
    }
    let mut header = "RANGES\n";
    for (name, form) in rows().filter(|(_, form)| form.range != 0.0) {
        write!(out, "{}", std::mem::take(&mut header))?;
        out.write_record("", "RNG", name, form.range)?;
    }
    writeln!(out, "BOUNDS")?;
    for (col, variable) in problem.variables().enumerated() {
        write_bounds(out, problem.variable_name(col), variable)?;
    }
    write_sets_and_indicators(problem, out)?;
    write_general_constraints(problem, &extensions.general_constraints, out)?;
    writeln!(out, "ENDATA")
}

/// A row's bounds as an MPS row type, right-hand side and range.
struct RowForm {
    kind: char,
    rhs: f64,
    range: f64,
}

impl RowForm {
    fn from_bounds(bounds: Bounds) -> Self {
        let Bounds { lower, upper } = bounds;
        let single = |kind, rhs| Self { kind, rhs, range: 0.0 };
        if lower == upper {
            single('E', lower)
        } else if upper == f64::INFINITY {
            single('G', lower)
        } else {
            find_range_form(bounds).unwrap_or(single('L', upper))
        }
    }
}

/// Returns a form with a range, if one reproduces both bounds without roundoff error.
fn find_range_form(Bounds { lower, upper }: Bounds) -> Option<RowForm> {
    let range = Some(upper - lower).filter(|range| (0.0..1e20).contains(range))?;
    if lower + range == upper {
        Some(RowForm { kind: 'G', rhs: lower, range })
    } else {
        (upper - range == lower).then_some(RowForm { kind: 'L', rhs: upper, range })
    }
}

/// Writes records in the free or the fixed layout.
struct RecordWriter<'a> {
    out: &'a mut dyn Write,
    layout: Layout,
}

impl RecordWriter<'_> {
    /// Lets `write!` output text verbatim.
    fn write_fmt(&mut self, text: std::fmt::Arguments) -> io::Result<()> {
        self.out.write_fmt(text)
    }

    fn write_record(
        &mut self,
        kind: &str,
        first: &str,
        second: &str,
        value: f64,
    ) -> io::Result<()> {
        write!(self, " {kind:2} {first:8}  {second:8}  ")?;
        match self.layout {
            Layout::Free => writeln!(self, "{}", Number(value)),
            Layout::Fixed => writeln!(self, "{}", format_fixed_field(value)),
        }
    }
}

/// Formats `value` with as many digits as fit in a fixed field.
fn format_fixed_field(value: f64) -> String {
    const WIDTH: usize = 12;
    let rounded = (1..=WIDTH).rev().map(|digits| format_general(value, digits, false));
    let mut candidates = [Number(value).to_string()].into_iter().chain(rounded);
    candidates.find(|text| text.len() <= WIDTH).expect("one digit and an exponent fit")
}

fn write_columns(
    problem: &Problem,
    later_objectives: &[Objective],
    out: &mut RecordWriter,
) -> io::Result<()> {
    let cells = (0..problem.row_bounds().len()).map(Row::new).flat_map(|row| {
        problem.row_terms(row).iter().map(move |term| (term.col.index(), (row, term.coefficient)))
    });
    let columns = CsrStorage::from_pairs(problem.variables().len(), cells);
    let costs = later_objectives.iter().enumerate().flat_map(|(index, objective)| {
        objective.terms.iter().map(move |term| (term.col.index(), (index, term.coefficient)))
    });
    let later_costs = CsrStorage::from_pairs(problem.variables().len(), costs);
    let mut within_markers = false;
    let mut write_marker = |out: &mut RecordWriter, is_integer| {
        if std::mem::replace(&mut within_markers, is_integer) == is_integer {
            return Ok(());
        }
        let kind = if is_integer { "INTORG" } else { "INTEND" };
        writeln!(out, "    MARKER    'MARKER'                 '{kind}'")
    };
    writeln!(out, "COLUMNS")?;
    for ((col, variable), cells) in problem.variables().enumerated().zip(columns.iter()) {
        let name = problem.variable_name(col);
        write_marker(out, variable.kind.is_integer())?;
        if variable.cost != 0.0 || cells.is_empty() {
            out.write_record("", name, &problem.objective_name, variable.cost)?;
        }
        for &(index, cost) in &later_costs[col.index()] {
            out.write_record("", name, &later_objectives[index].name, cost)?;
        }
        for &(row, coefficient) in cells {
            out.write_record("", name, problem.row_name(row), coefficient)?;
        }
    }
    write_marker(out, false)
}

/// Writes explicit bounds wherever the defaults of readers differ.
fn write_bounds(out: &mut RecordWriter, name: &str, variable: &Variable) -> io::Result<()> {
    let Variable { bounds: Bounds { lower, upper }, kind, .. } = *variable;
    if !kind.is_semi() && lower == upper {
        return out.write_record("FX", "BND", name, lower);
    } else if !kind.is_semi() && variable.bounds == Bounds::FREE {
        return writeln!(out, " FR BND       {name}");
    }
    if lower == f64::NEG_INFINITY {
        writeln!(out, " MI BND       {name}")?;
    } else if lower != 0.0 || upper < 0.0 {
        out.write_record("LO", "BND", name, lower)?;
    }
    if kind.is_semi() {
        out.write_record(if kind.is_integer() { "SI" } else { "SC" }, "BND", name, upper)
    } else if upper != f64::INFINITY {
        out.write_record("UP", "BND", name, upper)
    } else if kind.is_integer() {
        writeln!(out, " PL BND       {name}")
    } else {
        Ok(())
    }
}

fn write_sets_and_indicators(problem: &Problem, out: &mut RecordWriter) -> io::Result<()> {
    if !problem.sos.is_empty() {
        writeln!(out, "SOS")?;
    }
    for set in &problem.sos {
        writeln!(out, " {} {}", if set.kind == SosKind::One { "S1" } else { "S2" }, set.name)?;
        for &(col, weight) in &set.members {
            writeln!(out, "    {:8}  {}", problem.variable_name(col), Number(weight))?;
        }
    }
    if !problem.indicators.is_empty() {
        writeln!(out, "INDICATORS")?;
    }
    problem.indicators.iter().try_for_each(|indicator| {
        let (row, trigger) =
            (problem.row_name(indicator.row), problem.variable_name(indicator.trigger));
        out.write_record("IF", row, trigger, f64::from(indicator.when_one))
    })
}

fn write_general_constraints(
    problem: &Problem,
    constraints: &[GeneralConstraint],
    out: &mut RecordWriter,
) -> io::Result<()> {
    if !constraints.is_empty() {
        writeln!(out, "GENCONS")?;
    }
    for GeneralConstraint { name, result, function, operands } in constraints {
        writeln!(out, " {:3} {name}", function.get_keyword())?;
        let result = problem.variable_name(*result);
        if let Function::Piecewise(points) = function {
            writeln!(out, "    {:8}  {result}", problem.variable_name(operands[0]))?;
            points
                .iter()
                .try_for_each(|&(x, y)| writeln!(out, "    {}  {}", Number(x), Number(y)))?;
            continue;
        }
        writeln!(out, "    {result}")?;
        operands.iter().try_for_each(|&col| writeln!(out, "    {}", problem.variable_name(col)))?;
        if let Some(constant) = function.get_constant() {
            writeln!(out, "    {}", Number(constant))?;
        }
    }
    Ok(())
}
