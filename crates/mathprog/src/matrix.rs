//! The generated rows, and their conversion into a [`Problem`].
//!
//! A variable's member gets a *matrix index* on first use. Only at the end is it known which
//! members have a nonzero coefficient; those become the columns, in declaration order.

use orbitope_base::{CsrStorage, Idx, Stop};
use orbitope_model::{Bounds, Col, Problem, Row, Sense, Term, Variable};

use crate::error::Result;
use crate::limits::PollCounter;
use crate::store::{Members, Store};
use crate::syntax::{Model, ObjectKind, ValueType};

/// A variable's matrix index and its coefficient.
#[derive(Clone, Copy)]
pub struct Cell {
    pub matrix_index: u32,
    pub coefficient: f64,
}

#[derive(Default)]
pub struct Matrix {
    /// The declared bounds by matrix index, before `binary` is applied.
    pub variable_bounds: Vec<Bounds>,
    /// The rows of both constraints and objectives.
    pub rows: CsrStorage<Cell>,
    pub row_bounds: Vec<Bounds>,
    pub objective: Option<Objective>,
    /// The problem's column for each matrix index, once the problem is built.
    pub columns: Vec<Option<Col>>,
    /// The last position of each variable within a row. An entry is stale if the cell there has
    /// another variable.
    last_position: Vec<u32>,
}

#[derive(Clone, Copy)]
pub struct Objective {
    pub row: usize,
    pub sense: Sense,
    pub constant: f64,
}

impl Matrix {
    pub fn add_variable(&mut self, bounds: Bounds) -> u32 {
        self.variable_bounds.push(bounds);
        self.last_position.push(0);
        (self.variable_bounds.len() - 1) as u32
    }

    /// Sums the `cells` of each variable, in linear time.
    pub fn merge_duplicates(&mut self, cells: &mut Vec<Cell>) {
        let mut unique_count = 0;
        for position in 0..cells.len() {
            let cell = cells[position];
            let last_position = &mut self.last_position[cell.matrix_index as usize];
            match cells[..unique_count].get_mut(*last_position as usize) {
                Some(earlier) if earlier.matrix_index == cell.matrix_index => {
                    earlier.coefficient += cell.coefficient
                }
                _ => {
                    (*last_position, cells[unique_count]) = (unique_count as u32, cell);
                    unique_count += 1;
                }
            }
        }
        cells.truncate(unique_count);
    }

    pub fn add_row(&mut self, cells: &[Cell], bounds: Bounds) -> u32 {
        self.rows.push(cells.iter().copied().filter(|cell| cell.coefficient != 0.0));
        self.row_bounds.push(bounds);
        (self.row_bounds.len() - 1) as u32
    }

    /// Returns the problem's row for the matrix row `row`, or `None` for the objective.
    pub fn get_problem_row(&self, row: usize) -> Option<Row> {
        match self.objective {
            Some(objective) if row == objective.row => None,
            Some(objective) if row > objective.row => Some(Row::new(row - 1)),
            _ => Some(Row::new(row)),
        }
    }
}

/// Builds the problem, and frees the data that the statements after `solve` do not need.
pub fn build_problem(model: &Model, store: &mut Store, stop: &Stop) -> Result<Problem> {
    let mut problem = Problem::default();
    store.matrix.last_position.clear();
    store.matrix.last_position.shrink_to_fit();
    if model.after_solve.is_empty() {
        for (id, object) in model.objects.enumerated() {
            if matches!(object.kind, ObjectKind::Set(_) | ObjectKind::Parameter(_)) {
                store.members[id] = Members::default();
            }
        }
    }
    add_columns(model, store, stop, &mut problem)?;
    add_rows(model, store, stop, &mut problem)?;
    if !model.reads_rows {
        store.matrix.rows = CsrStorage::default();
    }
    Ok(problem)
}

fn add_columns(model: &Model, store: &mut Store, stop: &Stop, problem: &mut Problem) -> Result<()> {
    let Store { matrix, members, symbols, .. } = store;
    let mut is_used = vec![false; matrix.variable_bounds.len()];
    matrix.rows.entries().iter().for_each(|cell| is_used[cell.matrix_index as usize] = true);
    matrix.columns = vec![None; is_used.len()];
    let (mut name, mut poll_counter) = (String::new(), PollCounter::default());
    for (object, members) in model.objects.iter().zip(members.iter()) {
        let ObjectKind::Variable(attributes) = &object.kind else { continue };
        let matrix_indices =
            members.matrix_indices.iter().map(|&matrix_index| matrix_index as usize);
        for (subscripts, matrix_index) in
            members.subscripts.iter().zip(matrix_indices).filter(|m| is_used[m.1])
        {
            poll_counter.poll(stop)?;
            let bounds = compute_effective_bounds(
                matrix.variable_bounds[matrix_index],
                attributes.value_type,
            );
            let variable = match attributes.value_type {
                ValueType::Integer | ValueType::Binary => Variable::integer(bounds, 0.0),
                ValueType::Numeric | ValueType::Symbolic => Variable::continuous(bounds, 0.0),
            };
            name.clear();
            symbols.write_member(&mut name, &object.name, subscripts);
            matrix.columns[matrix_index] = Some(problem.add_variable(&name, variable));
        }
    }
    Ok(())
}

fn add_rows(model: &Model, store: &Store, stop: &Stop, problem: &mut Problem) -> Result<()> {
    let Store { matrix, members, symbols, .. } = store;
    let (mut name, mut terms, mut poll_counter) =
        (String::new(), Vec::new(), PollCounter::default());
    let objects = model.objects.iter().zip(members.iter());
    for (object, members) in objects.filter(|(object, _)| matches!(object.kind, ObjectKind::Row(_)))
    {
        for (subscripts, &row) in members.subscripts.iter().zip(&members.matrix_indices) {
            poll_counter.poll(stop)?;
            name.clear();
            symbols.write_member(&mut name, &object.name, subscripts);
            terms.extend(matrix.rows[row as usize].iter().filter_map(|cell| {
                Some(Term {
                    col: matrix.columns[cell.matrix_index as usize]?,
                    coefficient: cell.coefficient,
                })
            }));
            if let Some(objective) = matrix.objective.filter(|found| found.row == row as usize) {
                problem.objective_name.clone_from(&name);
                (problem.sense, problem.objective_constant) = (objective.sense, objective.constant);
                terms
                    .drain(..)
                    .for_each(|term| problem.variable_mut(term.col).cost = term.coefficient);
            } else {
                terms.sort_unstable_by_key(|term| term.col);
                problem.add_row(&name, matrix.row_bounds[row as usize], terms.drain(..));
            }
        }
    }
    Ok(())
}

/// Returns the `declared` bounds, intersected with [0, 1] if the variable is binary.
pub fn compute_effective_bounds(declared: Bounds, value_type: ValueType) -> Bounds {
    match value_type {
        ValueType::Binary => Bounds::new(declared.lower.max(0.0), declared.upper.min(1.0)),
        _ => declared,
    }
}

/// Converts MathProg's `Infinity`, which is the largest finite number, to IEEE infinity.
pub fn convert_bounds(lower: f64, upper: f64) -> Bounds {
    Bounds::new(
        if lower <= f64::MIN { f64::NEG_INFINITY } else { lower },
        if upper >= f64::MAX { f64::INFINITY } else { upper },
    )
}
