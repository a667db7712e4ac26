//! The one list of subsolvers, and the adapters of the engines that do not depend on the scheduler.
//!
//! Nothing in a model's structure says whether its LP bound is worth its cost. So every engine that
//! accepts a model runs, with a scheduling weight that it derives from the progress so far.

mod cdcl;
mod packing;
mod packing_enumeration;

use orbitope_base::Stop;
use orbitope_bitsearch::{OptimaEnumerator, Reformulation};
use orbitope_heuristics::{FeasibilityJump, NeighborhoodSearch, Role};
use orbitope_mip::{self as mip, BranchAndCut, StartCompletion, create_sub_mip_solver};
use orbitope_model::{Engine, Event, LogEntry, Outcome, Status};
use orbitope_search::{
    Goal, SearchContext, SearchModel, SearchResult, SolveRequest, SubsolverList, Unsupported,
    run_search,
};

use self::cdcl::{CdclSubsolver, SchedulingPriority};
use self::packing::{PackingError, PackingModel, PackingSubsolver};
use self::packing_enumeration::PackingEnumeration;
use crate::settings::{create_bitsearch_settings, create_mip_settings, get_selected_engine};
use crate::{Parameters, Solution, SolveError};

/// Which engines a search runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EngineChoice {
    /// Those that the parameter `Engine` allows.
    FromParameters,
    /// The same, but this engine has just solved the problem, and is preferred.
    Preferring(Engine),
    /// Branch-and-cut and the primal heuristics, until the tree has done this much work.
    TreeTask { work_limit: u64 },
}

/// Runs the subsolvers that accept `model` and `request`. It fails if the parameter `Engine` selects
/// one that does not.
pub(crate) fn run_subsolvers(
    model: &SearchModel,
    request: &SolveRequest,
    parameters: &Parameters,
    choice: EngineChoice,
    context: SearchContext,
) -> Result<SearchResult, SolveError> {
    let selected_engine = get_selected_engine(parameters);
    let is_tree_task = matches!(choice, EngineChoice::TreeTask { .. });
    let may_use_packing = selected_engine.map_or(!is_tree_task, |it| it == Engine::BitSearch);
    let packing_model =
        may_use_packing.then(|| PackingModel::new(model, request, parameters, context.stop));
    let mut builder = ListBuilder {
        list: SubsolverList::default(),
        model,
        request,
        stop: context.stop,
        packing_model: packing_model.as_ref().and_then(|it| it.as_ref().ok()),
        mip_settings: create_mip_settings(parameters),
    };
    if let EngineChoice::TreeTask { work_limit } = choice {
        builder.mip_settings.tree_work_limit = work_limit;
    }
    if let Some(packing_model) = builder.packing_model {
        context.callback.on_event(Event::Log(packing_model.describe()));
    }

    let engine = selected_engine.unwrap_or(Engine::BranchAndCut);
    let result = match (selected_engine, &packing_model) {
        (Some(_), Some(Err(PackingError::Unsupported(cause)))) => Err(cause.clone()),
        (Some(_), Some(Err(PackingError::Ended(status)))) => {
            let bound =
                if *status == Status::Infeasible { f64::INFINITY } else { f64::NEG_INFINITY };
            let outcome = Outcome::without_solution(*status, model.original.sense.sign() * bound);
            return Ok(SearchResult { outcome, engine });
        }
        (Some(engine), _) => builder.add_single_engine(engine),
        (None, _) => builder.add_all_engines(parameters, choice),
    };
    result.map_err(|cause| SolveError::UnsupportedEngine { engine, cause })?;
    if let Some(Err(PackingError::Unsupported(cause))) = &packing_model {
        let entry =
            LogEntry::EngineSkipped { engine: Engine::BitSearch, reason: cause.to_string() };
        context.callback.on_event(Event::Log(entry));
    }
    let engines = selected_engine.map_or_else(|| builder.list.list_engines(), |it| vec![it]);
    context.callback.on_event(Event::Log(LogEntry::EnginesSelected { engines }));
    Ok(run_search(model, request, builder.list, context))
}

