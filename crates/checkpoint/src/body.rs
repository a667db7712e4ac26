//! The JSON object of a checkpoint. Version 2 adds `pseudocosts` to version 1. Objective values are
//! in the model's own sense, and `null` stands for an infinite number.

use std::collections::HashSet;

use orbitope_base::{Idx, IndexVec};
use orbitope_model::{
    Bounds, Col, OpenSubproblems, PartialAssignments, Pseudocost, Region, RussianDollSnapshot,
    SearchMethod, Snapshot, Subproblem,
};
use serde::{Deserialize, Serialize};

use crate::Codec;

const METHODS: [(SearchMethod, &str); 2] =
    [(SearchMethod::BitSearch, "bitsearch"), (SearchMethod::BranchAndCut, "branch_and_cut")];

/// Larger rates could overflow in the sums and products of branching scores.
const MAX_PSEUDOCOST_RATE: f64 = 1e100;
/// A resumed search adds its own observations to the counts, which must not overflow.
const MAX_PSEUDOCOST_COUNT: u32 = 1_000_000_000;

/// A variable, with a lower and an upper bound.
type StoredRestriction = (usize, Option<f64>, Option<f64>);
/// A variable, with the rates and the observation counts of its down and up branches.
type StoredPseudocost = (usize, [f64; 2], [u32; 2]);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Body {
    pub model: String,
    pub seconds: f64,
    nodes: u64,
    work: u64,
    engine: Option<String>,
    /// The variables that are not zero.
    incumbent: Option<Vec<(usize, f64)>>,
    set_aside: Option<f64>,
    doubt: Option<f64>,
    /// Each restricts an earlier region. They count from 1, and 0 is the full space.
    regions: Vec<(usize, Vec<StoredRestriction>)>,
    /// Region, bound and tree weight.
    open: Vec<(usize, Option<f64>, f64)>,
    dolls: Option<Dolls>,
    pseudocosts: Option<Vec<StoredPseudocost>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Dolls {
    order: Vec<usize>,
    optima: Vec<f64>,
    nodes: Vec<u64>,
    best: (f64, Vec<u32>),
    open: Vec<(usize, Vec<u64>)>,
}

/// The error describes the invalid part of a body.
type BodyResult<T> = Result<T, &'static str>;

fn require(condition: bool, message: &'static str) -> BodyResult<()> {
    if condition { Ok(()) } else { Err(message) }
}

fn are_valid_rates(rates: [f64; 2]) -> bool {
    rates.iter().all(|rate| (0.0..=MAX_PSEUDOCOST_RATE).contains(rate))
}

fn keep_finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value + 0.0)
}

impl Body {
    pub fn from_snapshot(codec: &Codec, snapshot: &Snapshot, seconds: f64) -> Self {
        let Snapshot {
            incumbent,
            open_subproblems,
            gap_pruned_bound: set_aside,
            unresolved_node_bound: doubt,
            node_count: nodes,
        } = snapshot;
        let mut regions = Vec::new();
        let mut number = Region::create_translator(0, |parent, restrictions| {
            let restrictions = restrictions.iter().map(|&(col, bounds)| {
                (col.index(), keep_finite(bounds.lower), keep_finite(bounds.upper))
            });
            regions.push((parent, restrictions.collect()));
            regions.len()
        });
        let to_original_sense = |value: f64| keep_finite(codec.sign * value);
        let open =
            Vec::from_iter(open_subproblems.subproblems.iter().map(|open| {
                (number(&open.region), to_original_sense(open.bound), open.tree_weight)
            }));
        drop(number);
        let nonzeros = |values: &IndexVec<Col, f64>| {
            values.iter().copied().enumerate().filter(|&(_, value)| value != 0.0).collect()
        };
        let pseudocosts =
            open_subproblems.pseudocosts.iter().filter(|it| are_valid_rates(it.rates));
        let engine = METHODS.iter().find(|(method, _)| Some(*method) == open_subproblems.method);
        Self {
            model: codec.fingerprint.clone(),
            seconds,
            nodes: *nodes,
            work: open_subproblems.work,
            engine: engine.map(|&(_, name)| name.to_owned()),
            incumbent: incumbent.as_ref().map(nonzeros),
            set_aside: to_original_sense(*set_aside),
            doubt: to_original_sense(*doubt),
            regions,
            open,
            dolls: open_subproblems.russian_doll.as_ref().map(Dolls::from_snapshot),
            pseudocosts: Some(
                pseudocosts
                    .map(|it| {
                        (
                            it.col.index(),
                            it.rates,
                            it.counts.map(|count| count.min(MAX_PSEUDOCOST_COUNT)),
                        )
                    })
                    .collect(),
            ),
        }
    }

