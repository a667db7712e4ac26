//! Triangular solves that cost little more than their arithmetic, however sparse the result.
//!
//! Each solve is two sweeps over the slots. A sweep visits the nonzeros of the vector in order, and
//! subtracts a multiple of the slot's list from the vector. While results are sparse, one bit for
//! each slot marks where nonzeros may be, so a sweep skips 64 zeros at a time. This replaces the
//! depth-first search of Gilbert and Peierls, which is possible because slots are already in pivot
//! order.
//!
//! A forward solve carries several right-hand sides as *lanes* of one vector. They share the loads
//! and the mispredicted branches, which cost more than the arithmetic.
//!
//! Source: Hall and McKinnon, "Hyper-sparsity in the revised simplex method and how to exploit it"
//! (2005).

use orbitope_base::{DynamicCsrStorage, SparseEntry};

use super::Lu;
use crate::blocks::run_vectorized;
use crate::factor::MAX_LANES;
use crate::tolerances::NEGLIGIBLE;

/// The density above which testing every slot is faster than marking.
const DENSE_THRESHOLD: f64 = 0.3;
/// The weight of the latest result in the running estimate of density.
const DENSITY_DECAY: f64 = 0.1;
/// The work of visiting a nonzero, in addition to one unit for each entry of its list.
const VISIT_WORK: usize = 8;

/// The vector being solved for. Values and marks are all zero between solves.
#[derive(Clone, Debug, Default)]
pub(super) struct Workspace {
    values: Vec<f64>,
    marks: Vec<u64>,
    forward_density: f64,
    backward_density: f64,
}

impl Workspace {
    pub fn resize(&mut self, slots: usize) {
        self.values.resize(slots * MAX_LANES, 0.0);
        self.marks.resize(slots.div_ceil(64), 0);
    }

    #[inline]
    fn vector<const LANES: usize>(&mut self) -> Vector<'_, LANES> {
        let slots = self.values.len() / MAX_LANES;
        Vector { values: &mut self.values.as_chunks_mut().0[..slots], marks: &mut self.marks }
    }

    fn compute_marked_fraction(&self) -> f64 {
        let marked: u32 = self.marks.iter().map(|word| word.count_ones()).sum();
        f64::from(marked) * MAX_LANES as f64 / self.values.len().max(1) as f64
    }
}

struct Vector<'a, const LANES: usize> {
    values: &'a mut [[f64; LANES]],
    marks: &'a mut [u64],
}

impl<const LANES: usize> Vector<'_, LANES> {
    #[inline]
    fn add(&mut self, slot: usize, lane: usize, value: f64) {
        self.values[slot][lane] += value;
        self.marks[slot / 64] |= 1 << (slot % 64);
    }

    /// Visits the nonzeros, upwards if `ASCENDING`. `resolve` turns a slot's value into the
    /// multiple of its list to subtract. A descending sweep ends a solve, so it leaves zeros
    /// behind. Returns the work done.
    #[inline(always)]
    fn sweep_slots<const ASCENDING: bool, const SPARSE: bool>(
        &mut self,
        lists: &DynamicCsrStorage<SparseEntry>,
        mut resolve: impl FnMut(usize, &mut [f64; LANES]) -> bool,
    ) -> usize {
        let (values, marks) = (&mut *self.values, &mut *self.marks);
        let (slots, mut work) = (values.len(), 0);
        let mut visit = annotate_closure(
            #[inline(always)]
            |slot: usize, marks: &mut [u64]| {
                let mut value = values[slot];
                let is_nonzero =
                    value.iter().fold(false, |any, lane| any | (lane.abs() > NEGLIGIBLE))
                        && resolve(slot, &mut value);
                values[slot] = if ASCENDING && is_nonzero { value } else { [0.0; LANES] };
                if is_nonzero {
                    let list = &lists[slot];
                    work += VISIT_WORK + list.len();
                    for entry in list {
                        let target = &mut values[entry.index()];
                        *target =
                            std::array::from_fn(|lane| target[lane] - entry.value * value[lane]);
                        if SPARSE {
                            marks[entry.index() / 64] |= 1 << (entry.index() % 64);
                        }
                    }
                }
            },
        );
        match (ASCENDING, SPARSE) {
            (true, true) => {
                for word in 0..marks.len() {
                    let mut unvisited_mask = u64::MAX;
                    while marks[word] & unvisited_mask != 0 {
                        let bit = (marks[word] & unvisited_mask).trailing_zeros();
                        unvisited_mask = (u64::MAX - 1) << bit;
                        visit(word * 64 + bit as usize, marks);
                    }
                }
            }
            (false, true) => {
                for word in (0..marks.len()).rev() {
                    while let Some(bit) = marks[word].checked_ilog2() {
                        marks[word] ^= 1 << bit;
                        visit(word * 64 + bit as usize, marks);
                    }
                }
            }
            (true, false) => {
                for slot in 0..slots {
                    visit(slot, marks);
                }
            }
            (false, false) => {
                for slot in (0..slots).rev() {
                    visit(slot, marks);
                }
                marks.fill(0);
            }
        }
        work + if SPARSE { slots / 64 } else { slots }
    }
}

