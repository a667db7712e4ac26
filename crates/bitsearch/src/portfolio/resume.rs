//! Imports a component's open subproblems from an earlier search, and exports them for a later one.

use orbitope_model::{OpenSubproblems, Region, Subproblem};

use super::Portfolio;
use crate::dolls::Dolls;
use crate::frontier::Frontier;
use crate::packing::{Weight, compute_positions};
use crate::reformulation::Reformulation;
use crate::side::SideConstraints;

/// How a search resumes from open subproblems.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ResumeMode {
    /// Interleaves all methods, as a new search does.
    #[default]
    Portfolio,
    /// Runs only the method that exported the subproblems.
    Continue,
    /// Like `Continue`, but stops after its part of the current doll, since other processes hold
    /// the rest.
    PartialDoll,
    /// Only looks for a better solution, by local search of the largest part.
    LocalSearch,
}

impl Portfolio<'_> {
    /// Restricts the search to the open subproblems of `model`. The other components weigh at least
    /// `other_components_weight`.
    pub fn import_subproblems(
        &mut self,
        model: &Reformulation,
        other_components_weight: Weight,
        role: ResumeMode,
    ) {
        self.role = role;
        let Some(resumption) = &model.resumption else { return };
        if let Some(snapshot) = model.find_doll_snapshot(self.component) {
            let mut dolls = Dolls::from_snapshot(
                &self.component.packing,
                snapshot,
                (model.translation.gain_per_weight, resumption.work),
                self.tree.symmetries,
                self.tree.settings.vector_path,
            );
            dolls.is_shared = role == ResumeMode::PartialDoll;
            self.dolls = Some(dolls);
        } else if let Some(mut open) =
            model.project_open_subproblems(self.component, other_components_weight)
        {
            self.resumed_cover_work = resumption.work;
            self.resumed_tree_weight = open.iter().map(|subproblem| subproblem.tree_weight).sum();
            open.iter_mut()
                .for_each(|subproblem| subproblem.tree_weight /= self.resumed_tree_weight);
            // Small subproblems are searched first, so that the frontier stays small over repeated
            // resumptions.
            open.sort_by(|a, b| b.tree_weight.total_cmp(&a.tree_weight));
            self.frontier = Frontier::from_subproblems(open);
        }
    }

    /// Whether the search is blocked until other processes finish their parts of a doll.
    pub fn is_waiting(&self) -> bool {
        self.dolls.as_ref().is_some_and(Dolls::is_waiting)
    }

    /// Returns the component's open subproblems within `region`, from the search that has done the
    /// most work. The other components weigh at most `other_components_weight`.
    pub fn export_subproblems(
        &self,
        model: &Reformulation,
        region: Region,
        other_components_weight: Weight,
    ) -> OpenSubproblems {
        let bound = |weight: Weight| {
            model.to_minimised_objective(other_components_weight + weight.min(self.bound))
        };
        let cover_work = self.resumed_cover_work.saturating_add(self.cover.work);
        // A snapshot of dolls cannot state that they ignore side rows.
        let (side, dolls) = (self.tree.side, self.dolls.as_ref());
        if let Some(dolls) =
            dolls.filter(|dolls| dolls.total_work() >= cover_work && side.is_none())
        {
            let col_of =
                |item| model.translation.choices[self.component.origins[item as usize] as usize].0;
            return OpenSubproblems {
                subproblems: vec![Subproblem {
                    region,
                    bound: bound(self.bound),
                    tree_weight: 1.0,
                }],
                russian_doll: Some(dolls.to_snapshot(model.translation.gain_per_weight, col_of)),
                work: dolls.total_work(),
                ..OpenSubproblems::default()
            };
        }
        let open = self.frontier.open().filter(|open| open.bound > self.best.weight);
        // Only an image of a feasible optimum need lie in the tree, so every image of the tree is open.
        let permutations = Vec::from_iter(side.into_iter().flat_map(SideConstraints::permutations));
        let inverses = permutations.iter().map(|it| Some(compute_positions(it, it.len())));
        let inverses = Vec::from_iter([None].into_iter().chain(inverses));
        let weight_factor = self.resumed_tree_weight / inverses.len() as f64;
        let open = open.flat_map(|open| {
            let (lookup, region, bound) =
                (self.tree.build_assignment_lookup(open), &region, bound(open.bound));
            inverses.iter().map(move |inverse| {
                let find_origin = |item| inverse.as_ref().map_or(item, |it| it[item] as usize);
                let region =
                    model.restrict_region(region, self.component, |item| lookup(find_origin(item)));
                Subproblem { region, bound, tree_weight: open.tree_weight * weight_factor }
            })
        });
        let is_single_cover_tree =
            side.is_none() && self.frontier.open().all(|open| open.is_in_root_tree());
        OpenSubproblems {
            subproblems: open.collect(),
            work: cover_work,
            is_single_cover_tree,
            ..OpenSubproblems::default()
        }
    }
}
