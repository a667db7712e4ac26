//! The symmetry group of a coloured set system, and its setwise stabilisers.

use orbitope_base::{CsrStorage, Stop};

use crate::budget::Budget;
use crate::graph::Graph;
use crate::search::{self, Partition};
use crate::twins::Twins;
use crate::{OrbitopeMatrix, Orbits, Permutation, elements, matrices};

/// Work to build a graph, for each unit of its size.
const BUILD_WORK: usize = 8;

/// A group of permutations of the items that map a coloured set system to itself.
pub struct Symmetries {
    generators: Vec<Permutation>,
    /// Their product is the order of the group.
    order_factors: Vec<u32>,
    is_complete: bool,
    representation: Representation,
}

/// How the group is kept for stabiliser queries.
enum Representation {
    Enumerated(Vec<Vec<u32>>),
    Searched(Box<Quotient>),
}

/// The graph on the classes of twins, in which each stabiliser is searched for from scratch.
///
/// Backtracking through a stabiliser chain is faster on sets of up to five items, but a search
/// tree has few of those. Its time can explode on larger sets, where refinement only gets quicker:
/// 3 ms against 0.07 ms for 15 points of AG(5, 3). A chain also needs more than linear memory.
struct Quotient {
    twins: Twins,
    graph: Graph,
    /// The orbits of the full group. No stabiliser mixes them, so every search starts from here.
    orbits: Partition,
}

impl Symmetries {
    /// Finds the permutations of the items `0..colours.len()` that keep each item's colour and map
    /// the rows onto rows of the same colour. A row is a sorted list of distinct items, and a row
    /// given twice in one colour counts once.
    ///
    /// A unit of work is roughly a nanosecond. If `work_limit` or `stop` cuts the search short,
    /// the result is a subgroup. Reading the rows takes linear time whatever the limit.
    ///
    /// # Panics
    /// If a row names an item that does not exist, or the rows and their colours differ in number.
    pub fn detect_group(
        colours: &[u64],
        rows: &CsrStorage<u32>,
        row_colours: &[u64],
        work_limit: u64,
        stop: &Stop,
    ) -> Self {
        assert_eq!(rows.len(), row_colours.len(), "each row needs one colour");
        let budget = &mut Budget::new(work_limit, stop);
        let mut graph = Graph::new(colours.to_vec(), rows, row_colours);
        // An exhausted budget stays so, and the search below reports it.
        _ = budget.charge_work(BUILD_WORK * graph.size());
        let twins = Twins::find(&graph, budget);
        if !twins.is_trivial() {
            _ = budget.charge_work(BUILD_WORK * graph.size());
            graph = twins.build_quotient(colours, rows, row_colours);
        }
        let group = search::find_automorphisms(&graph, budget);

        let lifted = group.generators.iter().map(|generator| twins.lift_permutation(generator));
        let generators: Vec<_> = twins.generators().chain(lifted).collect();
        let order_factors: Vec<_> = twins.order_factors().chain(group.order_factors).collect();
        let enumerated = elements::is_enumerable(product(&order_factors), colours.len())
            .then(|| elements::enumerate_elements(colours.len(), &generators, budget));
        let representation = if let Some(Ok(elements)) = enumerated {
            Representation::Enumerated(elements)
        } else {
            let roots = (0..graph.vertex_count() as u32).map(|v| group.orbits.find_root(v).into());
            let orbits = Partition::new(&roots.collect::<Vec<_>>());
            Representation::Searched(Box::new(Quotient { twins, graph, orbits }))
        };
        Self { generators, order_factors, is_complete: group.is_complete, representation }
    }

    /// Whether only the identity was found.
    pub fn is_trivial(&self) -> bool {
        self.generators.is_empty()
    }

    /// The order of the group found: exact up to 2^53, and infinite beyond the range of `f64`,
    /// which 171 identical items reach. [`log10_order`](Self::log10_order) is always finite.
    pub fn order(&self) -> f64 {
        product(&self.order_factors)
    }

    /// The decimal logarithm of the order.
    pub fn log10_order(&self) -> f64 {
        self.order_factors.iter().fold(0.0, |sum, &factor| sum + f64::from(factor).log10())
    }

    /// Whether the search ran to its end, so that the group found is the full group.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Permutations that generate the group found.
    pub fn generators(&self) -> &[Permutation] {
        &self.generators
    }

    /// Every element as an image table, the identity first, if the group was small enough to
    /// enumerate.
    pub fn elements(&self) -> Option<&[Vec<u32>]> {
        match &self.representation {
            Representation::Enumerated(elements) => Some(elements),
            Representation::Searched(_) => None,
        }
    }

    /// The parts of the group that put the columns of a matrix in any order, and do nothing else
    /// to the first `items` items. No other item may share a colour with one of those. A subgroup
    /// gives none, since the symmetries that it lacks might tie a matrix to other items.
    pub fn find_orbitope_matrices(&self, items: usize) -> Vec<OrbitopeMatrix> {
        if self.is_complete { matrices::find_matrices(&self.generators, items) } else { Vec::new() }
    }

    /// The orbits of the symmetries that map `set` onto itself. If a limit is hit, here or during
    /// detection, they are the orbits of a subgroup of those symmetries. An enumerated group always
    /// gives its full answer. Adds the work done to `work`.
    pub fn compute_stabiliser_orbits(
        &self,
        set: &[u32],
        work_limit: u64,
        stop: &Stop,
        work: &mut u64,
    ) -> Orbits {
        match &self.representation {
            Representation::Enumerated(elements) => {
                elements::compute_stabiliser_orbits(elements, set, work)
            }
            Representation::Searched(quotient) => {
                let mut budget = Budget::new(work_limit, stop);
                let orbits = quotient.compute_stabiliser_orbits(set, &mut budget);
                *work += budget.used_work();
                orbits
            }
        }
    }
}

impl Quotient {
    /// Two classes can be exchanged only if `set` takes equally many items from each. An orbit of
    /// classes then gives up to two orbits of items: those in the set, and the rest.
    fn compute_stabiliser_orbits(&self, set: &[u32], budget: &mut Budget) -> Orbits {
        let class_of = &self.twins.class_of;
        _ = budget.charge_work(500 + 5 * class_of.len());
        let mut in_set = vec![false; class_of.len()];
        set.iter().for_each(|&item| in_set[item as usize] = true);
        let mut taken = vec![0; self.graph.vertex_count()];
        for (&class, &is_taken) in class_of.iter().zip(&in_set) {
            taken[class as usize] += u64::from(is_taken);
        }
        let class_orbits = search::compute_orbits(&self.graph, self.orbits.clone(), &taken, budget);

        let mut min_items = vec![[None; 2]; taken.len()];
        let representatives = (0..).zip(class_of).zip(in_set).map(|((item, &class), is_taken)| {
            *min_items[class_orbits.find_root(class) as usize][usize::from(is_taken)]
                .get_or_insert(item)
        });
        Orbits::new(representatives.collect())
    }
}

fn product(factors: &[u32]) -> f64 {
    factors.iter().copied().map(f64::from).product()
}
