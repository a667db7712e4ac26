//! `orbitope glpsol`: the options, files and status words of GLPK's solver. See `docs/glpsol.md`.

mod glpk_view;
mod options;
mod ranges;
mod solve;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use orbitope::{
    Access, Format, Interrupt, Job, LoadError, Loaded, ModelFile, Problem, Stop, StopReason,
};
use orbitope_files::{AtomicFile, Unescaper};
use orbitope_formats::glpk::{self, Solution, SolutionKind, SolutionStatus};
use orbitope_formats::{write_fixed_mps, write_lp, write_mps};

use self::glpk_view::GlpkView;
use self::options::{Options, Request};
use self::terminal::Terminal;
use crate::error::CommandError;
use crate::outputs::reserve_outputs;
use crate::solve::{INTERRUPTED, install_sigint_handler};

/// Pyomo parses the first number as GLPK's version, and rejects versions below 4.58.
const VERSION: &str = concat!("GLPSOL 5.0 interface of Orbitope ", env!("CARGO_PKG_VERSION"));
const TIME_LIMIT_MESSAGE: &str = "TIME LIMIT EXCEEDED; SEARCH TERMINATED";
/// Even under `--tmlim 0`, a small model is generated, so that its files can be written.
const MIN_GENERATION_SECONDS: f64 = 1.0;

/// Returns the arguments for glpsol if the program name or the first argument is `glpsol`.
pub fn find_glpsol_arguments(arguments: &[OsString]) -> Option<&[OsString]> {
    match arguments {
        [name, rest @ ..] if Path::new(name).file_stem().is_some_and(|stem| stem == "glpsol") => {
            Some(rest)
        }
        [_, command, rest @ ..] if command == "glpsol" => Some(rest),
        _ => None,
    }
}

/// Runs the command. As in glpsol, every error goes to standard output and gives exit status 1.
pub fn run(arguments: &[OsString]) -> ExitCode {
    let mut terminal = Terminal::new();
    let (message, code) = match options::parse_arguments(arguments) {
        Ok(Request::Help) => (include_str!("help.txt").trim_end().to_owned(), 0),
        Ok(Request::Version) => (VERSION.to_owned(), 0),
        Err(message) => (message, 1),
        Ok(Request::Run(options)) => {
            let interrupt = install_sigint_handler();
            let result =
                Run::start(&options, &mut terminal).and_then(|run| run.execute(&interrupt));
            let code = if interrupt.is_raised() { INTERRUPTED } else { result.is_err().into() };
            match result {
                Ok(()) => return code.into(),
                Err(error) => (error.to_string(), code),
            }
        }
    };
    terminal.log_line(message);
    code.into()
}

struct Run<'a> {
    options: &'a Options,
    /// The model's file, with the outputs that it must not use.
    file: ModelFile,
    terminal: &'a mut Terminal,
    /// The file of `-y`.
    display: Option<AtomicFile>,
}

impl<'a> Run<'a> {
    fn start(options: &'a Options, terminal: &'a mut Terminal) -> Result<Self, CommandError> {
        let file = reserve_outputs(options.model.clone(), options.outputs())?;
        if let Some(path) = &options.read {
            file.register_files()?.check(path, Access::Read)?;
        }
        let is_mathprog = file.format == Some(Format::MathProg);
        if let Some(path) = &options.log {
            terminal.start_log(path, is_mathprog)?;
        }
        terminal.log_line(VERSION);
        let display = options
            .display
            .as_deref()
            .filter(|_| is_mathprog)
            .map(AtomicFile::create)
            .transpose()?;
        Ok(Self { options, file, terminal, display })
    }

    fn execute(mut self, interrupt: &Interrupt) -> Result<(), CommandError> {
        let job = Job::start(self.options.parameters.clone(), interrupt.clone());
        let mut model = self.load_model(interrupt)?;
        let problem = std::mem::take(&mut model.problem);
        let view = GlpkView::new(&problem, model.objective_position, self.options.hides_names);
        self.write_problems(&view)?;
        if self.options.is_check_only {
            model.run_epilogue_with_values(None, None, self.get_model_output())?;
            self.terminal.log_line(view.format_characteristics());
            self.commit_display()?;
        } else {
            let kind = solve::select_kind(&problem, self.options)?;
            let solution = match &self.options.read {
                Some(path) => self.read_solution(path, &view, kind)?,
                None => solve::solve_problem(&problem, kind, self.options, &job, self.terminal)?,
            };
            // Each output is attempted even if another fails: any of them may hold hours of work.
            let finished = self
                .run_postsolve_statements(&mut model, &solution)
                .and_then(|()| self.commit_display());
            self.write_solutions(&view, solution).and(finished)?;
        }
        Ok(self.terminal.flush()?)
    }

    fn commit_display(&mut self) -> Result<(), CommandError> {
        Ok(self.display.take().map_or(Ok(()), AtomicFile::commit)?)
    }

    /// Returns the destination of the model's `display` and `printf` statements.
    fn get_model_output(&mut self) -> &mut dyn Write {
        match &mut self.display {
            Some(file) => file,
            None => self.terminal,
        }
    }

