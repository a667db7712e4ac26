//! Section headers.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Name,
    ObjectiveSense,
    ObjectiveName,
    Rows,
    Columns,
    Rhs,
    Ranges,
    Bounds,
    Sets,
    Indicators,
    GeneralConstraints,
    End,
    Quadratic,
    Unsupported,
}

const HEADERS: [(&str, Section); 23] = [
    ("NAME", Section::Name),
    ("OBJSENSE", Section::ObjectiveSense),
    ("OBJSENS", Section::ObjectiveSense),
    ("OBJNAME", Section::ObjectiveName),
    ("ROWS", Section::Rows),
    ("LAZYCONS", Section::Rows),
    ("USERCUTS", Section::Rows),
    ("COLUMNS", Section::Columns),
    ("RHS", Section::Rhs),
    ("RANGES", Section::Ranges),
    ("BOUNDS", Section::Bounds),
    ("SOS", Section::Sets),
    ("INDICATORS", Section::Indicators),
    ("ENDATA", Section::End),
    ("QUADOBJ", Section::Quadratic),
    ("QMATRIX", Section::Quadratic),
    ("QSECTION", Section::Quadratic),
    ("QCMATRIX", Section::Quadratic),
    ("CSECTION", Section::Quadratic),
    ("GENCONS", Section::GeneralConstraints),
    ("PWLOBJ", Section::Unsupported),
    ("SCENARIOS", Section::Unsupported),
    ("SETS", Section::Unsupported),
];

impl Section {
    pub fn from_header(word: &str) -> Option<Self> {
        let header = HEADERS.iter().find(|(header, _)| header.eq_ignore_ascii_case(word));
        header.map(|&(_, section)| section)
    }
}