/// Runs the enumeration that `request` asks for. `engine` has proved that `optimum` is optimal. If
/// that is the 0/1 search, it runs alone, since the other engines would repeat its solutions.
pub(crate) fn run_enumeration(
    model: &SearchModel,
    request: &SolveRequest,
    parameters: &Parameters,
    (engine, optimum): (Engine, &Solution),
    context: SearchContext,
) -> Result<SearchResult, SolveError> {
    let packing = match (engine == Engine::BitSearch)
        .then(|| Reformulation::for_enumeration(model.original, context.stop))
    {
        Some(Err(cause))
            if get_selected_engine(parameters).is_some() && context.stop.check().is_ok() =>
        {
            let cause =
                Unsupported::Structure(format!("it cannot enumerate optima, since {cause}"));
            return Err(SolveError::UnsupportedEngine { engine, cause });
        }
        result => result.and_then(Result::ok).flatten(),
    };
    if let Some(packing) = packing {
        let settings = create_bitsearch_settings(parameters, request.thread_pool.clone());
        let enumerator = OptimaEnumerator::new(&packing, &optimum.values, &settings, context.stop);
        let objective = model.original.sense.sign() * optimum.objective;
        let mut list = SubsolverList::default();
        list.push(PackingEnumeration::new(enumerator, objective));
        return Ok(run_search(model, request, list, context));
    }
    run_subsolvers(model, request, parameters, EngineChoice::Preferring(engine), context)
}

struct ListBuilder<'a> {
    list: SubsolverList<'a>,
    model: &'a SearchModel<'a>,
    request: &'a SolveRequest,
    stop: &'a Stop,
    packing_model: Option<&'a PackingModel>,
    mip_settings: mip::Settings,
}

impl ListBuilder<'_> {
    /// Branch-and-cut is the reference subsolver. The others are added if they accept the request.
    fn add_all_engines(
        &mut self,
        parameters: &Parameters,
        choice: EngineChoice,
    ) -> Result<(), Unsupported> {
        let priority = self.select_cdcl_priority(parameters, choice);
        let Self { list, model, request, stop, packing_model, mip_settings } = self;
        list.push(BranchAndCut::new(model, mip_settings.clone())?);
        // The 0/1 search may finish long before a partial start is completed.
        list.push(StartCompletion::new(mip_settings.clone(), packing_model.is_some()));
        list.extend(packing_model.map(|it| PackingSubsolver::new(it, model, stop)));
        list.extend(priority.and_then(|priority| CdclSubsolver::new(model, priority).ok()));
        if request.heuristic_fraction > 0.0 {
            let solver = create_sub_mip_solver(mip_settings.clone());
            list.extend(FeasibilityJump::new(model, request, Role::Supporting).ok());
            list.extend(NeighborhoodSearch::new(model, request, Role::Supporting, solver).ok());
        }
        Ok(())
    }

    fn add_single_engine(&mut self, engine: Engine) -> Result<(), Unsupported> {
        let Self { list, model, request, stop, packing_model, mip_settings } = self;
        match engine {
            Engine::BitSearch => {
                list.extend(packing_model.map(|it| PackingSubsolver::new(it, model, stop)))
            }
            Engine::ClauseLearning => list.push(CdclSubsolver::create_alone(model, request)?),
            Engine::FeasibilityJump | Engine::NeighborhoodSearch
                if request.goal != Goal::Optimize =>
            {
                return Err(Unsupported::Request("PoolSearchMode or enumeration"));
            }
            Engine::FeasibilityJump => {
                list.push(FeasibilityJump::new(model, request, Role::Alone)?)
            }
            Engine::NeighborhoodSearch => {
                let solver = create_sub_mip_solver(mip_settings.clone());
                list.push(NeighborhoodSearch::new(model, request, Role::Alone, solver)?);
            }
            _ => list.push(BranchAndCut::new(model, mip_settings.clone())?),
        }
        list.push(StartCompletion::new(mip_settings.clone(), false));
        Ok(())
    }

    /// Returns `None` if clause learning is not to run.
    fn select_cdcl_priority(
        &self,
        parameters: &Parameters,
        choice: EngineChoice,
    ) -> Option<SchedulingPriority> {
        Some(match (parameters.clause_learning(), choice) {
            (0, _) | (_, EngineChoice::TreeTask { .. }) => return None,
            (1, _) => SchedulingPriority::Dominant,
            (_, EngineChoice::Preferring(Engine::ClauseLearning)) => SchedulingPriority::High,
            (_, EngineChoice::Preferring(_)) => SchedulingPriority::Equal,
            _ if self.packing_model.is_some() => SchedulingPriority::Low,
            _ => SchedulingPriority::Adaptive,
        })
    }
}

/// Whether all nonzero costs have the same absolute value, so that the objective only counts.
fn are_costs_uniform(costs: impl Iterator<Item = f64>) -> bool {
    let mut sizes = costs.map(f64::abs).filter(|&size| size > 0.0);
    sizes.next().is_none_or(|first| sizes.all(|size| size == first))
}
