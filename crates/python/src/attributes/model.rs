//! The attributes of a model.

use orbitope::{Expr, Rank, Sense, Solved, Status, VariableKind};
use pyo3::prelude::*;

use super::{AttributeError, Value, extract_integer, require_available};
use crate::errors::Code;
use crate::gurobi_model::{VarType, check_tolerance, require_finite};
use crate::state::State;

const LOADED: i32 = 1;

pub fn to_status_code(status: Status) -> i32 {
    match status {
        // Programs that ask for a gap expect to see OPTIMAL once it is reached.
        Status::Optimal | Status::GapLimit => 2,
        Status::Infeasible => 3,
        Status::Unbounded => 5,
        Status::Cutoff => 6,
        Status::IterationLimit => 7,
        Status::NodeLimit => 8,
        Status::TimeLimit => 9,
        Status::SolutionLimit => 10,
        Status::Interrupted => 11,
        Status::Numeric => 12,
        Status::ObjectiveLimit => 15,
        Status::Incomplete => 13,
        Status::WorkLimit => 16,
        Status::MemoryLimit => 17,
    }
}

fn compute_relative_gap(solved: &Solved) -> f64 {
    match solved.objective() {
        Some(objective) if objective == solved.answer.bound => 0.0,
        Some(objective) => ((solved.answer.bound - objective) / objective).abs(),
        None => f64::INFINITY,
    }
}

impl State {
    pub(super) fn get_model_attribute(&self, name: &str) -> Result<Value, AttributeError> {
        let (model, solved) = (&self.gurobi_model.model, self.results.solved.as_ref());
        let count = |predicate: fn(VarType) -> bool| {
            self.iter_committed_vars()
                .filter(|&var| predicate(self.gurobi_model.get_type(var)))
                .count()
        };
        let nonzeros =
            || self.iter_committed_constrs().flat_map(|row| self.gurobi_model.get_row(row)).count();
        let get_objective =
            || require_available(model.get_ranked_objective(self.selection.objective));
        Ok(match name {
            "status" => solved.map_or(LOADED, |solved| to_status_code(solved.status())).into(),
            "objval" => require_available(self.get_solved()?.objective())?.into(),
            "objbound" | "objboundc" => self.get_solved()?.answer.bound.into(),
            "mipgap" => compute_relative_gap(self.get_solved()?).into(),
            "solcount" => solved.map_or(0, Solved::pool_size).into(),
            "poolobjval" | "poolnobjval" => {
                require_available(self.get_solved()?.get_pool_solution(self.selection.solution))?
                    .objective
                    .into()
            }
            "runtime" => solved.map_or(0.0, |solved| solved.answer.seconds).into(),
            "work" => solved.map_or(0.0, |solved| solved.answer.get_work_units()).into(),
            "nodecount" => solved.map_or(0.0, |solved| solved.answer.nodes as f64).into(),
            "itercount" => solved.map_or(0.0, |solved| solved.answer.iterations as f64).into(),
            "iisminimal" => require_available(self.results.iis.as_ref())?.is_irreducible.into(),

            "modelname" => model.linear_part().name.as_str().into(),
            "modelsense" => (model.sense().sign() as i32).into(),
            "objcon" => model.linear_part().objective_constant.into(),
            "numvars" => self.gurobi_model.visible_vars.count_before(self.committed.vars).into(),
            "numconstrs" => self.gurobi_model.constrs.count_before(self.committed.constrs).into(),
            "numsos" => self.iter_committed_generals(true).count().into(),
            "numgenconstrs" => self.iter_committed_generals(false).count().into(),
            "numnzs" => nonzeros().into(),
            "dnumnzs" => (nonzeros() as f64).into(),
            "numbinvars" => count(|kind| kind == VarType::Binary).into(),
            "numintvars" => count(|kind| {
                matches!(kind, VarType::Binary | VarType::Other(VariableKind::Integer))
            })
            .into(),
            "ismip" => self.gurobi_model.is_mip().into(),
            "isqp" | "isqcp" | "numqconstrs" | "numqnzs" | "tuneresultcount" => 0.into(),

            "numobj" => model.objective_count().max(1).into(),
            "ismultiobj" => (model.objective_count() > 0).into(),
            "objnval" => {
                let Expr { terms, constant } = get_objective()?.0;
                require_available(self.evaluate_terms(self.selection.solution, &terms, constant))?
                    .into()
            }
            "objncon" => get_objective()?.0.constant.into(),
            "objnpriority" => get_objective()?.1.priority.into(),
            "objnweight" => get_objective()?.1.weight.into(),
            "objnabstol" => get_objective()?.1.absolute_tolerance.into(),
            "objnreltol" => get_objective()?.1.relative_tolerance.into(),
            "objnname" => {
                self.gurobi_model.model.get_objective_name(self.selection.objective).into()
            }

            "numscenarios" => self.scenarios.len().into(),
            "scennname" => {
                require_available(self.scenarios.get(self.selection.scenario))?.name.as_str().into()
            }
            "scennobjval" => {
                let worst = model.sense().sign() * f64::INFINITY;
                self.get_solved_scenario()?.objective().unwrap_or(worst).into()
            }
            "scennobjbound" => self.get_solved_scenario()?.answer.bound.into(),
            _ => return Err(AttributeError::Unknown),
        })
    }

