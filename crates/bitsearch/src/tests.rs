//! Each search on its own, against exhaustive enumeration. The portfolio would let whichever is
//! first finish these small packings, and so hide bugs in the other.

use std::collections::BTreeSet;

use orbitope_base::{Rng, Stop, ThreadPool};
use orbitope_symmetry::Symmetries;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::cover::{CoverTree, SplitThresholds};
use crate::dolls::Dolls;
use crate::frontier::{Frontier, SearchStatistics};
use crate::local_search::LocalSearch;
use crate::packing::{Item, Packing, Part, Solution, Weight};
use crate::reduce::{Dominance, reduce_packing};
use crate::reformulation::Component;
use crate::rounds::RoundExecutor;
use crate::{Settings, SymmetryLevel, VectorPath};

/// Random rows, closed under up to two random permutations that also keep the weights.
fn generate_random_packing(rng: &mut Rng, item_count: usize, min_row_length: usize) -> Packing {
    let symmetries: Vec<Vec<Item>> =
        (0..rng.usize(..3)).map(|_| generate_short_cycles(rng, item_count)).collect();
    let max_row_length = rng.usize(2..=6).min(item_count);
    let mut rows = BTreeSet::new();
    let target_row_count = rng.usize(1..=4 * item_count);
    for _ in 0..target_row_count {
        let length = rng.usize(min_row_length..=max_row_length);
        let mut pending = vec![rng.choose_multiple(0..item_count as Item, length)];
        while let Some(mut row) = pending.pop() {
            row.sort_unstable();
            if rows.insert(row.clone()) {
                pending.extend(
                    symmetries
                        .iter()
                        .map(|images| row.iter().map(|&item| images[item as usize]).collect()),
                );
            }
        }
        if rows.len() >= target_row_count {
            break;
        }
    }
    let max_weight = [1, 1, 3, 1000][rng.usize(..4)];
    let mut weights: Vec<Weight> = (0..item_count).map(|_| rng.i64(1..=max_weight)).collect();
    for _ in 0..item_count {
        for (item, &image) in symmetries.iter().flat_map(|images| images.iter().enumerate()) {
            weights[image as usize] = weights[image as usize].max(weights[item]);
        }
    }
    Packing { weights, rows: rows.into_iter().collect() }
}

fn generate_short_cycles(rng: &mut Rng, item_count: usize) -> Vec<Item> {
    let mut items: Vec<Item> = (0..item_count as Item).collect();
    let mut images = items.clone();
    rng.shuffle(&mut items);
    let moved = if rng.bool() { item_count } else { rng.usize(..=item_count) };
    for cycle in items[..moved].chunks_exact(rng.usize(2..=4)) {
        for (index, &item) in cycle.iter().enumerate() {
            images[item as usize] = cycle[(index + 1) % cycle.len()];
        }
    }
    images
}

/// So many conflicts that even hundreds of items allow few solutions, with longer rows among them.
fn generate_dense_packing(rng: &mut Rng, item_count: usize) -> Packing {
    let mut packing = generate_random_packing(rng, item_count.min(12), 2);
    let max_weight = [1, 20][rng.usize(..2)];
    packing.weights.resize_with(item_count, || rng.i64(1..=max_weight));
    for last in 12..item_count as Item {
        let (compatible_items, conflicting_items): (Vec<Item>, Vec<Item>) =
            (0..last).partition(|_| rng.usize(..item_count) < 30);
        conflicting_items
            .into_iter()
            .for_each(|conflicting_item| packing.rows.push([conflicting_item, last]));
        for _ in 0..20 {
            let length = rng.usize(2..=3);
            let mut row = rng.choose_multiple(compatible_items.iter().copied(), length);
            row.sort_unstable();
            if !row.is_empty() {
                packing.rows.push(row.into_iter().chain([last]));
            }
        }
    }
    packing
}

