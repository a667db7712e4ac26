//! The syntax of a VeriPB proof, and the numbering of its constraints.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::ops::Not;

use orbitope_base::Idx;
use orbitope_model::Col;

/// A constraint's id. The model's constraints come first, from 1.
pub(super) type Id = u64;

/// The statement that a variable is 1, or that it is 0.
#[derive(Clone, Copy)]
pub(super) struct Literal {
    col: Col,
    is_one: bool,
}

impl Literal {
    pub fn new(col: Col, bit: f64) -> Self {
        Self { col, is_one: bit == 1.0 }
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_one: !self.is_one, ..self }
    }
}

impl Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}x{}", if self.is_one { "" } else { "~" }, self.col.index() + 1)
    }
}

/// A cutting-planes derivation in reverse Polish notation. The empty one stands for `0 >= 0`.
#[derive(Clone, Default)]
pub(super) struct Derivation(Vec<Step>);

#[derive(Clone, Copy)]
enum Step {
    Constraint(Id),
    /// That the literal is at least 0.
    Axiom(Literal),
    Add,
    Multiply(u64),
    Divide(u64),
}

impl Derivation {
    pub fn from_constraint(id: Id) -> Self {
        Self(vec![Step::Constraint(id)])
    }

    pub fn axiom(literal: Literal) -> Self {
        Self(vec![Step::Axiom(literal)])
    }

    pub fn add(&mut self, other: &Self, factor: u64) {
        self.add_steps(&other.0, factor);
    }

    pub fn add_constraint(&mut self, id: Id, factor: u64) {
        self.add_steps(&[Step::Constraint(id)], factor);
    }

    fn add_steps(&mut self, steps: &[Step], factor: u64) {
        if factor > 0 && !steps.is_empty() {
            let is_first = self.0.is_empty();
            self.0.extend(steps);
            self.multiply(factor);
            self.0.extend((!is_first).then_some(Step::Add));
        }
    }

    pub fn multiply(&mut self, factor: u64) {
        self.0.extend((factor > 1).then_some(Step::Multiply(factor)));
    }

    /// Divides and rounds up.
    pub fn divide(&mut self, divisor: u64) {
        self.0.extend((divisor > 1).then_some(Step::Divide(divisor)));
    }
}

/// A proof being written.
pub(super) struct ProofWriter<'a> {
    out: &'a mut dyn Write,
    /// The id of the next constraint.
    next: Id,
}

impl<'a> ProofWriter<'a> {
    pub fn start(out: &'a mut dyn Write, model_constraints: u64) -> io::Result<Self> {
        writeln!(out, "pseudo-Boolean proof version 3.0\nf {model_constraints};")?;
        Ok(Self { out, next: model_constraints + 1 })
    }

    /// States a clause that follows by reverse unit propagation.
    pub fn add_rup_clause(
        &mut self,
        literals: impl IntoIterator<Item = Literal>,
    ) -> io::Result<Id> {
        write!(self.out, "rup")?;
        literals.into_iter().try_for_each(|literal| write!(self.out, " 1 {literal}"))?;
        self.end_constraint(" >= 1;")
    }

    pub fn add_derivation(&mut self, derivation: &Derivation) -> io::Result<Id> {
        write!(self.out, "pol")?;
        for step in &derivation.0 {
            match *step {
                Step::Constraint(id) => self.write_reference(id),
                Step::Axiom(literal) => write!(self.out, " {literal}"),
                Step::Add => self.out.write_all(b" +"),
                Step::Multiply(factor) => write!(self.out, " {factor} *"),
                Step::Divide(divisor) => write!(self.out, " {divisor} d"),
            }?;
        }
        self.end_constraint(";")
    }

    /// Lets the checker delete constraints, which keeps it fast.
    pub fn delete_constraints(&mut self, ids: &[Id]) -> io::Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        write!(self.out, "del id")?;
        ids.iter().try_for_each(|&id| self.write_reference(id))?;
        writeln!(self.out, ";")
    }

    /// States that `condition`, which is about a new variable, implies `Σ terms >= degree`.
    pub fn define_variable(
        &mut self,
        condition: Literal,
        mut terms: impl Iterator<Item = (i64, Literal)>,
        degree: i64,
    ) -> io::Result<Id> {
        write!(self.out, "red {degree} {}", !condition)?;
        terms
            .try_for_each(|(coefficient, literal)| write!(self.out, " {coefficient} {literal}"))?;
        let (variable, witness_value) =
            (Literal::new(condition.col, 1.0), u8::from(!condition.is_one));
        self.end_constraint(format_args!(" >= {degree} : {variable} -> {witness_value};"))
    }

    /// Logs a solution. Returns the id of the constraint that requires a better objective value.
    pub fn solution(&mut self, mut literals: impl Iterator<Item = Literal>) -> io::Result<Id> {
        write!(self.out, "soli")?;
        literals.try_for_each(|literal| write!(self.out, " {literal}"))?;
        self.end_constraint(";")
    }

    /// Claims that `bound` is the optimum.
    pub fn write_conclusion(self, bound: &str) -> io::Result<()> {
        writeln!(self.out, "output NONE;\nconclusion BOUNDS {bound} {bound};")?;
        writeln!(self.out, "end pseudo-Boolean proof;")
    }

    /// Recent constraints are counted back from the end, which is shorter.
    fn write_reference(&mut self, id: Id) -> io::Result<()> {
        match self.next - id {
            back if back < id / 10 => write!(self.out, " -{back}"),
            _ => write!(self.out, " {id}"),
        }
    }

    fn end_constraint(&mut self, ending: impl Display) -> io::Result<Id> {
        writeln!(self.out, "{ending}")?;
        self.next += 1;
        Ok(self.next - 1)
    }
}
