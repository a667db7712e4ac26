//! A model with gurobipy's queue of edits, and the results of its last solve.
//!
//! Until the next update, a program reads the old model and the old solution. Modifications and
//! removals are queued. Additions do not affect existing items, so they are applied immediately and
//! hidden until the update commits them.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use orbitope::{
    Constr, FileUsage, GenConstr, Idx, Iis, Interrupt, Model, ModelError, Sensitivity, Solved, Var,
};
use pyo3::prelude::*;

use crate::errors::{self, Code};
use crate::gurobi_model::{Field, GurobiModel};
use crate::queries::NameIndexes;

/// An object that has attributes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Model,
    Var(Var),
    Constr(Constr),
    General(GenConstr),
}

type Edit = Box<dyn FnOnce(&mut State) + Send + Sync>;

/// The values in which one scenario differs from the base model.
#[derive(Clone, Default)]
pub struct Scenario {
    pub name: String,
    pub changes: BTreeMap<Field, f64>,
}

#[derive(Default)]
pub struct Results {
    pub solved: Option<Solved>,
    /// The model that was solved, if its ranges were folded.
    pub folded_model: Option<Arc<Model>>,
    pub scenarios: Vec<Solved>,
    pub iis: Option<Iis>,
    pub sensitivity: OnceLock<Option<Sensitivity>>,
}

/// The values of `SolutionNumber`, `ObjNumber` and `ScenarioNumber`, which select what attributes
/// refer to.
#[derive(Clone, Copy, Default)]
pub struct Selection {
    pub solution: usize,
    pub objective: usize,
    pub scenario: usize,
}

/// The items that the last update committed are those whose handle indexes are below these ends.
#[derive(Clone, Copy, Default)]
pub struct CommittedEnds {
    pub vars: usize,
    pub constrs: usize,
    pub generals: usize,
}

/// The native state of a Python `Model`.
#[pyclass(module = "orbitope._core")]
#[derive(Default)]
pub struct State {
    pub gurobi_model: GurobiModel,
    pub scenarios: Vec<Scenario>,
    /// The values of attributes that the solver ignores, and of user attributes.
    pub stored_attributes: HashMap<(Item, String), Py<PyAny>>,
    pub results: Results,
    pub selection: Selection,
    pub committed: CommittedEnds,
    pub general_count: usize,
    pub names: Mutex<NameIndexes>,
    pub interrupt: Interrupt,
    pub serial_number: u64,
    /// The files that the model was read from, which no output may replace.
    pub inputs: FileUsage,
    queue: Vec<Edit>,
    pending_removals: (Vec<Var>, Vec<Constr>),
    /// Whether the next update invalidates `results`.
    is_changed: bool,
}

impl From<GurobiModel> for State {
    fn from(gurobi_model: GurobiModel) -> Self {
        static NEXT_SERIAL_NUMBER: AtomicU64 = AtomicU64::new(0);
        let serial_number = NEXT_SERIAL_NUMBER.fetch_add(1, Ordering::Relaxed);
        let general_count =
            gurobi_model.model.list_general_constraints().last().map_or(0, |last| last.index() + 1);
        let mut state = Self { gurobi_model, serial_number, general_count, ..Self::default() };
        state.apply_queue();
        state
    }
}

