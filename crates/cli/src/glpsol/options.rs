//! glpsol's command line. Options are parsed in order, and a later option overrides an earlier one.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::slice;
use std::str::FromStr;

use orbitope::{Dialect, Format, ModelFile, Parameters, Sense};

/// Options that only tune GLPK's algorithms. They are accepted and ignored.
const IGNORED_OPTIONS: &str = "--scale --noscale --luf --btf --ft --cbg --cgr --primal --dual --std --adv \
    --bib --steep --nosteep --relax --norelax --flip --nord --qmd --amd --symamd --first --last \
    --mostf --drtom --pcost --dfs --bfs --bestp --bestb --intopt --nointopt --binarize --fpump \
    --gomory --mir --cover --clique --cuts";

/// The value of the parameter `Method` that chooses the barrier method.
const BARRIER: f64 = 2.0;

pub enum Request {
    Help,
    Version,
    Run(Box<Options>),
}

pub struct Options {
    pub model: ModelFile,
    pub parameters: Parameters,
    pub sense: Option<Sense>,
    name: Option<String>,
    is_fixed_mps: bool,
    pub hides_names: bool,
    pub is_check_only: bool,
    pub is_interior: bool,
    pub ignores_integers: bool,
    /// Without its presolver, glpsol distinguishes infeasible from unbounded LPs in its files.
    pub without_presolver: bool,
    /// Whether to accept any integer solution that is at least as good as `objective_bound`.
    pub is_feasibility_only: bool,
    pub objective_bound: Option<f64>,
    pub read: Option<PathBuf>,
    pub display: Option<PathBuf>,
    pub log: Option<PathBuf>,
    pub report: Option<PathBuf>,
    pub write: Option<PathBuf>,
    pub ranges: Option<PathBuf>,
    pub fixed_mps: Option<PathBuf>,
    pub free_mps: Option<PathBuf>,
    pub lp: Option<PathBuf>,
    pub glp: Option<PathBuf>,
}

/// Parses `arguments`. The error is the message to print.
pub fn parse_arguments(arguments: &[OsString]) -> Result<Request, String> {
    let (mut options, mut input) = (Options::new(), None);
    let mut cursor = ArgumentCursor { option: "", rest: arguments.iter().peekable() };
    while let Some(argument) = cursor.rest.next() {
        cursor.option = argument.to_str().unwrap_or_default();
        match cursor.option {
            "-h" | "--help" => return Ok(Request::Help),
            "-v" | "--version" => return Ok(Request::Version),
            "-m" | "--math" | "--model" => options.model.format = Some(Format::MathProg),
            option if option.starts_with('-') => options.parse_option(&mut cursor)?,
            _ if input.replace(argument).is_none() => {}
            _ => return Err("Only one input problem file allowed".into()),
        }
    }
    options.model.path = input.ok_or("No input problem file specified; try glpsol --help")?.into();
    if options.is_interior {
        options.set_parameter("Method", BARRIER)?;
    }
    Ok(Request::Run(Box::new(options)))
}

impl Options {
    fn new() -> Self {
        let mut model = ModelFile::new("");
        (model.format, model.dialect) = (Some(Format::Mps), Dialect::Glpk);
        Self {
            model,
            parameters: Parameters::default(),
            sense: None,
            name: None,
            is_fixed_mps: false,
            hides_names: false,
            is_check_only: false,
            is_interior: false,
            ignores_integers: false,
            without_presolver: false,
            is_feasibility_only: false,
            objective_bound: None,
            read: None,
            display: None,
            log: None,
            report: None,
            write: None,
            ranges: None,
            fixed_mps: None,
            free_mps: None,
            lp: None,
            glp: None,
        }
    }

    /// The files that the run is to write.
    pub fn outputs(&self) -> impl Iterator<Item = &Path> {
        let solutions = [&self.report, &self.write, &self.ranges].into_iter();
        let others =
            [&self.display, &self.log, &self.fixed_mps, &self.free_mps, &self.lp, &self.glp];
        solutions.filter(|_| !self.is_check_only).chain(others).filter_map(|path| path.as_deref())
    }

    /// Returns the name that glpsol gives a problem whose file names it `name_in_file`.
    pub fn get_problem_name(&self, name_in_file: &str) -> String {
        let characters = name_in_file.chars();
        match (&self.name, self.model.format) {
            (Some(name), _) => name.clone(),
            (_, Some(Format::MathProg)) => {
                characters.take_while(|&c| c.is_alphanumeric() || c == '_').collect()
            }
            (_, Some(Format::Mps)) if self.is_fixed_mps => {
                characters.take(8).filter(|&c| c != ' ').collect()
            }
            (_, Some(Format::Mps)) => characters.take_while(|c| !c.is_whitespace()).collect(),
            _ => name_in_file.to_owned(),
        }
    }

