//! Small random systems, against trying every permutation.

use std::collections::{BTreeSet, HashSet};

use orbitope_base::Rng;
use orbitope_symmetry::{Permutation, visit_orbit};

use crate::system::{
    System, compute_expected_orbit, compute_image, compute_stabiliser_orbits,
    generate_random_permutation,
};

/// Random rows, closed under up to two random permutations.
fn generate_random_system(rng: &mut Rng) -> System {
    let items = rng.usize(0..=7);
    let planted: Vec<_> =
        (0..rng.usize(0..=2)).map(|_| generate_random_permutation(items, rng)).collect();
    let mut pending = Vec::new();
    for _ in 0..rng.usize(0..=if planted.is_empty() { 8 } else { 3 }) {
        let mut row = generate_random_permutation(items, rng);
        row.truncate(if rng.bool() { 2 } else { rng.usize(0..=items) });
        row.sort_unstable();
        pending.push((row, rng.u64(0..2)));
    }
    let mut rows = BTreeSet::new();
    while let Some((row, colour)) = pending.pop() {
        if rows.insert((row.clone(), colour)) {
            pending.extend(planted.iter().map(|images| (compute_image(&row, images), colour)));
        }
    }
    let colour_count = if rng.u32(0..4) == 0 { 2 } else { 1 };
    System { colours: (0..items).map(|_| rng.u64(0..colour_count)).collect(), rows }
}

fn enumerate_symmetries(system: &System) -> Vec<Vec<u32>> {
    let mut all = vec![Vec::new()];
    for item in 0..system.colours.len() {
        let insertions = |shorter: Vec<u32>| {
            (0..=item)
                .map(move |index| [&shorter[..index], &[item as u32], &shorter[index..]].concat())
        };
        all = all.into_iter().flat_map(insertions).collect();
    }
    all.retain(|images| system.is_preserved_by(images));
    all.sort();
    all
}

/// Nine more items that no row mentions make the group too large to enumerate.
fn pad_system(system: &System) -> System {
    System { colours: [&system.colours[..], &[9; 9]].concat(), rows: system.rows.clone() }
}

fn generate_random_set(system: &System, rng: &mut Rng) -> Vec<u32> {
    (0..system.colours.len() as u32).filter(|_| rng.u32(0..3) == 0).collect()
}

#[test]
fn groups_and_stabilisers_are_exact() {
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let system = generate_random_system(rng);
        let group = enumerate_symmetries(&system);
        let found = system.detect(u64::MAX);
        assert!(found.is_complete());
        assert_eq!(found.order(), group.len() as f64, "seed {seed}");
        assert_eq!(found.is_trivial(), group.len() == 1);
        assert_eq!(system.compute_closure(&found), group, "seed {seed}");
        if let Some(elements) = found.elements() {
            assert_eq!(Vec::from_iter(BTreeSet::from_iter(elements.to_vec())), group);
        }
        let large_group = pad_system(&system).detect(u64::MAX);
        assert!(large_group.elements().is_none());
        for _ in 0..4 {
            let set = generate_random_set(&system, rng);
            let computed_orbits = [&found, &large_group]
                .map(|group| compute_stabiliser_orbits(group, &set, u64::MAX));
            let mut is_trivial = true;
            for item in 0..system.colours.len() as u32 {
                let expected = compute_expected_orbit(&group, &set, item);
                is_trivial &= expected.len() == 1;
                for orbits in &computed_orbits {
                    assert_eq!(orbits.orbit(item), expected, "seed {seed}, set {set:?}");
                    assert_eq!(orbits.representative(item), expected[0]);
                }
            }
            assert_eq!(computed_orbits[0].is_trivial(), is_trivial);
        }
    }
}

#[test]
fn visit_orbit_visits_each_image_of_a_set_once() {
    let apply_generator = |generator: &Permutation, set: &Vec<u32>| {
        let mut images = Vec::from_iter(0..7);
        generator.moves().iter().for_each(|&(item, image)| images[item as usize] = image);
        compute_image(set, &images)
    };
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let system = generate_random_system(rng);
        let (set, found) = (generate_random_set(&system, rng), system.detect(u64::MAX));
        let (mut visited, mut orbit) = (HashSet::new(), Vec::new());
        // The second call must add nothing.
        for _ in 0..2 {
            let visit = |image: &Vec<u32>| {
                orbit.push(image.clone());
                Ok::<(), ()>(())
            };
            visit_orbit(set.clone(), found.generators(), apply_generator, &mut visited, visit)
                .unwrap();
        }
        orbit.sort();
        let expected = BTreeSet::from_iter(
            enumerate_symmetries(&system).iter().map(|images| compute_image(&set, images)),
        );
        assert_eq!(orbit, Vec::from_iter(expected), "seed {seed}");
    }
}

#[test]
fn work_limits_leave_true_subgroups() {
    let mut partial_groups = 0;
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let system = generate_random_system(rng);
        let group = enumerate_symmetries(&system);
        let found = system.detect(rng.u64(0..6000));
        assert_eq!(found.order(), system.compute_closure(&found).len() as f64, "seed {seed}");
        assert!(!found.is_complete() || found.order() == group.len() as f64, "seed {seed}");
        partial_groups += usize::from(!found.is_trivial() && found.order() < group.len() as f64);
        for symmetries in [found, pad_system(&system).detect(u64::MAX)] {
            let set = generate_random_set(&system, rng);
            let orbits = compute_stabiliser_orbits(&symmetries, &set, rng.u64(0..4000));
            for item in 0..system.colours.len() as u32 {
                let full_orbit = compute_expected_orbit(&group, &set, item);
                assert!(orbits.orbit(item).iter().all(|i| full_orbit.contains(i)), "seed {seed}");
            }
        }
    }
    assert!(partial_groups > 0, "the limits never stopped a search halfway");
}
