//! The normal equations `A·D·Aᵀ·y = r`, for a diagonal `D` that changes in every iteration.
//!
//! A column of `k` entries puts `k²` into the product. So the few *dense* columns `V` are left out
//! of it and border it instead:
//!
//! ```text
//! [ S·D·Sᵀ   V·√D ] [ y ]   [ r ]
//! [ √D·Vᵀ     −I  ] [ w ] = [ 0 ]
//! ```
//!
//! With a small addition to the diagonal this is quasi-definite, and has an `L·D·Lᵀ` factorisation
//! in any order. Rows are scaled to a diagonal of 1, so that a tiny pivot means a dependent row.
//! Such a pivot is replaced by a huge one, which drops the row.
//!
//! Sources: Vanderbei, "Symmetric quasidefinite matrices" (1995); Wright, "Modified Cholesky
//! factorizations in interior-point algorithms for linear programming" (1999).

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::ldlt::factor::LdltRegularization;
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, LdltRef, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering,
    factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMat};
use faer::{Conj, MatMut, Par, Side};

use super::form::StandardForm;

/// A column is dense if its length exceeds `MIN_DENSE_LEN`, `DENSE_AVERAGE_FACTOR` times the
/// average length, and `DENSE_ROOT_FACTOR` times the square root of the number of rows.
const MIN_DENSE_LEN: usize = 50;
const DENSE_AVERAGE_FACTOR: usize = 10;
const DENSE_ROOT_FACTOR: usize = 3;
/// The regularisation of the diagonal, without and with dense columns.
const REGULARIZATION: f64 = 1e-15;
const BORDERED_REGULARIZATION: f64 = 1e-11;
const TINY_PIVOT: f64 = 1e-15;
const HUGE_PIVOT: f64 = 1e30;
/// The supernodal factorisation is faster on sparser matrices than faer's default assumes.
const SUPERNODAL_THRESHOLD: SupernodalThreshold = SupernodalThreshold(0.5);
/// The number of multiplications in dense blocks that take as long as one work unit.
const BLOCK_MULTIPLICATIONS: f64 = 14.0;
/// The work of a factorisation for each entry and each row of the factor.
const ENTRY_WORK: f64 = 12.0;
const ROW_WORK: f64 = 200.0;

/// The length beyond which a column is dense, among columns of these lengths in `row_count` rows.
pub(super) fn compute_dense_threshold(
    lens: impl ExactSizeIterator<Item = usize> + Clone,
    row_count: usize,
) -> usize {
    let average = lens.clone().sum::<usize>().div_ceil(lens.len().max(1));
    let threshold = MIN_DENSE_LEN
        .max(DENSE_AVERAGE_FACTOR * average)
        .max(DENSE_ROOT_FACTOR * row_count.isqrt());
    if lens.filter(|&len| len > threshold).count() <= row_count / 2 { threshold } else { row_count }
}

/// The symbolic factorisation, which depends only on the sparsity pattern.
pub(super) struct SymbolicFactor {
    /// The lower triangle of the bordered matrix.
    pattern: SymbolicSparseColMat<u32>,
    cholesky: SymbolicCholesky<u32>,
    /// For each dense column, its row in the border.
    borders: Vec<Option<u32>>,
    /// The work of a factorisation and of a solve.
    pub factor_work: u64,
    pub solve_work: u64,
}

impl SymbolicFactor {
    /// Orders the matrix and plans its factor, unless that would be too large to index.
    pub fn new(form: &StandardForm) -> Option<Self> {
        let threshold =
            compute_dense_threshold(form.columns.iter().map(<[_]>::len), form.rows.len());
        let mut size = form.rows.len();
        let border = |column: &[_]| {
            size += usize::from(column.len() > threshold);
            (column.len() > threshold).then(|| size as u32 - 1)
        };
        let borders: Vec<_> = form.columns.iter().map(border).collect();

        let (mut starts, mut indices) = (vec![0], Vec::new());
        let (mut last_seen, mut processed_counts, mut products) =
            (vec![usize::MAX; size], vec![0; borders.len()], 0);
        for row in 0..size {
            let mut include = |other: usize| {
                if std::mem::replace(&mut last_seen[other], row) != row {
                    indices.push(other as u32);
                }
            };
            include(row);
            for var in if row < form.rows.len() { &form.rows[row] } else { &[][..] }
                .iter()
                .map(|entry| entry.index())
            {
                if let Some(border) = borders[var] {
                    include(border as usize);
                } else {
                    processed_counts[var] += 1;
                    form.columns[var][processed_counts[var]..]
                        .iter()
                        .for_each(|entry| include(entry.index()));
                    products += form.columns[var].len() - processed_counts[var] + 4;
                }
            }
            starts.push(i32::try_from(indices.len()).ok()?.cast_unsigned());
        }
        let pattern = SymbolicSparseColMat::new_unsorted_checked(size, size, starts, None, indices);
        let parameters = CholeskySymbolicParams {
            supernodal_flop_ratio_threshold: SUPERNODAL_THRESHOLD,
            ..Default::default()
        };
        let cholesky = factorize_symbolic_cholesky(
            pattern.as_ref(),
            Side::Lower,
            SymmetricOrdering::Amd,
            parameters,
        )
        .ok()?;
        let factor_work = 2 * products as u64 + estimate_factor_work(&cholesky);
        let solve_work = (2 * cholesky.len_val() + 30 * size) as u64;
        Some(Self { pattern, cholesky, borders, factor_work, solve_work })
    }
}