    fn parse_option(&mut self, cursor: &mut ArgumentCursor) -> Result<(), String> {
        match cursor.option {
            "--mps" | "--freemps" => {
                self.model.format = Some(Format::Mps);
                self.is_fixed_mps = cursor.option == "--mps";
            }
            "--lp" | "--cpxlp" => self.model.format = Some(Format::Lp),
            "--glp" => self.model.format = Some(Format::Glpk),
            "-d" | "--data" => self.model.data.push(cursor.take_value()?.into()),
            "--seed" if cursor.rest.next_if(|argument| *argument == "?").is_some() => {
                self.model.seed = RandomState::new().hash_one(());
            }
            "--seed" => self.model.seed = cursor.parse_number::<i64>()?.cast_unsigned(),
            "--min" => self.sense = Some(Sense::Minimize),
            "--max" => self.sense = Some(Sense::Maximize),
            "--name" => self.name = Some(cursor.take_value()?.to_string_lossy().into_owned()),
            "--hide" => self.hides_names = true,
            "--check" => self.is_check_only = true,

            "--simplex" => self.is_interior = false,
            "--interior" => self.is_interior = true,
            "--nomip" => self.ignores_integers = true,
            "--presol" => self.without_presolver = false,
            "--nopresol" => self.without_presolver = true,
            "--ini" => self.without_presolver = cursor.take_value().map(|_| true)?,
            "--minisat" => self.is_feasibility_only = true,
            "--objbnd" => {
                let bound = Some(cursor.parse_number::<f64>()?).filter(|bound| bound.is_finite());
                self.objective_bound = Some(bound.ok_or("The value of --objbnd must be finite")?);
                self.is_feasibility_only = true;
            }
            "--tmlim" => self.set_parameter("TimeLimit", cursor.parse_number()?)?,
            "--memlim" => self.set_parameter("MemLimit", cursor.parse_number::<f64>()? / 1024.0)?,
            "--mipgap" => self.set_parameter("MIPGap", cursor.parse_number()?)?,
            "--proxy" => {
                cursor.rest.next_if(|argument| argument.to_string_lossy().parse::<u32>().is_ok());
            }
            option if IGNORED_OPTIONS.split(' ').any(|ignored| ignored == option) => {}

            "-r" | "--read" => cursor.take_path(&mut self.read)?,
            "-y" | "--display" => cursor.take_path(&mut self.display)?,
            "--log" => cursor.take_path(&mut self.log)?,
            "-o" | "--output" => cursor.take_path(&mut self.report)?,
            "-w" | "--write" => cursor.take_path(&mut self.write)?,
            "--ranges" | "--bounds" => cursor.take_path(&mut self.ranges)?,
            "--wmps" => cursor.take_path(&mut self.fixed_mps)?,
            "--wfreemps" => cursor.take_path(&mut self.free_mps)?,
            "--wlp" | "--wcpxlp" => cursor.take_path(&mut self.lp)?,
            "--wglp" => cursor.take_path(&mut self.glp)?,

            option @ ("--exact" | "--xcheck") => {
                return Err(format!(
                    "Option '{option}' is not supported: Orbitope solves in floating point"
                ));
            }
            option @ ("--mincost" | "--maxflow" | "--cnf" | "--wcnf") => {
                return Err(format!(
                    "Option '{option}' is not supported: Orbitope has no DIMACS formats"
                ));
            }
            option => return Err(format!("Invalid option '{option}'; try glpsol --help")),
        }
        Ok(())
    }

    fn set_parameter(&mut self, parameter: &str, value: f64) -> Result<(), String> {
        self.parameters.set(parameter, value).map_err(|error| format!("Invalid value: {error}"))
    }
}

/// The current option, and the remaining arguments.
struct ArgumentCursor<'a> {
    option: &'a str,
    rest: Peekable<slice::Iter<'a, OsString>>,
}

impl<'a> ArgumentCursor<'a> {
    fn take_value(&mut self) -> Result<&'a OsString, String> {
        let value =
            self.rest.next_if(|argument| !matches!(argument.as_encoded_bytes(), [] | [b'-', ..]));
        value.ok_or_else(|| format!("No value specified for {}", self.option))
    }

    fn parse_number<T: FromStr>(&mut self) -> Result<T, String> {
        let argument =
            self.rest.next().map(|argument| argument.to_string_lossy()).unwrap_or_default();
        argument.parse().map_err(|_| format!("Invalid value '{argument}' for {}", self.option))
    }

    fn take_path(&mut self, slot: &mut Option<PathBuf>) -> Result<(), String> {
        match slot.replace(self.take_value()?.into()) {
            Some(_) => Err(format!("Only one file allowed for {}", self.option)),
            None => Ok(()),
        }
    }
}