/// The weight of the heaviest solution, by exhaustive enumeration.
fn compute_optimum(packing: &Packing) -> Weight {
    fn extend_solution(
        weights: &[Weight],
        rows_ending: &[Vec<&[Item]>],
        chosen: &mut [bool],
        from: usize,
    ) -> Weight {
        let mut best = 0;
        for item in from..weights.len() {
            chosen[item] = true;
            if !rows_ending[item]
                .iter()
                .any(|row| row.iter().all(|&member| chosen[member as usize]))
            {
                best = best
                    .max(weights[item] + extend_solution(weights, rows_ending, chosen, item + 1));
            }
            chosen[item] = false;
        }
        best
    }
    let mut rows_ending = vec![Vec::new(); packing.len()];
    packing.rows.iter().for_each(|row| rows_ending[row[row.len() - 1] as usize].push(row));
    extend_solution(&packing.weights, &rows_ending, &mut vec![false; packing.len()], 0)
}

fn verify_weight(packing: &Packing, solution: &Solution) -> Weight {
    let chosen = packing.build_item_set(solution.items.iter().copied());
    assert!(
        packing.rows.iter().all(|row| row.iter().any(|&item| !chosen[item as usize])),
        "a row is complete"
    );
    assert_eq!(chosen.ones().map(|item| packing.weights[item]).sum::<Weight>(), solution.weight);
    solution.weight
}

fn build_component(packing: Packing) -> Component {
    Component::new(Part { origins: packing.items().collect(), packing }).unwrap()
}

/// Sets a random thread count, at most that of the executor's pool.
fn change_thread_count(executor: &mut RoundExecutor, rng: &mut Rng) {
    executor.set_max_thread_count([1, 3, 16, 16][rng.usize(..4)]);
    executor.adjust_thread_count(u64::MAX);
}

/// Runs both searches on every vector path, checking their bounds on the way and their results.
fn assert_both_searches_find(
    optimum: Weight,
    component: &Component,
    rng: &mut Rng,
    split_thresholds: SplitThresholds,
) {
    let (packing, stop) = (&component.packing, Stop::default());
    let symmetry =
        [SymmetryLevel::Off, SymmetryLevel::Normal, SymmetryLevel::Aggressive][rng.usize(..3)];
    let symmetries = component.symmetries(symmetry, &stop);
    let (pool, budget) = (
        ThreadPool::new(if rng.u32(..20) == 0 { 16 } else { rng.usize(1..=2) }),
        [2_000, 100_000][rng.usize(..2)],
    );
    let mut executor = RoundExecutor::new(&pool);
    // With an initial weight of 0, a wrongly pruned branch may go undetected; with `optimum - 1` it
    // cannot.
    let best_weight =
        Solution { items: Vec::new(), weight: if rng.bool() { 0 } else { optimum - 1 } };
    let mut results = Vec::new();
    for vector_path in VectorPath::available() {
        let mut schedule_rng = rng.clone();
        let settings = Settings { symmetry, vector_path, ..Settings::default() };
        let tree =
            CoverTree { split_thresholds, ..CoverTree::new(packing, symmetries, &settings, &stop) };
        let mut frontier = Frontier::new(tree.root());
        let mut statistics =
            SearchStatistics { best: best_weight.clone(), ..SearchStatistics::default() };
        while !frontier.is_empty() {
            assert!(
                statistics.best.weight == optimum
                    || frontier.open().any(|open| open.bound >= optimum)
            );
            change_thread_count(&mut executor, &mut schedule_rng);
            frontier.run_round(&tree, &mut executor, budget, &mut statistics);
        }
        assert_eq!(verify_weight(packing, &statistics.best), optimum, "cover search");
        assert!(
            (statistics.finished_tree_weight - 1.0).abs() < 1e-9,
            "the tree weights do not sum to 1"
        );

        let mut dolls = Dolls::new(component, symmetries, vector_path);
        while dolls.bound() > dolls.statistics.best.weight {
            assert!(dolls.bound() >= optimum);
            change_thread_count(&mut executor, &mut schedule_rng);
            dolls.run_round(&mut executor, budget, &Solution::default());
        }
        assert_eq!(verify_weight(packing, &dolls.statistics.best), optimum, "dolls");
        results.push((
            statistics.best.items,
            statistics.nodes,
            dolls.statistics.best.items,
            dolls.statistics.nodes,
        ));
    }
    assert!(results.iter().all(|result| *result == results[0]), "the vector paths differ");
}

