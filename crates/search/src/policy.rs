//! Which subsolver gets the next free thread.
//!
//! This is stride scheduling: each subsolver has a weight, and the one with the minimum work per
//! unit of weight goes first. The reference subsolver has weight 1 and is never skipped. If it has
//! no parallel work, the thread is *spare*, and goes to a subsolver that is not due.
//!
//! Source: Waldspurger and Weihl, "Stride scheduling" (1995).

/// A subsolver's claim on threads.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Demand {
    /// The work that it has done or, if that is more, needs in order to start.
    pub work: u64,
    /// The target ratio of its work to that of the reference subsolver. With 0 it gets only spare
    /// threads, and with infinity it goes first.
    pub weight: f64,
    /// Its weight in the competition for spare threads. With 0 it gets none.
    pub spare_weight: f64,
    /// Whether it waits for a new [`LpSnapshot`](crate::LpSnapshot).
    pub needs_lp_snapshot: bool,
}

/// A subsolver that may be offered a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Candidate {
    pub index: usize,
    pub is_spare: bool,
}

/// Returns the order in which to offer a free thread. `demands[0]` is the reference subsolver's.
pub(crate) fn rank_subsolvers(demands: &[Demand]) -> Vec<Candidate> {
    let sort_by_pass = |get_weight: fn(&Demand) -> f64| {
        let passes = demands.iter().map(|demand| demand.work as f64 / get_weight(demand));
        let mut passes = Vec::from_iter(passes.enumerate().skip(1));
        passes.retain(|&(index, _)| get_weight(&demands[index]) > 0.0);
        passes.sort_by(|a, b| a.1.total_cmp(&b.1));
        passes.into_iter()
    };
    let due =
        sort_by_pass(|demand| demand.weight).filter(|&(_, pass)| pass <= demands[0].work as f64);
    let regular = due.map(|(index, _)| index).chain([0]);
    let spare = sort_by_pass(|demand| demand.spare_weight).map(|(index, _)| index);
    let create_candidate = |is_spare| move |index| Candidate { index, is_spare };
    regular.map(create_candidate(false)).chain(spare.map(create_candidate(true))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_demand(work: u64, weight: f64, spare_weight: f64) -> Demand {
        Demand { work, weight, spare_weight, needs_lp_snapshot: false }
    }

    #[test]
    fn work_is_divided_in_proportion_to_the_weights() {
        let mut demands = [1.0, 4.0, 0.25, 0.0].map(|weight| create_demand(0, weight, 1.0));
        for _ in 0..2100 {
            demands[rank_subsolvers(&demands)[0].index].work += 1;
        }
        for (demand, expected) in demands.iter().zip([400, 1600, 100, 0]) {
            assert!(demand.work.abs_diff(expected) <= 4, "{demands:?}");
        }
    }

    #[test]
    fn a_subsolver_that_is_not_due_gets_only_spare_threads() {
        let demands = [
            create_demand(10, 1.0, 0.0),
            create_demand(100, 1.0, 1.0),
            create_demand(100, f64::INFINITY, 0.0),
            create_demand(100, 0.0, 2.0),
        ];
        let order = rank_subsolvers(&demands).into_iter().map(|it| (it.index, it.is_spare));
        assert_eq!(Vec::from_iter(order), [(2, false), (0, false), (3, true), (1, true)]);
    }
}
