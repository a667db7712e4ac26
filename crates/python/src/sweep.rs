//! Solving a MathProg model for each value of a parameter.

use std::path::PathBuf;

use orbitope::{Interrupt, ModelFile};
use pyo3::prelude::*;

use crate::errors::Code;
use crate::solve::{SolveSettings, run_without_gil};

/// A row's optimum if it is proven, status, bounds, numbers of variables and constraints, and seconds.
type SweepRow = (Option<f64>, &'static str, f64, f64, Option<(usize, usize)>, f64);

/// A MathProg model with a parameter to vary.
#[pyclass(module = "orbitope._core")]
pub struct Sweep {
    sweep: orbitope::Sweep,
    interrupt: Interrupt,
}

#[pymethods]
impl Sweep {
    #[new]
    fn new(
        path: PathBuf,
        data: Vec<PathBuf>,
        overrides: Vec<(String, String)>,
        name: &str,
        settings: SolveSettings,
    ) -> PyResult<Self> {
        let (mut file, interrupt) = (ModelFile::new(path), Interrupt::default());
        (file.data, file.overrides) = (data, overrides);
        let sweep = orbitope::Sweep::new(file, name, settings.to_parameters()?, interrupt.clone());
        Ok(Self { sweep, interrupt })
    }

    fn solve(&mut self, py: Python, value: i64, settings: SolveSettings) -> PyResult<SweepRow> {
        let result = run_without_gil(py, &settings, &self.interrupt, |_| {
            self.sweep.solve_row(value, &mut drop)
        })?;
        let row = result.map_err(|error| Code::FileRead.error(error))?.row;
        Ok((row.optimum(), row.status.name(), row.lower, row.upper, row.size, row.seconds))
    }

    fn write_file(&self, path: PathBuf, is_csv: bool) -> PyResult<()> {
        let saved = if is_csv { self.sweep.save_csv(&path) } else { self.sweep.save_b_file(&path) };
        saved.map_err(|error| Code::FileWrite.error(error))
    }
}
