//! Enumerates all optimal solutions.
//!
//! Given the optimal weight, the searches report every solution heavier than that weight less 1,
//! and never raise this threshold. They still prune symmetric solutions, so each reported solution
//! is expanded to its orbit. An optimum of the problem consists of one optimum of each component.

use fixedbitset::FixedBitSet;
use orbitope_base::{IndexVec, Stop};
use orbitope_model::{Col, Problem, Status};
use orbitope_symmetry::{Permutation, Symmetries, visit_orbit};
use rustc_hash::FxHashSet;

use crate::packing::{Item, Solution};
use crate::portfolio::Portfolio;
use crate::recognise::Scope;
use crate::reduce::Dominance;
use crate::reformulation::{Component, Reformulation};
use crate::rounds::RoundExecutor;
use crate::{Settings, Unsupported};

/// Takes each optimum, and fails in order to end the enumeration.
type Visitor<'v, T> = dyn FnMut(T) -> Result<(), Status> + 'v;

impl Reformulation {
    /// Like [`Self::new`], but keeps every optimum, for an [`OptimaEnumerator`].
    pub fn for_enumeration(problem: &Problem, stop: &Stop) -> Result<Option<Self>, Unsupported> {
        let model = Self::with_options(problem, Scope::SideRows, Dominance::Strict, stop)?;
        match model.as_ref().and_then(|model| model.translation.zero_cost_col) {
            Some(col) => Err(Unsupported::ZeroCostVariable(problem.variable_name(col).into())),
            None => Ok(model),
        }
    }
}

/// An enumeration of the optima of a 0/1 covering or packing problem.
///
/// Each new optimum of a component is combined with all those of the components before it, and the
/// known one of those after. So no solution waits for a search to end.
pub struct OptimaEnumerator<'a> {
    model: &'a Reformulation,
    settings: &'a Settings,
    stop: &'a Stop,
    executor: RoundExecutor<'a>,
    /// One optimum of each component.
    known_optima: Vec<Solution>,
    /// All optima of each finished component, the known one first.
    finished_optima: Vec<Vec<Solution>>,
    current: Option<ComponentEnumeration<'a>>,
    has_started: bool,
    finished_node_count: u64,
    finished_work: u64,
}

struct ComponentEnumeration<'a> {
    portfolio: Portfolio<'a>,
    visited: VisitedOptima<'a>,
    /// The optima so far, unless no later component needs them.
    optima: Vec<Solution>,
}

impl<'a> OptimaEnumerator<'a> {
    /// Prepares to enumerate the solutions with the objective value of `optimum`. `model` must come
    /// from [`Reformulation::for_enumeration`], and `optimum` must be optimal.
    pub fn new(
        model: &'a Reformulation,
        optimum: &IndexVec<Col, f64>,
        settings: &'a Settings,
        stop: &'a Stop,
    ) -> Self {
        let components = model.components.iter();
        Self {
            model,
            settings,
            stop,
            executor: RoundExecutor::new(&settings.thread_pool),
            known_optima: components.map(|part| model.build_solution(optimum, part)).collect(),
            finished_optima: Vec::new(),
            current: None,
            has_started: false,
            finished_node_count: 0,
            finished_work: 0,
        }
    }

    /// Whether every optimum has been visited.
    pub fn is_complete(&self) -> bool {
        self.has_started && self.finished_optima.len() == self.known_optima.len()
    }