/// Every heaviest solution, as a bit mask.
fn enumerate_optima(packing: &Packing) -> BTreeSet<u32> {
    let items = |chosen: u32| packing.items().filter(move |item| chosen >> item & 1 == 1);
    let (optimum, rows) =
        (compute_optimum(packing), Vec::from_iter(packing.rows.iter().map(to_bit_mask)));
    (0..1 << packing.len())
        .filter(|&chosen| rows.iter().all(|row| row & !chosen != 0))
        .filter(|&chosen| packing.build_solution(items(chosen)).weight == optimum)
        .collect()
}

fn to_bit_mask(items: &[Item]) -> u32 {
    items.iter().map(|item| 1 << item).sum()
}

/// Returns the enumerated solutions and their symmetric images, as bit masks.
fn expand_orbits(statistics: SearchStatistics, symmetries: Option<&Symmetries>) -> BTreeSet<u32> {
    let mut pending: Vec<u32> = statistics
        .enumerated_solutions
        .unwrap()
        .iter()
        .map(|solution| to_bit_mask(&solution.items))
        .collect();
    let mut closed = BTreeSet::new();
    while let Some(chosen) = pending.pop() {
        if closed.insert(chosen) {
            pending.extend(symmetries.iter().flat_map(|group| group.generators()).map(
                |generator| {
                    let moves = generator.moves().iter();
                    moves.fold(chosen, |image, (from, to)| {
                        image & !(1 << to) | (chosen >> from & 1) << to
                    })
                },
            ));
        }
    }
    closed
}

fn generate_split_thresholds(rng: &mut Rng) -> SplitThresholds {
    SplitThresholds {
        min_split_work: [0, 50, 500, SplitThresholds::DEFAULT.min_split_work][rng.usize(..4)],
        ..SplitThresholds::DEFAULT
    }
}

fn build_seeded_config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2161),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(build_seeded_config(1000))]

    #[test]
    fn both_searches_match_enumeration(seed: u64, item_count in 2..=16usize) {
        let rng = &mut Rng::with_seed(seed);
        let component = build_component(generate_random_packing(rng, item_count, 2));
        let split_thresholds = generate_split_thresholds(rng);
        assert_both_searches_find(compute_optimum(&component.packing), &component, rng, split_thresholds);
    }

    #[test]
    fn both_searches_enumerate_every_optimum_up_to_symmetry(seed: u64, item_count in 2..=13usize) {
        let (rng, stop) = (&mut Rng::with_seed(seed), Stop::default());
        let component = build_component(generate_random_packing(rng, item_count, 2));
        let (packing, settings) = (&component.packing, Settings::default());
        let mut executor = RoundExecutor::new(&settings.thread_pool);
        let symmetries = component.symmetries(SymmetryLevel::Normal, &stop);
        let optima = enumerate_optima(packing);
        let known = packing.build_solution(packing.items().filter(|item| optima.first().unwrap() >> item & 1 == 1));

        let tree = CoverTree { split_thresholds: generate_split_thresholds(rng), ..CoverTree::new(packing, symmetries, &settings, &stop) };
        let mut statistics = SearchStatistics::default();
        statistics.start_enumeration(known.weight);
        Frontier::new(tree.root()).run_round(&tree, &mut executor, u64::MAX / 2, &mut statistics);
        prop_assert_eq!(&expand_orbits(statistics, symmetries), &optima, "cover search");

        let mut dolls = Dolls::new(&component, symmetries, VectorPath::default());
        dolls.is_enumerating = true;
        dolls.run_round(&mut executor, u64::MAX / 2, &known);
        prop_assert_eq!(expand_orbits(dolls.statistics, symmetries), optima, "dolls");
    }

    #[test]
    fn reductions_keep_the_optimum(seed: u64, item_count in 2..=12usize) {
        let packing = generate_random_packing(&mut Rng::with_seed(seed), item_count, 1 + seed as usize % 2);
        let reduced = reduce_packing(packing.clone(), Dominance::Weak, &Stop::default()).unwrap();
        prop_assert_eq!(verify_weight(&packing, &reduced.chosen) + compute_optimum(&reduced.rest.packing), compute_optimum(&packing));
        let rows = || reduced.rest.packing.rows.iter();
        let supersets = |row: &[Item]| rows().filter(|other| row.iter().all(|item| other.contains(item))).count();
        prop_assert!(rows().all(|row| row.len() >= 2 && supersets(row) == 1));
    }
}