impl Lu {
    /// Adds `multiple` times `entries`, which are indexed by row, to one right-hand side of `B·x =
    /// b`.
    #[inline]
    pub fn add<const LANES: usize>(&mut self, lane: usize, entries: &[SparseEntry], multiple: f64) {
        let mut vector = self.workspace.vector::<LANES>();
        for entry in entries {
            let slot = self.pivots.slot_of_row[entry.index()];
            vector.add(slot as usize, lane, multiple * entry.value);
        }
    }

    /// Solves, and calls `emit` for each position where some lane is nonzero.
    #[inline]
    pub fn solve<const LANES: usize>(&mut self, emit: impl FnMut(usize, [f64; LANES])) {
        let workspace = &self.workspace;
        if workspace.forward_density > DENSE_THRESHOLD
            || workspace.compute_marked_fraction() > DENSE_THRESHOLD
        {
            self.sweep_forward::<LANES, false>(emit);
        } else {
            self.sweep_forward::<LANES, true>(emit);
        }
    }

    /// Solves `yᵀ·B = rhsᵀ`, where `rhs` is indexed by position and the result by row.
    pub fn solve_row(&mut self, rhs: &[SparseEntry], result: &mut Vec<SparseEntry>) {
        let mut vector = self.workspace.vector::<1>();
        for entry in rhs {
            vector.add(self.slot_of_position[entry.index()] as usize, 0, entry.value);
        }
        result.clear();
        let is_dense = rhs.len() as f64 > DENSE_THRESHOLD * self.size() as f64;
        if is_dense || self.workspace.backward_density > DENSE_THRESHOLD {
            self.sweep_backward::<false>(result);
        } else {
            self.sweep_backward::<true>(result);
        }
    }

    #[inline(never)]
    fn sweep_forward<const LANES: usize, const SPARSE: bool>(
        &mut self,
        mut emit: impl FnMut(usize, [f64; LANES]),
    ) {
        let size = self.size();
        let Self { lower, upper, pivots, spike, workspace, .. } = self;
        let mut vector = workspace.vector::<LANES>();
        let (mut count, mut update_work) = (0, 0);
        spike.clear();
        let work = run_vectorized(
            #[inline(always)]
            || {
                let work = vector.sweep_slots::<true, SPARSE>(
                    &lower.columns,
                    #[inline(always)]
                    |slot, value| {
                        if value[0].abs() > NEGLIGIBLE {
                            spike.push(SparseEntry::new(slot, value[0]));
                        }
                        true
                    },
                );
                work + vector.sweep_slots::<false, SPARSE>(
                    &upper.columns,
                    #[inline(always)]
                    |slot, value| {
                        let inverse = pivots.inverses[slot];
                        if inverse == 0.0 {
                            return false;
                        }
                        if slot >= size {
                            update_work +=
                                VISIT_WORK + upper.columns[slot].len() + lower.rows[slot].len();
                        }
                        *value = value.map(|lane| lane * inverse);
                        emit(pivots.positions[slot] as usize, *value);
                        count += 1;
                        true
                    },
                )
            },
        );
        update_density(&mut workspace.forward_density, count, size);
        self.work += work as u64;
        self.update_work += update_work as u64;
    }

    #[inline(never)]
    fn sweep_backward<const SPARSE: bool>(&mut self, result: &mut Vec<SparseEntry>) {
        let size = self.size();
        let Self { lower, upper, pivots, combination, workspace, .. } = self;
        let mut vector = workspace.vector::<1>();
        let mut update_work = 0;
        combination.clear();
        let work = run_vectorized(
            #[inline(always)]
            || {
                let work = vector.sweep_slots::<true, SPARSE>(
                    &upper.rows,
                    #[inline(always)]
                    |slot, [value]| {
                        *value *= pivots.inverses[slot];
                        if *value != 0.0 {
                            combination.push(SparseEntry::new(slot, *value));
                        }
                        *value != 0.0
                    },
                );
                work + vector.sweep_slots::<false, SPARSE>(
                    &lower.rows,
                    #[inline(always)]
                    |slot, [value]| {
                        match pivots.rows.get(slot) {
                            Some(&row) => result.push(SparseEntry::new(row as usize, *value)),
                            None => update_work += VISIT_WORK + lower.rows[slot].len(),
                        }
                        true
                    },
                )
            },
        );
        update_density(&mut workspace.backward_density, result.len(), size);
        self.work += work as u64;
        self.update_work += 2 * update_work as u64;
    }
}

/// Returns `closure`. Attributes are allowed on a closure only where it is an argument.
fn annotate_closure<F>(closure: F) -> F {
    closure
}

fn update_density(density: &mut f64, nonzeros: usize, size: usize) {
    *density += DENSITY_DECAY * (nonzeros as f64 / size.max(1) as f64 - *density);
}