    pub(super) fn set_model_attribute(
        &mut self,
        name: &str,
        value: &Bound<PyAny>,
    ) -> Result<(), AttributeError> {
        let number = || require_finite(value.extract()?);
        match name {
            "modelname" => {
                let name: String = value.extract()?;
                self.queue_metadata_edit(move |state| state.gurobi_model.model.set_name(&name));
            }
            "modelsense" => {
                let sense =
                    match extract_integer(value)? {
                        1 => Sense::Minimize,
                        -1 => Sense::Maximize,
                        _ => Err(Code::InvalidArgument
                            .error("the sense is GRB.MINIMIZE or GRB.MAXIMIZE"))?,
                    };
                self.queue_edit(move |state| state.gurobi_model.model.set_sense(sense));
            }
            "objcon" => {
                let constant = number()?;
                self.queue_edit(move |state| {
                    state.gurobi_model.model.set_objective_constant(constant)
                });
            }
            "numobj" => {
                let count: usize = value.extract()?;
                self.queue_edit(move |state| {
                    state.gurobi_model.model.set_objective_count(count);
                    if count == 0 {
                        state.gurobi_model.remove_piecewise_costs();
                        state.gurobi_model.model.set_objective(0.0);
                    }
                });
            }
            "objncon" | "objnpriority" | "objnweight" | "objnabstol" | "objnreltol" => {
                let value = match name {
                    "objnpriority" => extract_integer(value)?.into(),
                    "objnabstol" | "objnreltol" => check_tolerance(value.extract()?)?,
                    _ => number()?,
                };
                let name = name.to_owned();
                self.change_objective(move |objective, rank| match name.as_str() {
                    "objncon" => objective.constant = value,
                    "objnpriority" => rank.priority = value as i32,
                    "objnweight" => rank.weight = value,
                    "objnabstol" => rank.absolute_tolerance = value,
                    _ => rank.relative_tolerance = value,
                });
            }
            "objnname" => self
                .gurobi_model
                .model
                .set_objective_name(self.selection.objective, value.extract()?),
            "numscenarios" => {
                self.scenarios.resize_with(value.extract()?, Default::default);
                self.queue_edit(|_| {});
            }
            "scennname" => {
                let name: String = value.extract()?;
                self.change_scenario(move |scenario| scenario.name = name)?;
            }
            _ => return Err(AttributeError::Unknown),
        }
        Ok(())
    }

    /// Queues an edit of the objective that `ObjNumber` selects.
    pub(super) fn change_objective(
        &mut self,
        edit: impl FnOnce(&mut Expr, &mut Rank) + Send + Sync + 'static,
    ) {
        let number = self.selection.objective;
        self.queue_edit(move |state| {
            let model = &mut state.gurobi_model.model;
            model.set_objective_count(model.objective_count().max(number + 1));
            let (mut objective, mut rank) = model.get_ranked_objective(number).unwrap_or_default();
            edit(&mut objective, &mut rank);
            model.set_ranked_objective(number, objective, rank);
        });
    }
}