    /// Searches for one round, and calls `visit` once on each new optimum. After an error, which
    /// comes from `visit`, the enumeration cannot be continued.
    pub fn run_round(&mut self, visit: &mut Visitor<IndexVec<Col, f64>>) -> Result<(), Status> {
        if !std::mem::replace(&mut self.has_started, true) {
            return self.model.visit_restored_values(&self.known_optima, visit);
        }
        let (index, model) = (self.finished_optima.len(), self.model);
        let (mut current, solutions) = match self.current.take() {
            Some(mut current) => {
                current.portfolio.run_round(&mut self.executor);
                let solutions = current.portfolio.take_enumerated_solutions();
                (current, solutions)
            }
            None => (self.begin_component(index), vec![self.known_optima[index].clone()]),
        };
        let (known_optimum, is_last) =
            (&self.known_optima[index], index + 1 == self.known_optima.len());
        let mut combination = self.known_optima.clone();
        for solution in &solutions {
            current.visited.visit_new_orbit(solution, &mut |optimum| {
                if optimum.items == known_optimum.items {
                    return Ok(());
                }
                current.optima.extend((!is_last).then(|| optimum.clone()));
                combination[index] = optimum;
                visit_combinations(&self.finished_optima, &mut combination, &mut |solutions| {
                    model.visit_restored_values(solutions, &mut *visit)
                })
            })?;
        }
        if current.portfolio.bound >= current.portfolio.best.weight {
            self.current = Some(current);
        } else {
            self.finished_node_count += current.portfolio.nodes();
            self.finished_work += current.portfolio.work();
            self.finished_optima.push(current.optima);
        }
        Ok(())
    }

    /// The number of nodes visited so far.
    pub fn node_count(&self) -> u64 {
        self.finished_node_count + self.current.as_ref().map_or(0, |it| it.portfolio.nodes())
    }

    /// The work done so far.
    pub fn work(&self) -> u64 {
        self.finished_work + self.current.as_ref().map_or(0, |it| it.portfolio.work())
    }

    /// Estimates the fraction of the work that is done, without the components that have not begun.
    pub fn estimate_fraction_done(&self) -> f64 {
        let remaining_work =
            self.current.as_ref().map_or(0.0, |it| it.portfolio.estimate_remaining_work());
        self.work() as f64 / (self.work() as f64 + remaining_work).max(1.0)
    }

    fn begin_component(&self, index: usize) -> ComponentEnumeration<'a> {
        let (component, known_optimum) = (&self.model.components[index], &self.known_optima[index]);
        let symmetries = component.symmetries(self.settings.symmetry, self.stop);
        let generators = symmetries.map_or(&[][..], Symmetries::generators);
        let mut portfolio = Portfolio::new(component, symmetries, self.settings, self.stop);
        portfolio.start_enumeration(known_optimum.clone());
        ComponentEnumeration {
            portfolio,
            visited: VisitedOptima { component, generators, visited: FxHashSet::default() },
            optima: vec![known_optimum.clone()],
        }
    }
}

/// The optima of one component that have been visited.
struct VisitedOptima<'a> {
    component: &'a Component,
    generators: &'a [Permutation],
    visited: FxHashSet<FixedBitSet>,
}

impl VisitedOptima<'_> {
    /// Calls `visit` on each image of `optimum`, itself included, that has not been visited.
    fn visit_new_orbit(
        &mut self,
        optimum: &Solution,
        visit: &mut Visitor<Solution>,
    ) -> Result<(), Status> {
        let packing = &self.component.packing;
        let apply_generator = |generator: &Permutation, chosen: &FixedBitSet| {
            let mut image = chosen.clone();
            for &(from, to) in generator.moves() {
                image.set(to as usize, chosen[from as usize]);
            }
            image
        };
        let chosen = packing.build_item_set(optimum.items.iter().copied());
        visit_orbit(chosen, self.generators, apply_generator, &mut self.visited, |image| {
            visit(packing.build_solution(image.ones().map(|item| item as Item)))
        })
    }
}

/// Fills the front of `current` with one solution from each list of `choices`, in every way. It
/// must start with the first of each, and ends so too.
fn visit_combinations(
    choices: &[Vec<Solution>],
    current: &mut [Solution],
    visit: &mut dyn FnMut(&[Solution]) -> Result<(), Status>,
) -> Result<(), Status> {
    let mut indices = vec![0; choices.len()];
    loop {
        visit(current)?;
        let advanced = choices.iter().enumerate().any(|(component_index, choices)| {
            indices[component_index] = (indices[component_index] + 1) % choices.len();
            current[component_index].clone_from(&choices[indices[component_index]]);
            indices[component_index] > 0
        });
        if !advanced {
            return Ok(());
        }
    }
}