    fn load_model(&mut self, interrupt: &Interrupt) -> Result<Loaded, CommandError> {
        let (file, Options { parameters, sense, .. }) = (self.file.clone(), self.options);
        let is_mathprog = file.format == Some(Format::MathProg);
        // Other formats are always read to the end, since their callers need a solution file.
        let seconds = match is_mathprog {
            true => parameters.time_limit().max(MIN_GENERATION_SECONDS),
            false => f64::INFINITY,
        };
        let description = if is_mathprog { "model section" } else { "problem data" };
        self.terminal
            .log_line(format_args!("Reading {description} from {}...", file.path.display()));
        let loaded = file.load(&Stop::new(seconds, interrupt.clone()), self.get_model_output());
        if matches!(loaded, Err(LoadError::Stopped(StopReason::TimeLimit))) {
            self.terminal.log_line(TIME_LIMIT_MESSAGE);
        }
        let mut model = loaded?;
        self.terminal.open_deferred_log()?;
        model.warnings.iter().for_each(|warning| self.terminal.log_line(warning));
        let problem = &mut model.problem;
        problem.name = self.options.get_problem_name(&problem.name);
        problem.sense = sense.unwrap_or(problem.sense);
        if is_mathprog {
            self.terminal.log_line("Model has been successfully generated");
        }
        Ok(model)
    }

    fn write_problems(&mut self, view: &GlpkView) -> Result<(), CommandError> {
        let Options { fixed_mps, free_mps, lp, glp, .. } = self.options;
        type Writer = fn(&Problem, &mut dyn Write) -> io::Result<()>;
        let writers: [(_, Writer); 3] =
            [(fixed_mps, write_fixed_mps), (free_mps, write_mps), (lp, write_lp)];
        for (path, write) in writers {
            self.write_file("problem data", path.as_deref(), |out| {
                write(&view.get_portable_problem(), out)
            })?;
        }
        self.write_file("problem data", glp.as_deref(), |out| {
            glpk::write_problem(view.get_glpk_problem(), out)
        })
    }

    fn read_solution(
        &mut self,
        path: &Path,
        view: &GlpkView,
        kind: SolutionKind,
    ) -> Result<Solution, CommandError> {
        self.terminal.log_line(format_args!(
            "Reading {} from '{}'...",
            describe_kind(kind),
            path.display()
        ));
        let solution = view.read_solution(path, kind)?;
        if solution.status.is_feasible() {
            let problem = solve::transform_problem(view.problem, kind, None);
            if let Some(violation) =
                orbitope::check(&problem, &solution.to_vertex().values).violations.first()
            {
                self.terminal
                    .log_line(format_args!("warning: this solution is not feasible: {violation}"));
            }
        }
        Ok(solution)
    }

    /// Runs the statements after a MathProg model's `solve`, if there are values for them.
    fn run_postsolve_statements(
        &mut self,
        model: &mut Loaded,
        solution: &Solution,
    ) -> Result<(), CommandError> {
        if self.options.model.format != Some(Format::MathProg) {
            return Ok(());
        }
        // An unbounded LP has a feasible point, but an arbitrary one, which glpsol does not report.
        let has_values =
            matches!(solution.status, SolutionStatus::Optimal | SolutionStatus::Feasible);
        let vertex = has_values.then(|| solution.to_vertex());
        let values = vertex.as_ref().map(|vertex| &*vertex.values);
        model.run_epilogue_with_values(values, vertex.as_ref(), self.get_model_output())?;
        if values.is_some() {
            self.terminal.log_line("Model has been successfully processed");
        }
        Ok(())
    }

    fn write_solutions(&mut self, view: &GlpkView, solution: Solution) -> Result<(), CommandError> {
        let Options { report, write, ranges, .. } = self.options;
        let solution = &view.with_objective_row(solution);
        let description = describe_kind(solution.kind);
        let reported = self.write_file(description, report.as_deref(), |out| {
            glpk::write_report(view.get_glpk_problem(), solution, out)
        });
        let written = self.write_file(description, write.as_deref(), |out| {
            glpk::write_solution(view.get_glpk_problem(), solution, out)
        });
        let unsupported_kind = match (solution.kind, solution.status) {
            (SolutionKind::Basic, SolutionStatus::Optimal) => None,
            (SolutionKind::Basic, _) => Some("non-optimal basic solution"),
            _ => Some("interior-point or MIP solution"),
        };
        let analysed = match unsupported_kind.filter(|_| ranges.is_some()) {
            Some(unsupported_kind) => {
                self.terminal.log_line(format_args!(
                    "Cannot produce sensitivity analysis report for {unsupported_kind}"
                ));
                Ok(())
            }
            None => self.write_file("sensitivity analysis report", ranges.as_deref(), |out| {
                ranges::write_report(view.get_glpk_problem(), solution, &mut Unescaper(out))
            }),
        };
        reported.and(written).and(analysed)
    }

    /// Writes `path` atomically with `write_content`. Does nothing if `path` is `None`.
    fn write_file(
        &mut self,
        description: &str,
        path: Option<&Path>,
        write_content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), CommandError> {
        let Some(path) = path else { return Ok(()) };
        self.terminal.log_line(format_args!("Writing {description} to '{}'...", path.display()));
        Ok(AtomicFile::write_with(path, write_content)?)
    }
}

fn describe_kind(kind: SolutionKind) -> &'static str {
    match kind {
        SolutionKind::Basic => "basic solution",
        SolutionKind::Interior => "interior-point solution",
        SolutionKind::Integer => "MIP solution",
    }
}
