//! Computing an irreducible infeasible subset (IIS) of a model's constraints and bounds.
//!
//! If the linear relaxation is infeasible, only the rows in its Farkas certificate are candidates.
//! A deletion filter (Chinneck and Dravnieks, 1991) then removes every candidate without which the
//! rest is still infeasible. It tests blocks, and bisects those that it cannot remove, so a small
//! IIS in a large model takes few solves.

use std::collections::HashSet;

use orbitope_lp::Certificate;
use orbitope_model::{Bounds, EventCallback, Status};

use super::{Constr, GenConstr, Model, ModelError, Solved, Var};
use crate::Job;
use crate::settings::TOLERANCE_PARAMETERS;

/// Without its bounds an integer variable can make a search infinite, so those subproblems have a
/// node limit.
const UNBOUNDED_NODE_LIMIT: f64 = 20_000.0;

/// A constraint or bound that can be part of a [`Iis`].
///
/// A variable's kind is always in force. So are the limits 0 and 1 of a binary variable, and the
/// bounds of a semi-continuous one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum IisMember {
    /// A linear constraint.
    Constr(Constr),
    /// A general constraint.
    General(GenConstr),
    /// A variable's lower bound.
    LowerBound(Var),
    /// A variable's upper bound.
    UpperBound(Var),
}

/// An infeasible subset of the constraints and bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Iis {
    /// The constraints and bounds, sorted.
    pub members: Vec<IisMember>,
    /// Whether each is proven to be needed. A limit or an interrupt can prevent the proof.
    pub is_irreducible: bool,
}

impl Model {
    /// Finds an irreducible infeasible subset.
    ///
    /// ```
    /// use orbitope::{Bounds, Interrupt, Job, IisMember, Model, Parameters, Variable};
    ///
    /// let mut model = Model::default();
    /// let amount = Variable::continuous(Bounds::new(0.0, 3.0), 1.0);
    /// let [x, y] = ["x", "y"].map(|name| model.add_var(name, amount));
    /// model.add_constr("harmless", x.at_least(y));
    /// let demand = model.add_constr("demand", (x - y).at_least(4.0));
    ///
    /// let conflict = model.conflict(&Job::start(Parameters::default(), Interrupt::default()))?;
    /// assert_eq!(conflict.members, [IisMember::Constr(demand), IisMember::LowerBound(y), IisMember::UpperBound(x)]);
    /// # Ok::<(), orbitope::ModelError>(())
    /// ```
    pub fn conflict(&self, job: &Job) -> Result<Iis, ModelError> {
        let mut filter = DeletionFilter::new(self, job)?;
        let relaxation = filter.solve_candidate(&filter.remaining.relaxed())?;
        if let Some(Certificate::Farkas(multipliers)) = &relaxation.answer.certificate {
            let unused = self.constrs().enumerated().filter(|&(row, _)| multipliers[row] == 0.0);
            filter.remaining.remove(&[], &Vec::from_iter(unused.map(|(_, &constr)| constr)));
        } else {
            match filter.is_infeasible(&filter.remaining.clone())? {
                Some(true) => {}
                Some(false) => return Err(ModelError::Feasible),
                None => return Err(ModelError::InfeasibilityNotProven),
            }
        }
        let constrs = filter.remaining.constrs().iter().copied().map(IisMember::Constr);
        filter.filter_block(&Vec::from_iter(
            constrs.chain(self.list_general_constraints().map(IisMember::General)),
        ))?;

        let used = filter.remaining.collect_used_vars();
        let (in_rows, not_in_rows): (Vec<Var>, Vec<Var>) =
            self.vars().iter().partition(|var| used.contains(var));
        filter.node_limit = UNBOUNDED_NODE_LIMIT;
        for vars in [not_in_rows, in_rows] {
            filter.filter_block(&Vec::from_iter(
                vars.into_iter().flat_map(|var| self.list_bound_members(var)),
            ))?;
        }
        filter.conflict.members.sort_unstable();
        Ok(filter.conflict)
    }

    /// The model with no objective, and with only the given `members`. Variables that those do
    /// not involve are removed, unless general constraints are among them.
    pub fn restricted_to(&self, members: &[IisMember]) -> Self {
        let constrs = self.constrs().iter().copied().map(IisMember::Constr);
        let bounds = self.vars().iter().flat_map(|&var| self.list_bound_members(var));
        let all =
            constrs.chain(self.list_general_constraints().map(IisMember::General)).chain(bounds);
        let members: HashSet<_> = members.iter().collect();
        let mut restricted = self.clone_without_objective();
        restricted.remove_members(&Vec::from_iter(all.filter(|member| !members.contains(member))));
        if restricted.list_general_constraints().next().is_none()
            && restricted.products.iter().len() == 0
        {
            let used = restricted.collect_used_vars();
            let is_unused = |&var: &Var| {
                !used.contains(&var) && restricted.list_bound_members(var).count() == 0
            };
            restricted.remove(&Vec::from_iter(self.vars().iter().copied().filter(is_unused)), &[]);
        }
        restricted
    }

