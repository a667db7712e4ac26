//! Set systems for the tests, with checks that share no code with the search.

use std::collections::BTreeSet;

use orbitope_base::{CsrStorage, Rng, Stop};
use orbitope_symmetry::{Orbits, Symmetries};

pub struct System {
    pub colours: Vec<u64>,
    pub rows: BTreeSet<(Vec<u32>, u64)>,
}

pub fn compute_image(set: &[u32], images: &[u32]) -> Vec<u32> {
    let mut image: Vec<u32> = set.iter().map(|&item| images[item as usize]).collect();
    image.sort_unstable();
    image
}

pub fn generate_random_permutation(items: usize, rng: &mut Rng) -> Vec<u32> {
    let mut images: Vec<u32> = (0..items as u32).collect();
    rng.shuffle(&mut images);
    images
}

pub fn compute_stabiliser_orbits(symmetries: &Symmetries, set: &[u32], work_limit: u64) -> Orbits {
    symmetries.compute_stabiliser_orbits(set, work_limit, &Stop::default(), &mut 0)
}

/// The orbit of `item` under those elements of `group` that map the sorted `set` to itself.
pub fn compute_expected_orbit(group: &[Vec<u32>], set: &[u32], item: u32) -> Vec<u32> {
    let stabiliser = group.iter().filter(|images| compute_image(set, images) == set);
    Vec::from_iter(stabiliser.map(|images| images[item as usize]).collect::<BTreeSet<_>>())
}

impl System {
    /// A system in one colour, with its items renamed at random.
    pub fn shuffled(items: usize, rows: impl IntoIterator<Item = Vec<u32>>, seed: u64) -> Self {
        let names = generate_random_permutation(items, &mut Rng::with_seed(seed));
        let rows = rows.into_iter().map(|row| (compute_image(&row, &names), 0)).collect();
        Self { colours: vec![0; items], rows }
    }

    pub fn detect_until(&self, work_limit: u64, stop: &Stop) -> Symmetries {
        let rows: CsrStorage<u32> = self.rows.iter().map(|row| row.0.clone()).collect();
        let row_colours: Vec<u64> = self.rows.iter().map(|row| row.1).collect();
        Symmetries::detect_group(&self.colours, &rows, &row_colours, work_limit, stop)
    }

    pub fn detect(&self, work_limit: u64) -> Symmetries {
        self.detect_until(work_limit, &Stop::default())
    }

    pub fn is_preserved_by(&self, images: &[u32]) -> bool {
        images.iter().zip(&self.colours).all(|(&image, &c)| self.colours[image as usize] == c)
            && self
                .rows
                .iter()
                .all(|(row, c)| self.rows.contains(&(compute_image(row, images), *c)))
    }

    /// The group that the generators generate, each checked to be a symmetry.
    pub fn compute_closure(&self, symmetries: &Symmetries) -> Vec<Vec<u32>> {
        let identity: Vec<u32> = (0..self.colours.len() as u32).collect();
        let mut tables = Vec::new();
        for generator in symmetries.generators() {
            let mut images = identity.clone();
            generator.moves().iter().for_each(|&(item, image)| images[item as usize] = image);
            assert_eq!(compute_image(&identity, &images), identity, "not a permutation");
            assert!(self.is_preserved_by(&images));
            tables.push(images);
        }
        let mut group = BTreeSet::new();
        let mut pending = vec![identity];
        while let Some(element) = pending.pop() {
            if group.insert(element.clone()) {
                let times = |table: &Vec<u32>| element.iter().map(|&i| table[i as usize]).collect();
                pending.extend(tables.iter().map(times));
            }
        }
        Vec::from_iter(group)
    }
}
