//! Shuffled structures whose groups are known.

use orbitope_base::{CsrStorage, Interrupt, Rng, Stop};
use orbitope_symmetry::Symmetries;

use crate::system::{
    System, compute_expected_orbit, compute_stabiliser_orbits, generate_random_permutation,
};

fn pairs(count: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..count).flat_map(|b| (0..b).map(move |a| (a, b)))
}

fn edges(count: u32, joined: impl Fn(u32, u32) -> bool) -> Vec<Vec<u32>> {
    pairs(count).filter(|&(a, b)| joined(a, b)).map(|(a, b)| vec![a, b]).collect()
}

/// The lines of the affine space AG(dimension, 3).
fn build_affine_space(dimension: u32, seed: u64) -> System {
    let third = |a: u32, b: u32| {
        let place_values = (0..dimension).map(|digit| 3_u32.pow(digit));
        place_values
            .map(|place_value| (6 - a / place_value % 3 - b / place_value % 3) % 3 * place_value)
            .sum()
    };
    let points = 3_u32.pow(dimension);
    System::shuffled(points as usize, pairs(points).map(|(a, b)| vec![a, b, third(a, b)]), seed)
}

/// Shrikhande's graph and the rook's graph on a 4 x 4 board, side by side. Both are strongly
/// regular with the same parameters, so refinement cannot tell them apart.
fn build_strongly_regular_graphs(shrikhandes: u32, rooks: u32, seed: u64) -> System {
    let joined = |a: u32, b: u32| {
        let step = ((4 + a % 4 - b % 4) % 4, (4 + a / 4 % 4 - b / 4 % 4) % 4);
        let is_shrikhande_step = matches!(step, (0, 1 | 3) | (1 | 3, 0) | (1, 1) | (3, 3));
        let is_rook_step = step.0 == 0 || step.1 == 0;
        a / 16 == b / 16 && if a / 16 < shrikhandes { is_shrikhande_step } else { is_rook_step }
    };
    let vertices = 16 * (shrikhandes + rooks);
    System::shuffled(vertices as usize, edges(vertices, joined), seed)
}

fn compute_order(system: &System) -> f64 {
    let symmetries = system.detect(1_000_000_000);
    assert!(symmetries.is_complete());
    symmetries.order()
}

#[test]
fn love_hearts_has_the_symmetries_of_a_triangle() {
    let points: Vec<(i32, i32)> = (0..11).flat_map(|x| (0..11 - x).map(move |y| (x, y))).collect();
    let distance = |a: u32, b: u32| {
        let (p, q) = (points[a as usize], points[b as usize]);
        (p.0 - q.0).pow(2) + (p.0 - q.0) * (p.1 - q.1) + (p.1 - q.1).pow(2)
    };
    let triples = pairs(66).flat_map(|(b, c)| (0..b).map(move |a| vec![a, b, c]));
    let rows = triples.filter(|t| {
        distance(t[0], t[1]) == distance(t[1], t[2]) && distance(t[0], t[1]) == distance(t[0], t[2])
    });
    let system = System::shuffled(66, rows, 0);
    assert_eq!(system.rows.len(), 715);
    assert_eq!(system.detect(u64::MAX).elements().map(<[_]>::len), Some(6));
}

#[test]
fn classical_structures_have_their_known_group_orders() {
    let duads: Vec<u32> = pairs(5).map(|(a, b)| 1 << a | 1 << b).collect();
    let petersen = edges(10, |a, b| duads[a as usize] & duads[b as usize] == 0);
    for seed in 0..10 {
        assert_eq!(compute_order(&System::shuffled(10, petersen.clone(), seed)), 120.0);
        assert_eq!(compute_order(&build_affine_space(3, seed)), 303_264.0);
        assert_eq!(compute_order(&build_affine_space(4, seed)), 1_965_150_720.0);
        let expected = (192.0 * 192.0 * 2.0) * (1152.0 * 1152.0 * 2.0);
        assert_eq!(compute_order(&build_strongly_regular_graphs(2, 2, seed)), expected);
    }
}

#[test]
fn searched_stabilisers_match_filtering_the_full_group() {
    let five_cube = System::shuffled(32, edges(32, |a, b| (a ^ b).count_ones() == 1), 0);
    let symmetries = five_cube.detect(u64::MAX);
    assert!(symmetries.elements().is_none());
    let group = five_cube.compute_closure(&symmetries);
    assert_eq!(group.len(), 3840);
    let rng = &mut Rng::with_seed(0);
    for size in (0..60).map(|round| round % 10) {
        let mut set = generate_random_permutation(32, rng)[..size].to_vec();
        set.sort_unstable();
        let orbits = compute_stabiliser_orbits(&symmetries, &set, u64::MAX);
        for item in 0..32 {
            assert_eq!(orbits.orbit(item), compute_expected_orbit(&group, &set, item));
        }
    }
}

