//! Which items exclude each other, given the items chosen so far.
//!
//! A row with all but two of its items chosen is a *conflict* between those two. Conflicts are held
//! as an adjacency matrix, which grows as items are chosen and shrinks as they are unchosen.

use orbitope_base::CsrStorage;

use super::bits::Bits;
use crate::packing::{Item, Packing};

/// If `WORDS` is at most this, rows of three items are stored in a cubic table of at most 2 MiB.
const MAX_TRIPLE_TABLE_WORDS: usize = 4;

pub(super) struct Conflicts<const WORDS: usize> {
    chosen: Bits<WORDS>,
    /// Adjacency matrices, end to end. With a triple table there is one for each chosen item.
    matrices: Vec<Bits<WORDS>>,
    /// The offset of the current matrix in `matrices`.
    current: usize,
    /// For each item, the matrix of the conflicts that choosing it adds through rows of three.
    /// Empty if there is no triple table.
    triples: Vec<Bits<WORDS>>,
    /// The rows that are in neither table.
    long_rows: Vec<Bits<WORDS>>,
    long_rows_by_item: CsrStorage<u32>,
    /// The conflicts that long rows have added to the matrix, oldest first.
    added: Vec<(usize, usize)>,
}

impl<const WORDS: usize> Conflicts<WORDS> {
    const CAPACITY: usize = Bits::<WORDS>::CAPACITY;

    /// Builds the tables of `packing`, indexed by `positions[item]`. `count` is the number of
    /// positions.
    #[inline(always)]
    pub fn new(packing: &Packing, positions: &[Item], count: usize) -> Self {
        let position_of = |item: Item| positions[item as usize] as usize;
        let has_table =
            WORDS <= MAX_TRIPLE_TABLE_WORDS && packing.rows.iter().any(|row| row.len() == 3);
        let mut matrices = vec![Bits::EMPTY; Self::CAPACITY];
        let mut triples = vec![Bits::EMPTY; if has_table { count * Self::CAPACITY } else { 0 }];
        let mut long_rows = Vec::new();
        let mut long_entries = Vec::new();
        for row in packing.rows.iter() {
            match *row {
                [a, b] => add_conflict(&mut matrices, position_of(a), position_of(b)),
                [a, b, c] if has_table => {
                    let (a, b, c) = (position_of(a), position_of(b), position_of(c));
                    add_conflict(&mut triples[a * Self::CAPACITY..], b, c);
                    add_conflict(&mut triples[b * Self::CAPACITY..], a, c);
                    add_conflict(&mut triples[c * Self::CAPACITY..], a, b);
                }
                _ => {
                    long_entries.extend(
                        row.iter().map(|&item| (position_of(item), long_rows.len() as u32)),
                    );
                    long_rows.push(row.iter().map(|&item| position_of(item)).collect());
                }
            }
        }
        let long_rows_by_item = CsrStorage::from_pairs(count, long_entries.iter().copied());
        Self {
            chosen: Bits::EMPTY,
            matrices,
            current: 0,
            triples,
            long_rows,
            long_rows_by_item,
            added: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn chosen(&self) -> Bits<WORDS> {
        self.chosen
    }

    /// For each item, the items that it conflicts with.
    #[inline(always)]
    pub fn matrix(&self) -> &[Bits<WORDS>] {
        &self.matrices[self.current..][..Self::CAPACITY]
    }

    /// For each other item, the items that complete a row of three with it and `item`.
    #[inline(always)]
    pub fn get_triples(&self, item: usize) -> Option<&[Bits<WORDS>]> {
        (WORDS <= MAX_TRIPLE_TABLE_WORDS && !self.triples.is_empty())
            .then(|| &self.triples[item * Self::CAPACITY..][..Self::CAPACITY])
    }

    /// The rows with `item` that are in neither table.
    #[inline(always)]
    pub fn get_long_rows(&self, item: usize) -> impl ExactSizeIterator<Item = &Bits<WORDS>> {
        let rows = if self.long_rows.is_empty() { &[] } else { &self.long_rows_by_item[item] };
        rows.iter().map(|&row| &self.long_rows[row as usize])
    }

    /// Chooses `item`, adding the conflicts that this makes among `candidates`.
    /// Returns the mark that [`undo_choice`](Self::undo_choice) needs.
    #[inline(always)]
    pub fn choose_item(&mut self, item: usize, candidates: Bits<WORDS>) -> usize {
        self.chosen.insert(item);
        if self.get_triples(item).is_some() {
            self.push_matrix_with_triples(item);
        }
        let mark = self.added.len();
        for &row in &self.long_rows_by_item[item] {
            let mut open = self.long_rows[row as usize] - self.chosen;
            if (open.len() == 2) & (open - candidates).is_empty()
                && let (Some(a), Some(b)) = (open.pop_first(), open.first())
                && !self.matrices[self.current + a].contains(b)
            {
                add_conflict(&mut self.matrices[self.current..], a, b);
                self.added.push((a, b));
            }
        }
        mark
    }

    /// Undoes the latest [`choose_item`](Self::choose_item).
    #[inline(always)]
    pub fn undo_choice(&mut self, item: usize, mark: usize) {
        self.chosen.remove(item);
        if self.get_triples(item).is_some() {
            self.current -= Self::CAPACITY;
        } else {
            for &(a, b) in &self.added[mark..] {
                self.matrices[a].remove(b);
                self.matrices[b].remove(a);
            }
        }
        self.added.truncate(mark);
    }

    #[inline(always)]
    fn push_matrix_with_triples(&mut self, item: usize) {
        self.current += Self::CAPACITY;
        if self.matrices.len() == self.current {
            self.matrices.resize(self.current + Self::CAPACITY, Bits::EMPTY);
        }
        let (old, new) =
            self.matrices[self.current - Self::CAPACITY..].split_at_mut(Self::CAPACITY);
        write_union(
            &mut new[..Self::CAPACITY],
            old,
            &self.triples[item * Self::CAPACITY..][..Self::CAPACITY],
        );
    }
}

#[inline(always)]
fn add_conflict<const WORDS: usize>(matrix: &mut [Bits<WORDS>], a: usize, b: usize) {
    matrix[a].insert(b);
    matrix[b].insert(a);
}

/// Writes `left | right` to `union`. It is a separate function so that the compiler knows that the
/// slices do not alias.
#[inline(always)]
fn write_union<const WORDS: usize>(
    union: &mut [Bits<WORDS>],
    left: &[Bits<WORDS>],
    right: &[Bits<WORDS>],
) {
    for index in 0..union.len() {
        union[index] = left[index] | right[index];
    }
}
