use orbitope_base::{DynamicCsrStorage, Interrupt, Rng, SparseEntry, Stop};

use super::{Factor, PivotThresholds};

/// The unit columns, then three times as many random ones.
fn generate_columns(size: usize, density: f64, rng: &mut Rng) -> DynamicCsrStorage<SparseEntry> {
    let mut columns = DynamicCsrStorage::default();
    (0..size).for_each(|row| columns.push_list([SparseEntry::new(row, 1.0)]));
    for _ in 0..3 * size {
        let mut entry =
            |row| (rng.f64() < density).then(|| SparseEntry::new(row, rng.i32(1..4).into()));
        columns.push_list((0..size).filter_map(&mut entry));
    }
    columns
}

fn assert_solves(
    columns: &DynamicCsrStorage<SparseEntry>,
    basic: &[usize],
    rhs: &[SparseEntry],
    solution: &[SparseEntry],
) {
    let mut residual = vec![0.0; basic.len()];
    rhs.iter().for_each(|entry| residual[entry.index()] = entry.value);
    for weight in solution {
        for entry in &columns[basic[weight.index()]] {
            residual[entry.index()] -= weight.value * entry.value;
        }
    }
    assert!(residual.iter().all(|value| value.abs() < 1e-6), "{residual:?}");
}

fn assert_inverse_row(
    columns: &DynamicCsrStorage<SparseEntry>,
    basic: &[usize],
    position: usize,
    row: &[SparseEntry],
) {
    let mut dense = vec![0.0; basic.len()];
    row.iter().for_each(|entry| dense[entry.index()] = entry.value);
    for (other, &column) in basic.iter().enumerate() {
        let product: f64 = columns[column].iter().map(|e| e.value * dense[e.index()]).sum();
        assert!((product - f64::from(other == position)).abs() < 1e-6);
    }
}

#[test]
fn repaired_basis_solves_correctly_after_updates() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let thresholds =
            PivotThresholds { relative: 0.1, absolute: 1e-9, allows_inverse: rng.bool() };
        let size = rng.usize(1..90);
        let columns = generate_columns(size, rng.f64() * 6.0 / size as f64, &mut rng);
        let column_count = if rng.bool() { size } else { rng.usize(0..2 * size) };
        let mut basic = rng.choose_multiple(0..columns.len(), column_count);
        let mut factor = Factor::default();
        if let Err(deficiency) = factor.build(&columns, &basic, size, thresholds, None) {
            deficiency
                .dependent_positions
                .iter()
                .rev()
                .for_each(|&position| _ = basic.remove(position));
            basic.extend(deficiency.uncovered_rows);
            factor.build(&columns, &basic, size, thresholds, None).unwrap();
        }
        let (mut column, mut row) = (Vec::new(), Vec::new());
        for _ in 0..40 {
            let entering = rng.usize(0..columns.len());
            factor.solve_column(&columns[entering], &mut column);
            assert_solves(&columns, &basic, &columns[entering], &column);
            if let Some(pivot) = column.iter().max_by_key(|entry| entry.value.abs().to_bits()) {
                factor.solve_row(&[SparseEntry::new(pivot.index(), 1.0)], &mut row);
                assert_inverse_row(&columns, &basic, pivot.index(), &row);
                factor.update(pivot.index(), &columns[entering], pivot.value);
                basic[pivot.index()] = entering;
            }
        }
    }
}

#[test]
fn stop_aborts_only_a_long_elimination() {
    let thresholds = PivotThresholds { relative: 0.1, absolute: 1e-9, allows_inverse: false };
    let stop = Stop::new(0.0, Interrupt::default());
    for (size, uncovered_rows) in [(30, 0), (1500, 1500)] {
        let columns = generate_columns(size, 0.5, &mut Rng::with_seed(1));
        let basic = Vec::from_iter(size..2 * size);
        let result = Factor::default().build(&columns, &basic, size, thresholds, Some(&stop));
        assert_eq!(
            result.map_or_else(|deficiency| deficiency.uncovered_rows.len(), |()| 0),
            uncovered_rows
        );
    }
}