fn estimate_factor_work(cholesky: &SymbolicCholesky<u32>) -> u64 {
    let half_square = |len: usize| (len as f64).powi(2) / 2.0;
    let arithmetic: f64 = match cholesky.raw() {
        SymbolicCholeskyRaw::Simplicial(factor) => {
            factor.col_ptr().windows(2).map(|ends| half_square((ends[1] - ends[0]) as usize)).sum()
        }
        SymbolicCholeskyRaw::Supernodal(factor) => {
            let blocks = factor.supernode_begin().iter().zip(factor.supernode_end()).enumerate();
            let lens = blocks.flat_map(|(block, (begin, end))| {
                let below = factor.supernode(block).pattern().len();
                below..below + (end - begin) as usize
            });
            lens.map(half_square).sum::<f64>() / BLOCK_MULTIPLICATIONS
        }
    };
    (arithmetic + ENTRY_WORK * cholesky.len_val() as f64 + ROW_WORK * cholesky.nrows() as f64)
        as u64
}

/// The numerical values of the matrix and of its factor.
pub(super) struct NormalEquations<'a> {
    form: &'a StandardForm,
    symbolic_factor: &'a SymbolicFactor,
    entries: Vec<f64>,
    factor: Vec<f64>,
    scales: Vec<f64>,
    /// The sign that each pivot should have.
    signs: Vec<i8>,
    vector: Vec<f64>,
    scratch: MemBuffer,
}

impl<'a> NormalEquations<'a> {
    /// Fails if there is not enough memory for the factor.
    pub fn new(form: &'a StandardForm, symbolic_factor: &'a SymbolicFactor) -> Option<Self> {
        let (cholesky, size) = (&symbolic_factor.cholesky, symbolic_factor.cholesky.nrows());
        let factor_scratch =
            cholesky.factorize_numeric_ldlt_scratch::<f64>(Par::Seq, Default::default());
        let solve_scratch = cholesky.solve_in_place_scratch::<f64>(1, Par::Seq);
        let mut factor = Vec::new();
        factor.try_reserve_exact(cholesky.len_val()).ok()?;
        factor.resize(cholesky.len_val(), 0.0);
        Some(Self {
            form,
            symbolic_factor,
            entries: vec![0.0; symbolic_factor.pattern.row_idx().len()],
            factor,
            scales: vec![1.0; size],
            signs: (0..size).map(|row| if row < form.rows.len() { 1 } else { -1 }).collect(),
            vector: vec![0.0; size],
            scratch: MemBuffer::try_new(factor_scratch.or(solve_scratch)).ok()?,
        })
    }

    /// Factors the matrix for the diagonal `weights`. Fails if they are not finite.
    pub fn factor(&mut self, weights: &[f64]) -> Option<()> {
        self.assemble_matrix(weights);
        let regularization = LdltRegularization {
            dynamic_regularization_signs: Some(&self.signs),
            dynamic_regularization_delta: HUGE_PIVOT,
            dynamic_regularization_epsilon: TINY_PIVOT,
        };
        let matrix = SparseColMatRef::new(self.symbolic_factor.pattern.as_ref(), &self.entries);
        let (cholesky, stack) = (&self.symbolic_factor.cholesky, MemStack::new(&mut self.scratch));
        let result = cholesky.factorize_numeric_ldlt(
            &mut self.factor,
            matrix,
            Side::Lower,
            regularization,
            Par::Seq,
            stack,
            Default::default(),
        );
        result.ok().map(drop)
    }

    /// Replaces a right-hand side by the solution.
    pub fn solve(&mut self, rhs: &mut [f64]) {
        self.vector.fill(0.0);
        (0..rhs.len()).for_each(|row| self.vector[row] = rhs[row] * self.scales[row]);
        let vector = MatMut::from_column_major_slice_mut(&mut self.vector, self.scales.len(), 1);
        let factor = LdltRef::new(&self.symbolic_factor.cholesky, &self.factor);
        factor.solve_in_place_with_conj(
            Conj::No,
            vector,
            Par::Seq,
            MemStack::new(&mut self.scratch),
        );
        (0..rhs.len()).for_each(|row| rhs[row] = self.vector[row] * self.scales[row]);
    }

    fn assemble_matrix(&mut self, weights: &[f64]) {
        let Self {
            form,
            symbolic_factor: SymbolicFactor { pattern, borders, .. },
            entries,
            scales,
            vector: sums,
            ..
        } = self;
        for (entries, scale) in form.rows.iter().zip(&mut *scales) {
            let diagonal: f64 = entries
                .iter()
                .map(|entry| entry.value * entry.value * weights[entry.index()])
                .sum();
            *scale = if diagonal > 0.0 { diagonal.sqrt().recip() } else { 1.0 };
        }
        let is_bordered = scales.len() > form.rows.len();
        let regularization = if is_bordered { BORDERED_REGULARIZATION } else { REGULARIZATION };
        // The number of entries of each column in the rows processed so far.
        let mut processed_counts = vec![0u32; borders.len()];
        sums.fill(0.0);
        for (row, in_row) in form.rows.iter().enumerate() {
            for entry in in_row {
                let var = entry.index();
                if let Some(border) = borders[var] {
                    sums[border as usize] = entry.value * weights[var].sqrt();
                } else {
                    let multiple = entry.value * weights[var];
                    let rest = &form.columns[var][processed_counts[var] as usize..];
                    rest.iter().for_each(|other| sums[other.index()] += multiple * other.value);
                    processed_counts[var] += 1;
                }
            }
            let range = pattern.col_range(row);
            for (entry, &other) in
                entries[range.clone()].iter_mut().zip(&pattern.row_idx()[range.clone()])
            {
                *entry = std::mem::take(&mut sums[other as usize])
                    * scales[row]
                    * scales[other as usize];
            }
            entries[range.start] += regularization;
        }
        entries[pattern.col_ptr()[form.rows.len()] as usize..].fill(-1.0);
    }
}
