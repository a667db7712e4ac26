//! Pictures of a problem's solutions, with titles that say what is proven.

use std::path::Path;

use orbitope_draw::{Board, DrawError, DrawOptions, Picture};
use orbitope_files::{AtomicFile, Diagnostic};
use orbitope_model::{Problem, Status};

use crate::save::make_write_error;
use crate::{Answer, Census, Optimum};

/// A problem's board, on which to draw one solution or a contact sheet of its optima.
///
/// ```
/// use orbitope::{DrawOptions, Drawing, ModelFile, Parameters, Stop};
///
/// # std::env::set_current_dir("../..")?;
/// let file = ModelFile::new("examples/quad_spoiling.mod");
/// let problem = file.load(&Stop::default(), &mut Vec::new())?.problem;
/// let drawing = Drawing::new(&problem, &DrawOptions::default())?;
/// let answer = orbitope::solve(&problem, &Parameters::default())?;
/// assert!(drawing.draw_answer(&answer).unwrap().to_svg().contains("matches_removed = 20"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Drawing {
    sheet: Picture,
    /// Empty if the objective is constant.
    objective_name: String,
}

impl Drawing {
    /// Finds the board from the variables' names. Call it before a long solve.
    pub fn new(problem: &Problem, options: &DrawOptions) -> Result<Self, DrawError> {
        let names = problem.variables().indices().map(|col| problem.variable_name(col));
        let objective_name = match problem.objective_name.as_str() {
            _ if problem.variables().iter().all(|variable| variable.cost == 0.0) => "",
            "" => "objective",
            name => name,
        };
        let sheet = Picture::new(Board::from_names(names, options)?);
        Ok(Self { sheet, objective_name: objective_name.into() })
    }

    /// The picture of the best solution, if there is one.
    pub fn draw_answer(mut self, answer: &Answer) -> Option<Picture> {
        self.sheet.add_solution(&answer.solution.as_ref()?.values, "");
        let remark = (answer.status != Status::Optimal).then(|| "not proven optimal".into());
        Some(self.add_title(answer, remark))
    }

    /// Adds a solution to the contact sheet, unless that is full.
    pub fn add_optimum(&mut self, optimum: &Optimum) {
        let Optimum { number, solution, orbit } = optimum;
        let caption = match orbit {
            Some(orbit) => format!("{number} (×{orbit})"),
            None => number.to_string(),
        };
        self.sheet.add_solution(&solution.values, &caption);
    }

    /// The contact sheet or, if nothing was listed, the picture of the best solution.
    pub fn draw_enumeration(self, answer: &Answer, census: &Census) -> Option<Picture> {
        let shown_count = self.sheet.solution_count() as u64;
        if shown_count == 0 {
            return self.draw_answer(answer);
        }
        let Census { count, total, .. } = *census;
        let first = if shown_count < count {
            format!("the first {shown_count} of ")
        } else {
            String::new()
        };
        let at_least = if census.is_complete() { "" } else { "at least " };
        let plural = if count == 1 { "" } else { "s" };
        let classes = census
            .group_order
            .map_or(String::new(), |_| format!(" up to symmetry, {at_least}{total} in all"));
        Some(
            self.add_title(
                answer,
                Some(format!("{first}{at_least}{count} solution{plural}{classes}")),
            ),
        )
    }

    fn add_title(mut self, answer: &Answer, remark: Option<String>) -> Picture {
        let objective =
            answer.solution.as_ref().filter(|_| !self.objective_name.is_empty()).map(|solution| {
                let rounded =
                    format!("{:.11e}", solution.objective).parse().unwrap_or(solution.objective);
                format!("{} = {}", self.objective_name, rounded + 0.0)
            });
        self.sheet.title = Vec::from_iter(objective.into_iter().chain(remark)).join(": ");
        self.sheet
    }
}

/// Writes a picture as an SVG or PNG file, according to the suffix of `path`.
pub fn save_picture(picture: &Picture, path: &Path) -> Result<(), Diagnostic> {
    let bytes = select_encoder(path)?(picture);
    AtomicFile::write_with(path, |out| out.write_all(&bytes))
}

/// Tests that the name of `path` is one that [`save_picture`] takes.
pub fn check_picture_name(path: &Path) -> Result<(), Diagnostic> {
    select_encoder(path).map(drop)
}

fn select_encoder(path: &Path) -> Result<fn(&Picture) -> Vec<u8>, Diagnostic> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("svg") => Ok(|picture| picture.to_svg().into_bytes()),
        Some("png") => Ok(Picture::to_png),
        _ => Err(make_write_error(path, "the name must end in .svg or .png")),
    }
}