    fn clone_without_objective(&self) -> Self {
        let mut model = self.clone();
        model.reset();
        model.set_objective_count(0);
        model.set_objective(0.0);
        model
    }

    fn collect_used_vars(&self) -> HashSet<Var> {
        self.constrs().iter().flat_map(|&constr| self.terms(constr)).map(|(var, _)| var).collect()
    }

    /// The bounds that a variable has even when its own are dropped.
    fn get_implicit_bounds(&self, var: Var) -> Bounds {
        match self.variable(var) {
            variable if variable.kind.is_semi() => variable.bounds,
            _ if self.is_binary(var) => Bounds::new(0.0, 1.0),
            _ => Bounds::FREE,
        }
    }

    fn list_bound_members(&self, var: Var) -> impl Iterator<Item = IisMember> + use<> {
        let (bounds, domain) = (self.variable(var).bounds, self.get_implicit_bounds(var));
        let lower = (bounds.lower > domain.lower).then_some(IisMember::LowerBound(var));
        lower.into_iter().chain((bounds.upper < domain.upper).then_some(IisMember::UpperBound(var)))
    }

    fn remove_members(&mut self, members: &[IisMember]) {
        let mut constrs = Vec::new();
        for &member in members {
            match member {
                IisMember::Constr(constr) => constrs.push(constr),
                IisMember::General(handle) => self.remove_general_constraint(handle),
                IisMember::LowerBound(var) => {
                    let lower = self.get_implicit_bounds(var).lower;
                    self.set_var_bounds(var, Bounds { lower, ..self.variable(var).bounds });
                }
                IisMember::UpperBound(var) => {
                    let upper = self.get_implicit_bounds(var).upper;
                    self.set_var_bounds(var, Bounds { upper, ..self.variable(var).bounds });
                }
            }
        }
        self.remove(&[], &constrs);
    }
}

struct DeletionFilter {
    /// The constraints and bounds that have not been removed. They are infeasible.
    remaining: Model,
    job: Job,
    /// The `NodeLimit` of each subproblem. The other limits cover all subproblems together.
    node_limit: f64,
    conflict: Iis,
}

impl DeletionFilter {
    fn new(model: &Model, caller: &Job) -> Result<Self, ModelError> {
        model.to_problem()?;
        // Limits and targets that are meant for the objective would leave the subproblems
        // undecided.
        let mut job = caller.clone();
        let names =
            ["Threads", "WorkLimit", "IterationLimit"].into_iter().chain(TOLERANCE_PARAMETERS);
        *job.parameters_mut() = caller.parameters().copy_selected(names);
        let conflict = Iis { members: Vec::new(), is_irreducible: true };
        Ok(Self {
            remaining: model.clone_without_objective(),
            job,
            conflict,
            node_limit: f64::INFINITY,
        })
    }

    fn is_stopped(&self) -> bool {
        let parameters = self.job.parameters();
        self.job.stop().check().is_err()
            || parameters.work_limit() == 0.0
            || parameters.iteration_limit() == 0.0
    }

    /// Removes the members of `block` that the IIS does not need, and records the others.
    fn filter_block(&mut self, block: &[IisMember]) -> Result<(), ModelError> {
        if block.is_empty() || self.is_stopped() {
            self.record_members(block, block.is_empty());
            return Ok(());
        }
        let mut candidate = self.remaining.clone();
        candidate.remove_members(block);
        let is_infeasible = self.is_infeasible(&candidate)?;
        if is_infeasible == Some(true) {
            self.remaining = candidate;
        } else if block.len() == 1 {
            self.record_members(block, is_infeasible.is_some());
        } else {
            // The candidate's basis is the best warm start for the next subproblem.
            self.remaining.warm_start = candidate.warm_start;
            self.remaining.warm_start.discard_simplex();
            let (first, second) = block.split_at(block.len() / 2);
            self.filter_block(first)?;
            self.filter_block(second)?;
        }
        Ok(())
    }

    fn record_members(&mut self, members: &[IisMember], are_needed: bool) {
        self.conflict.members.extend(members);
        self.conflict.is_irreducible &= are_needed;
    }

    fn is_infeasible(&mut self, model: &Model) -> Result<Option<bool>, ModelError> {
        let solved = self.solve_candidate(model)?;
        let is_infeasible = solved.status() == Status::Infeasible;
        Ok((is_infeasible || solved.objective().is_some()).then_some(is_infeasible))
    }

    fn solve_candidate(&mut self, model: &Model) -> Result<Solved, ModelError> {
        self.job
            .parameters_mut()
            .set("NodeLimit", self.node_limit)
            .expect("the value is within range");
        let solved = model.solve_guided(&self.job, &mut EventCallback(drop))?;
        self.job.deduct_from_limits(&solved.answer);
        Ok(solved)
    }
}