impl State {
    /// Borrows the state mutably. Fails during a solve, which holds a shared borrow so that its
    /// callback can read the state.
    pub fn borrow_for_edit<'py>(slf: &Bound<'py, Self>) -> PyResult<PyRefMut<'py, Self>> {
        let make_error =
            |_| Code::InProgress.error("the model cannot be changed while it is solved");
        slf.try_borrow_mut().map_err(make_error)
    }

    /// Returns the model for an addition, which invalidates `results` at the next update.
    pub fn begin_addition(&mut self) -> &mut GurobiModel {
        self.is_changed = true;
        &mut self.gurobi_model
    }

    /// Queues an edit that keeps `results` valid, such as a rename.
    pub fn queue_metadata_edit(&mut self, edit: impl FnOnce(&mut Self) + Send + Sync + 'static) {
        self.queue.push(Box::new(edit));
    }

    /// Queues an edit that invalidates `results`.
    pub fn queue_edit(&mut self, edit: impl FnOnce(&mut Self) + Send + Sync + 'static) {
        self.is_changed = true;
        self.queue_metadata_edit(edit);
    }

    pub fn queue_removal(&mut self, item: Item) {
        self.is_changed = true;
        match item {
            Item::Var(var) => self.pending_removals.0.push(var),
            Item::Constr(constr) => self.pending_removals.1.push(constr),
            Item::General(handle) => self.queue_edit(move |state| {
                state.gurobi_model.model.remove_general_constraint(handle)
            }),
            Item::Model => {}
        }
    }

    /// Applies the queued edits and deletes removed items, so that the model can be solved, written
    /// or copied.
    pub fn apply_queue(&mut self) {
        self.apply_queue_lazily();
        self.gurobi_model.compact();
    }

    /// Applies the queued edits, but may leave removed items in `gurobi_model.model`.
    fn apply_queue_lazily(&mut self) {
        std::mem::take(&mut self.queue).into_iter().for_each(|edit| edit(self));
        let (gurobi_model, (vars, constrs)) =
            (&mut self.gurobi_model, std::mem::take(&mut self.pending_removals));
        vars.into_iter().for_each(|var| gurobi_model.remove_var(var));
        constrs.into_iter().for_each(|constr| gurobi_model.remove_constr(constr));
        gurobi_model.compact_if_sparse();
        let (vars, constrs) = (gurobi_model.visible_vars.end(), gurobi_model.constrs.end());
        self.committed = CommittedEnds { vars, constrs, generals: self.general_count };
        if std::mem::take(&mut self.is_changed) {
            self.results = Results::default();
        }
    }

    pub fn contains(&self, item: Item) -> bool {
        match item {
            Item::Model => true,
            Item::Var(var) => self.gurobi_model.contains_var(var),
            Item::Constr(constr) => self.gurobi_model.constrs.contains(constr),
            Item::General(handle) => self.gurobi_model.contains_general(handle),
        }
    }

    pub fn is_committed(&self, item: Item) -> bool {
        let CommittedEnds { vars, constrs, generals } = self.committed;
        match item {
            Item::Model => {
                (
                    self.gurobi_model.visible_vars.end(),
                    self.gurobi_model.constrs.end(),
                    self.general_count,
                ) == (vars, constrs, generals)
            }
            Item::Var(var) => var.index() < vars,
            Item::Constr(constr) => constr.index() < constrs,
            Item::General(handle) => handle.index() < generals,
        }
    }

    /// Returns the variable that equals `one × other`.
    pub fn get_or_add_product(&mut self, one: Var, other: Var) -> PyResult<Var> {
        let model = &self.gurobi_model.model;
        // A queued edit may still make a factor binary. If none does, the solve rejects the
        // product.
        match [one, other].into_iter().find(|&factor| !model.is_binary(factor)) {
            Some(factor) if self.queue.is_empty() => {
                Err(errors::from_model(ModelError::Nonlinear(model.var_name(factor).to_owned())))
            }
            None if one == other => Ok(one),
            _ => Ok(self.begin_addition().get_or_add_product(one, other)),
        }
    }

    /// Returns the value of `var` in solution `pool_index`. A product added after the solve has a
    /// value too.
    pub fn get_value(&self, pool_index: usize, var: Var) -> Option<f64> {
        let solved =
            self.results.solved.as_ref().filter(|solved| pool_index < solved.pool_size())?;
        self.gurobi_model.unfold_value(var, |var| solved.get_pool_value(pool_index, var)).or_else(
            || {
                let [one, other] = self.gurobi_model.model.get_product_factors(var)?;
                Some(self.get_value(pool_index, one)? * self.get_value(pool_index, other)?)
            },
        )
    }

    pub fn evaluate_terms(
        &self,
        pool_index: usize,
        terms: &[(Var, f64)],
        constant: f64,
    ) -> Option<f64> {
        let add = |sum: f64, &(var, factor): &(Var, f64)| {
            Some(sum + factor * self.get_value(pool_index, var)?)
        };
        terms.iter().try_fold(constant + 0.0, add)
    }
}

#[pymethods]
impl State {
    #[new]
    fn new(name: &str) -> Self {
        let mut gurobi_model = GurobiModel::default();
        gurobi_model.model.set_name(name);
        gurobi_model.into()
    }

    pub fn update(slf: &Bound<Self>) -> PyResult<()> {
        Self::borrow_for_edit(slf)?.apply_queue_lazily();
        Ok(())
    }

    /// Updates the model and deletes the removed items, as writing a file requires.
    fn compact(slf: &Bound<Self>) -> PyResult<()> {
        Self::borrow_for_edit(slf)?.apply_queue();
        Ok(())
    }

    /// Discards the results and the warm-start data.
    fn reset(slf: &Bound<Self>, clear_hints: bool) -> PyResult<()> {
        let mut state = Self::borrow_for_edit(slf)?;
        state.apply_queue();
        state.results = Results::default();
        let model = &mut state.gurobi_model.model;
        model.reset();
        for var in if clear_hints { model.vars().to_vec() } else { Vec::new() } {
            model.set_start(var, None);
            model.set_priority(var, 0);
        }
        if clear_hints {
            let hints = ["lazy", "partition", "varhintpri", "varhintval"];
            state.stored_attributes.retain(|(_, name), _| !hints.contains(&name.as_str()));
        }
        Ok(())
    }

    /// Frees the model. Its handles stay valid objects, and report that they have been removed.
    fn dispose(slf: &Bound<Self>) -> PyResult<()> {
        let mut state = Self::borrow_for_edit(slf)?;
        let empty = Self { serial_number: state.serial_number, ..Self::default() };
        let old = std::mem::replace(&mut *state, empty);
        // Dropping a user attribute can run arbitrary Python code, so the borrow is released first.
        drop(state);
        drop(old);
        Ok(())
    }

    fn copy(slf: &Bound<Self>, relaxed: bool) -> PyResult<Self> {
        if let Ok(mut state) = slf.try_borrow_mut() {
            state.apply_queue();
        }
        let state = slf.try_borrow()?;
        if relaxed {
            state.gurobi_model.check_inferred_types()?;
        }
        let mut gurobi_model =
            if relaxed { state.gurobi_model.relaxed() } else { state.gurobi_model.clone() };
        gurobi_model.model.reset();
        let (scenarios, inputs) = (state.scenarios.clone(), state.inputs.clone());
        // Names with an underscore are the user's data, which gurobipy does not copy either.
        let stored_attributes =
            state.stored_attributes.iter().filter(|((_, name), _)| !name.starts_with('_'));
        let stored_attributes = stored_attributes
            .map(|(key, value)| (key.clone(), value.clone_ref(slf.py())))
            .collect();
        Ok(Self { scenarios, inputs, stored_attributes, ..gurobi_model.into() })
    }

    fn set_selection(
        slf: &Bound<Self>,
        solution: usize,
        objective: usize,
        scenario: usize,
    ) -> PyResult<()> {
        Self::borrow_for_edit(slf)?.selection = Selection { solution, objective, scenario };
        Ok(())
    }
}
