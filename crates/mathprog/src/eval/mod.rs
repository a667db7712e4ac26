//! Runs statements and evaluates expressions by walking their trees.
//!
//! The parser has checked types, so each `evaluate_*` method receives only expressions of its type:
//! `evaluate_number` and `evaluate_atom` take scalars, `evaluate_condition` conditions,
//! `evaluate_set` sets, and `evaluate_linear` linear expressions.

mod display;
mod domain;
mod files;
mod function;
mod linear;
mod member;
mod printf;
mod projection;
mod restriction;
mod scalar;
mod sets;
mod statement;
mod suffix;
mod table;

use std::io::Write;

use orbitope_files::{Diagnostic, Unescaper};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::files::protect_computed_tables;
use crate::Solution;
use crate::atom::Atom;
use crate::error::Result;
use crate::limits::{MAX_INDICES, PollCounter};
use crate::matrix::Cell;
use crate::set::Set;
use crate::store::Store;
use crate::syntax::{Domain, Expr, Model};
use crate::tuples::Tuple;

pub struct Evaluator<'a> {
    model: &'a Model,
    store: &'a mut Store,
    solution: Option<&'a Solution<'a>>,
    output: &'a mut dyn Write,
    /// The values of dummy indices: a frame for the statement, and one for each member that is
    /// being computed. `frame` is the offset of the innermost frame.
    indices: Vec<Atom>,
    frame: usize,
    recursion_depth: usize,
    /// The terms of the row that is being generated.
    cells: Vec<Cell>,
    number_cache: Memo<f64>,
    set_cache: Memo<Set>,
    /// Domains that are evaluated in the written order, because a hoisted condition failed.
    unplanned_domains: FxHashSet<*const Domain>,
    poll_counter: PollCounter,
}

/// The last value of each expensive expression, with the index values that it was computed for.
/// This hoists the expression out of every loop that it does not depend on.
type Memo<T> = FxHashMap<*const Expr, (Vec<Atom>, T)>;

impl<'a> Evaluator<'a> {
    pub fn new(
        model: &'a Model,
        store: &'a mut Store,
        solution: Option<&'a Solution<'a>>,
        output: &'a mut dyn Write,
    ) -> Self {
        Self {
            model,
            store,
            solution,
            output,
            indices: vec![Atom::ZERO; MAX_INDICES],
            frame: 0,
            recursion_depth: 0,
            cells: Vec::new(),
            number_cache: Memo::default(),
            set_cache: Memo::default(),
            unplanned_domains: FxHashSet::default(),
            poll_counter: PollCounter::default(),
        }
    }

    #[inline]
    fn poll_stop(&mut self) -> Result<()> {
        self.poll_counter.poll(&self.store.stop)
    }

    /// Runs `body` in a new frame of `size` dummy indices.
    #[inline]
    fn with_frame<T>(&mut self, size: usize, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, self.indices.len());
        self.indices.resize(self.frame + size, Atom::ZERO);
        self.recursion_depth += 1;
        let result = body(self);
        self.recursion_depth -= 1;
        self.indices.truncate(self.frame);
        self.frame = outer;
        result
    }

    /// Returns the values of the indices of `domain`, within a loop over it.
    fn current_tuple(&self, domain: &Domain) -> Tuple {
        self.indices[self.frame..][domain.slots()].iter().copied().collect()
    }

    fn iter_used_indices(&self, expr: &Expr) -> impl Iterator<Item = Atom> {
        let bits =
            std::iter::successors(Some(expr.used_slots), |bits| Some(bits & bits.wrapping_sub(1)));
        let slots = bits.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize);
        slots.map(|slot| self.indices[self.frame + slot])
    }

    fn memoize<T: Clone>(
        &mut self,
        expr: &Expr,
        memo: impl Fn(&mut Self) -> &mut Memo<T>,
        compute: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if expr.is_volatile {
            return compute(self);
        }
        let (mut key, last) = memo(self).remove(&(expr as *const Expr)).unzip();
        let is_same =
            key.as_ref().is_some_and(|key| self.iter_used_indices(expr).eq(key.iter().copied()));
        let value = match last.filter(|_| is_same) {
            Some(value) => value,
            None => compute(self)?,
        };
        let mut key = key.take().unwrap_or_default();
        key.clear();
        key.extend(self.iter_used_indices(expr));
        memo(self).insert(expr, (key, value.clone()));
        Ok(value)
    }

    fn print_text(&mut self, text: &str) -> Result<()> {
        let written = Unescaper(&mut self.output).write_all(text.as_bytes());
        Ok(written.map_err(|error| Diagnostic::about_file("the model's output", error))?)
    }
}