#[test]
fn stabilisers_match_detection_with_the_set_coloured() {
    let rng = &mut Rng::with_seed(0);
    for mut system in [build_affine_space(3, 0), build_strongly_regular_graphs(2, 1, 0)] {
        let symmetries = system.detect(u64::MAX);
        let items = system.colours.len();
        for size in (0..100).map(|round| round % 10) {
            let set = &generate_random_permutation(items, rng)[..size];
            system.colours = (0..items as u32).map(|item| set.contains(&item).into()).collect();
            let expected = compute_stabiliser_orbits(&system.detect(u64::MAX), &[], u64::MAX);
            assert_eq!(compute_stabiliser_orbits(&symmetries, set, u64::MAX), expected);
        }
    }
}

#[test]
fn thousand_identical_items_have_the_full_symmetric_group() {
    let symmetries = System::shuffled(1000, [(0..1000).collect()], 0).detect(1_000_000);
    assert!(symmetries.is_complete());
    assert_eq!(symmetries.order(), f64::INFINITY);
    assert!((symmetries.log10_order() - 2567.6046).abs() < 1e-3);
    let orbits = compute_stabiliser_orbits(&symmetries, &[900, 5, 17], 100_000);
    assert_eq!(orbits.orbit(17), [5, 17, 900]);
    assert_eq!(orbits.orbit(0).len(), 997);
}

#[test]
fn identical_components_have_sparse_generators() {
    let paths = (0..4000).filter(|v| v % 4 != 3).map(|v| vec![v, v + 1]);
    let symmetries = System::shuffled(4000, paths, 0).detect(100_000_000);
    assert!(symmetries.is_complete());
    assert!((symmetries.log10_order() - (2567.6046 + 1000.0 * 2_f64.log10())).abs() < 1e-3);
    assert!(symmetries.generators().iter().all(|generator| generator.moves().len() <= 8));
}

#[test]
fn a_repeated_row_counts_once() {
    for rows in
        [[vec![0, 1], vec![0, 1], vec![2, 3]], [vec![0, 1, 2], vec![0, 1, 2], vec![3, 4, 5]]]
    {
        let colours = vec![0; 2 * rows[0].len()];
        let rows = CsrStorage::from_iter(rows);
        let symmetries =
            Symmetries::detect_group(&colours, &rows, &[0; 3], u64::MAX, &Stop::default());
        assert_eq!(
            compute_stabiliser_orbits(&symmetries, &[], u64::MAX).orbit(0).len(),
            colours.len()
        );
    }
}

#[test]
fn an_interrupt_stops_detection_and_queries() {
    let interrupt = Interrupt::default();
    interrupt.raise();
    let stop = Stop::new(f64::INFINITY, interrupt);
    let system = build_affine_space(3, 0);
    let stopped = system.detect_until(u64::MAX, &stop);
    assert!(stopped.is_trivial() && !stopped.is_complete());
    let mut work = 0;
    assert!(
        system
            .detect(u64::MAX)
            .compute_stabiliser_orbits(&[0], u64::MAX, &stop, &mut work)
            .is_trivial()
    );
    assert!(work > 0);
}

#[test]
fn threads_can_share_a_group() {
    let symmetries: Symmetries = build_affine_space(3, 0).detect(u64::MAX);
    let query = || compute_stabiliser_orbits(&symmetries, &[0, 1], u64::MAX);
    assert_eq!(std::thread::scope(|scope| scope.spawn(query).join().unwrap()), query());
}

/// The colourings of a path whose ends are told apart, or alike if `is_reversible`.
fn build_path_colouring(vertices: u32, colours: u32, is_reversible: bool, seed: u64) -> System {
    let one_colour = (0..vertices).map(|v| (0..colours).map(|c| v * colours + c).collect());
    let conflicts = (0..(vertices - 1) * colours).map(|item| vec![item, item + colours]);
    let marks = (0..colours).filter(|_| !is_reversible).map(|item| vec![item]);
    System::shuffled((vertices * colours) as usize, one_colour.chain(conflicts).chain(marks), seed)
}

#[test]
fn interchangeable_colours_are_the_columns_of_a_matrix() {
    for (seed, colours) in (0..40).zip((3..9).cycle()) {
        let system = build_path_colouring(5, colours, false, seed);
        let matrices = system.detect(u64::MAX).find_orbitope_matrices(system.colours.len());
        let [matrix] = &matrices[..] else { panic!("{matrices:?}") };
        assert_eq!((matrix.len(), matrix[0].len()), (5, colours as usize));
        for (a, b) in pairs(colours) {
            let mut images = Vec::from_iter(0..5 * colours);
            for row in matrix {
                images.swap(row[a as usize] as usize, row[b as usize] as usize);
            }
            assert!(system.is_preserved_by(&images));
        }
    }
}

#[test]
fn other_groups_yield_no_orbitope_matrix() {
    let build_bipartite_graph =
        |count| System::shuffled(count as usize, edges(count, |a, b| (b - a) % 2 == 1), 0);
    for system in [
        build_path_colouring(5, 4, true, 0),
        build_bipartite_graph(4),
        build_bipartite_graph(6),
        build_affine_space(2, 0),
    ] {
        assert_eq!(system.detect(u64::MAX).find_orbitope_matrices(system.colours.len()).len(), 0);
    }
}
