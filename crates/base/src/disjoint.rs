//! Union-find with union by size.

/// A partition of the points `0..n`.
#[derive(Clone, Debug)]
pub struct DisjointSets {
    parents: Vec<u32>,
    sizes: Vec<u32>,
    count: usize,
}

impl DisjointSets {
    /// Starts with each point in a set of its own.
    pub fn new(points: usize) -> Self {
        Self { parents: (0..points as u32).collect(), sizes: vec![1; points], count: points }
    }

    /// The number of sets.
    pub fn set_count(&self) -> usize {
        self.count
    }

    /// Returns the representative of the set of `point`, valid until the next union.
    #[inline]
    pub fn find_root(&self, mut point: u32) -> u32 {
        while self.parents[point as usize] != point {
            point = self.parents[point as usize];
        }
        point
    }

    /// The size of the set of `point`.
    pub fn get_set_size(&self, point: u32) -> u32 {
        self.sizes[self.find_root(point) as usize]
    }

    /// Joins the sets of the two points of each pair.
    pub fn union_pairs(&mut self, pairs: impl IntoIterator<Item = (u32, u32)>) {
        for (first, second) in pairs {
            let mut roots = [self.find_root(first) as usize, self.find_root(second) as usize];
            if roots[0] != roots[1] {
                // Attaching the smaller tree to the larger keeps the depth logarithmic.
                roots.sort_by_key(|&root| self.sizes[root]);
                let [small, large] = roots;
                self.parents[small] = large as u32;
                self.sizes[large] += self.sizes[small];
                self.count -= 1;
            }
        }
    }

    /// Returns the index of each point's set. Sets are numbered in the order of their first points.
    pub fn compute_labels(&self) -> Vec<usize> {
        let (mut root_labels, mut next) = (vec![None; self.parents.len()], 0..);
        let label = |point| {
            let known = &mut root_labels[self.find_root(point) as usize];
            *known = known.or_else(|| next.next());
            *known
        };
        (0..self.parents.len() as u32).filter_map(label).collect()
    }
}
