//! The optional steps of `orbitope solve` after the solve: enumeration, drawing and proof logging.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use orbitope::{
    Answer, Census, DrawError, DrawOptions, Drawing, Job, Layout, Loaded, Problem, Proof,
    ProofError,
};

use crate::console::{Stream, log};
use crate::error::CommandError;
use crate::files::require_single_objective;
use crate::progress::ProgressLog;
use crate::report::{Printer, format_count};

#[derive(Args)]
pub struct AnalysisArguments {
    /// List and count every optimal solution
    #[arg(long)]
    all: bool,
    /// List one optimal solution of each symmetry class
    #[arg(long)]
    up_to_symmetry: bool,
    /// Draw the solution: FILE.svg, FILE.png, or - for the terminal
    #[arg(long, value_name = "FILE")]
    draw: Option<PathBuf>,
    /// The variable to draw, without subscripts; may be repeated
    #[arg(long, value_name = "NAME", requires = "draw")]
    draw_variable: Vec<String>,
    /// The meaning of the drawn variable's subscripts
    #[arg(long, value_name = "LAYOUT", requires = "draw",
          value_parser = PossibleValuesParser::new(Layout::NAMES).try_map(|name| name.parse::<Layout>()))]
    draw_layout: Option<Layout>,
    /// Write a proof for VeriPB to FILE.pbp, and the model to FILE.opb
    #[arg(long, value_name = "FILE")]
    proof: Option<PathBuf>,
}

impl AnalysisArguments {
    /// Returns the output paths, or an error if one has an unsupported suffix.
    pub fn outputs(&self) -> Result<Vec<PathBuf>, CommandError> {
        self.picture_file().map(orbitope::check_picture_name).transpose()?;
        let model = self.proof.as_deref().map(Proof::model_path).transpose()?;
        Ok([self.picture_file().map(PathBuf::from), self.proof.clone(), model]
            .into_iter()
            .flatten()
            .collect())
    }

    /// The first given option that makes a claim about all solutions.
    fn get_exhaustive_option(&self) -> Option<&'static str> {
        let options = [
            (self.all, "--all"),
            (self.up_to_symmetry, "--up-to-symmetry"),
            (self.proof.is_some(), "--proof"),
        ];
        options.into_iter().find_map(|(is_given, option)| is_given.then_some(option))
    }

    fn picture_file(&self) -> Option<&Path> {
        self.draw.as_deref().filter(|&path| path != Path::new("-"))
    }
}

pub struct Analysis<'a> {
    arguments: &'a AnalysisArguments,
    job: &'a Job,
    /// The model's file, for messages.
    path: &'a Path,
    problem: &'a Problem,
    drawing: Option<Drawing>,
    proof: Option<Proof<'a>>,
}

impl<'a> Analysis<'a> {
    /// Rejects unsupported combinations of `arguments` and `model`, so that the error precedes the
    /// solve.
    pub fn new(
        arguments: &'a AnalysisArguments,
        job: &'a Job,
        path: &'a Path,
        model: &'a Loaded,
    ) -> Result<Self, CommandError> {
        let visible = model.get_visible_problem();
        let has_auxiliary_variables = model.problem.variables().len() > visible.variables().len();
        if let Some(option) = arguments.get_exhaustive_option() {
            require_single_objective(model, path, option)?;
            if has_auxiliary_variables {
                let message = format!(
                    "{option} does not support the general constraints MAX, MIN, ABS and PWL"
                );
                return Err(CommandError::for_file(path, message));
            }
        }
        let problem = if has_auxiliary_variables { visible } else { &model.problem };
        let options = DrawOptions {
            variables: arguments.draw_variable.clone(),
            layout: arguments.draw_layout,
        };
        let drawing = arguments.draw.as_ref().map(|_| Drawing::new(problem, &options));
        let drawing = drawing.transpose().map_err(|error| match error {
            DrawError::Ambiguous(_) => {
                CommandError::for_file(path, format_args!("{error} (use --draw-variable)"))
            }
            _ => CommandError::for_file(path, error),
        })?;
        let proof = match arguments.proof.as_ref().map(|_| Proof::new(problem, job.stop())) {
            // The solve will end at once, with its usual report.
            None | Some(Err(ProofError::Stopped(_))) => None,
            Some(proof) => Some(proof.map_err(|error| CommandError::for_file(path, error))?),
        };
        Ok(Self { arguments, job, path, problem, drawing, proof })
    }

    /// Prints each optimum as it is found, if `--all` or `--up-to-symmetry` is given.
    pub fn enumerate_optima(
        &mut self,
        answer: &Answer,
        printer: &mut Printer,
    ) -> Result<Option<Census>, CommandError> {
        let AnalysisArguments { all, up_to_symmetry, .. } = *self.arguments;
        if !(all || up_to_symmetry) {
            return Ok(None);
        }
        // On a terminal the solutions show the progress, and a bar would be drawn over them.
        let mut progress = (!io::stdout().is_terminal()).then(ProgressLog::start);
        let on_event = &mut |event| {
            progress.iter_mut().for_each(|progress| progress.log_event(Clone::clone(&event)))
        };
        let mut written = Ok(());
        let census =
            self.job.list(self.problem, answer, up_to_symmetry, on_event, &mut |optimum| {
                self.drawing.iter_mut().for_each(|drawing| drawing.add_optimum(optimum));
                written = printer.print_optimum(self.problem, optimum);
                let has_consumer = !printer.is_closed() || self.arguments.picture_file().is_some();
                if written.is_ok() && has_consumer {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
        drop(progress);
        let census = census.map_err(|error| CommandError::for_file(self.path, error))?;
        log(format_args!(
            "Listed {} in {:.3} s",
            format_count(census.count, "solution"),
            census.seconds
        ));
        Ok(written.map(|()| Some(census))?)
    }

    /// Saves the picture, or prints it to `terminal`.
    pub fn draw_picture(
        &mut self,
        answer: &Answer,
        census: Option<&Census>,
        terminal: &mut Stream,
    ) -> Result<(), CommandError> {
        let Some(drawing) = self.drawing.take() else { return Ok(()) };
        let picture = match census {
            Some(census) => drawing.draw_enumeration(answer, census),
            None => drawing.draw_answer(answer),
        };
        match (picture, self.arguments.picture_file()) {
            (None, _) => log("There is no solution to draw"),
            (Some(picture), Some(path)) => {
                orbitope::save_picture(&picture, path)?;
                log(format_args!("Wrote {}", path.display()));
            }
            (Some(picture), None) => {
                write!(terminal, "{}", picture.to_text(terminal.supports_colour()))?
            }
        }
        Ok(terminal.flush()?)
    }

    pub fn write_proof(&self, answer: &Answer) -> Result<(), CommandError> {
        let Some(path) = &self.arguments.proof else { return Ok(()) };
        let Some(proof) = &self.proof else {
            return Err(CommandError::for_file(path, "no proof was written: the run was stopped"));
        };
        let started = Instant::now();
        proof.save(answer, path, self.job.stop())?;
        let (model, seconds) = (Proof::model_path(path)?, started.elapsed().as_secs_f64());
        log(format_args!(
            "Wrote a proof in {seconds:.3} s. To check it: veripb {} {}",
            model.display(),
            path.display()
        ));
        Ok(())
    }
}