proptest! {
    #![proptest_config(build_seeded_config(40))]

    #[test]
    fn every_width_matches_enumeration(seed: u64, min_word_count in prop::sample::select(vec![2, 4, 8, 16, 32, 128])) {
        let rng = &mut Rng::with_seed(seed);
        let component = build_component(generate_random_packing(rng, 12, 2));
        assert_both_searches_find(compute_optimum(&component.packing), &component, rng, SplitThresholds { min_word_count, ..SplitThresholds::DEFAULT });
    }

    #[test]
    fn items_in_several_words_match_enumeration(seed: u64, item_count in 60..=300usize) {
        let rng = &mut Rng::with_seed(seed);
        let component = build_component(generate_dense_packing(rng, item_count));
        assert_both_searches_find(compute_optimum(&component.packing), &component, rng, SplitThresholds::DEFAULT);
    }

    /// These packings are too large to enumerate, and large enough to split batches. The Russian
    /// doll search supplies the expected optimum.
    #[test]
    fn the_searches_agree_on_larger_packings(seed: u64, copies in 3..=4usize) {
        let rng = &mut Rng::with_seed(seed);
        let packing = generate_random_packing(rng, 11, 2);
        let component = build_component(build_linked_copies(&packing, copies, rng));
        let mut dolls = Dolls::new(&component, None, VectorPath::default());
        dolls.run_round(&mut RoundExecutor::new(&ThreadPool::default()), u64::MAX / 2, &Solution::default());
        assert_both_searches_find(dolls.statistics.best.weight, &component, rng, SplitThresholds::DEFAULT);
    }

    #[test]
    fn local_search_finds_small_optima(seed: u64, item_count in 2..=14usize) {
        let component = build_component(generate_random_packing(&mut Rng::with_seed(seed), item_count, 2));
        let optimum = compute_optimum(&component.packing);
        let mut search = LocalSearch::new(&component, Rng::with_seed(seed));
        search.run_search(5_000_000, optimum);
        prop_assert_eq!(verify_weight(&component.packing, &search.statistics.best), optimum);
    }
}

/// Copies of `packing` in a ring, tied together by random rows that turn with the ring.
fn build_linked_copies(packing: &Packing, copies: usize, rng: &mut Rng) -> Packing {
    let item_count = (copies * packing.len()) as Item;
    let mut rows: Vec<Vec<Item>> = packing.rows.iter().take(20).map(<[Item]>::to_vec).collect();
    rows.extend((0..20).map(|link_index| rng.choose_multiple(0..item_count, 3 + link_index % 2)));
    let rotated_rows = (0..item_count).step_by(packing.len()).flat_map(|offset| {
        rows.iter().map(move |row| {
            let mut row: Vec<Item> = row.iter().map(|item| (item + offset) % item_count).collect();
            row.sort_unstable();
            row
        })
    });
    Packing { weights: packing.weights.repeat(copies), rows: rotated_rows.collect() }
}