    pub fn into_snapshot(self, codec: &Codec, version: u32) -> BodyResult<Snapshot> {
        let col = |index: usize| {
            require(index < codec.column_count, "a variable index is out of range")?;
            Ok(Col::new(index))
        };
        let mut incumbent =
            self.incumbent.as_ref().map(|_| IndexVec::from(vec![0.0; codec.column_count]));
        for (values, nonzeros) in incumbent.iter_mut().zip(self.incumbent) {
            for (index, value) in nonzeros {
                values[col(index)?] = value;
            }
        }

        let mut regions = vec![Region::default()];
        let undefined_region = "a region index is undefined";
        for (parent, restrictions) in self.regions {
            let restrictions = restrictions.into_iter().map(|(index, lower, upper)| {
                let (lower, upper) =
                    (lower.unwrap_or(-f64::INFINITY), upper.unwrap_or(f64::INFINITY));
                Ok((col(index)?, Bounds::new(lower, upper)))
            });
            let restrictions = restrictions.collect::<BodyResult<Vec<_>>>()?;
            regions
                .push(regions.get(parent).ok_or(undefined_region)?.create_subregion(restrictions));
        }
        let to_minimized =
            |value: Option<f64>, absent| value.map_or(absent, |value| codec.sign * value);
        let open = self.open.into_iter().map(|(region, bound, share)| {
            require(share >= 0.0, "a tree weight in `open` is negative")?;
            let region = regions.get(region).ok_or(undefined_region)?.clone();
            Ok(Subproblem {
                region,
                bound: to_minimized(bound, f64::NEG_INFINITY),
                tree_weight: share,
            })
        });
        let open = open.collect::<BodyResult<Vec<_>>>()?;

        require(
            self.pseudocosts.is_some() == (version >= 2),
            "`pseudocosts` must be present in version 2 and absent in version 1",
        )?;
        let mut seen_indices = HashSet::new();
        let pseudocosts = self.pseudocosts.into_iter().flatten().map(|(index, rates, counts)| {
            require(are_valid_rates(rates), "a pseudocost rate is not between 0 and 1e100")?;
            require(
                counts.iter().all(|&count| count <= MAX_PSEUDOCOST_COUNT),
                "a pseudocost count exceeds 1e9",
            )?;
            require(seen_indices.insert(index), "a variable has two pseudocost entries")?;
            Ok(Pseudocost { col: col(index)?, rates, counts })
        });
        let pseudocosts = pseudocosts.collect::<BodyResult<_>>()?;

        require(
            self.dolls.is_none() || open.len() == 1,
            "`dolls` requires exactly one entry in `open`",
        )?;
        let russian_doll = self.dolls.map(|dolls| dolls.into_snapshot(col)).transpose()?;
        let method = METHODS.iter().find(|(_, name)| Some(*name) == self.engine.as_deref());
        let method = method.map(|&(method, _)| method);
        Ok(Snapshot {
            incumbent,
            open_subproblems: OpenSubproblems {
                subproblems: open,
                russian_doll,
                method,
                work: self.work,
                is_single_cover_tree: false,
                pseudocosts,
            },
            gap_pruned_bound: to_minimized(self.set_aside, f64::INFINITY),
            unresolved_node_bound: to_minimized(self.doubt, f64::INFINITY),
            node_count: self.nodes,
        })
    }
}

impl Dolls {
    fn from_snapshot(russian_doll: &RussianDollSnapshot) -> Self {
        let RussianDollSnapshot { order, optima, node_counts: nodes, best, open_assignments: open } =
            russian_doll.clone();
        let order = order.iter().map(|col| col.index()).collect();
        let open = open
            .into_iter()
            .map(|PartialAssignments { decided_count: decided, words }| (decided, words))
            .collect();
        Self { order, optima, nodes, best, open }
    }

    fn into_snapshot(
        self,
        col: impl Fn(usize) -> BodyResult<Col>,
    ) -> BodyResult<RussianDollSnapshot> {
        let Self { order, optima, nodes, best, open } = self;
        let (len, solved) = (order.len(), optima.len());
        require(
            solved < len && nodes.len() == solved + 1,
            "`order`, `optima` and `nodes` of `dolls` have inconsistent lengths",
        )?;
        let first = len - solved - 1;
        let is_in_doll = |&position: &u32| (first..len).contains(&(position as usize));
        let is_valid_entry = |(decided, words): &(usize, Vec<u64>)| {
            (first + 1..=len).contains(decided) && words.len() % decided.div_ceil(64) == 0
        };
        require(
            best.1.iter().all(is_in_doll) && open.iter().all(is_valid_entry),
            "a position in `dolls` is outside its doll",
        )?;
        require(
            HashSet::<&u32>::from_iter(&best.1).len() == best.1.len(),
            "a position is chosen twice",
        )?;
        let order = order.into_iter().map(col).collect::<BodyResult<_>>()?;
        let open = open
            .into_iter()
            .map(|(decided, words)| PartialAssignments { decided_count: decided, words })
            .collect();
        Ok(RussianDollSnapshot { order, optima, node_counts: nodes, best, open_assignments: open })
    }
}
