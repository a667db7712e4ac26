//! Scaling, which brings the entries of the matrix near 1 so that absolute tolerances make sense.
//!
//! Rows and columns are divided in turn by the geometric mean of their minimum and maximum absolute
//! entries, and then each column by its maximum. Every factor is a power of two, so scaling is
//! exact.
//!
//! Source: Tomlin, "On scaling linear programming problems" (1975).

use orbitope_base::Idx;
use orbitope_model::Problem;

const GEOMETRIC_PASSES: usize = 3;
/// A matrix with no entry further than this factor from 1 is left as it is.
const WELL_SCALED_RATIO: f64 = 5.0;
/// Costs are scaled only if their geometric mean is outside this range.
const TYPICAL_COST_RANGE: (f64, f64) = (1.0, 1024.0);
/// Keeps scaled bounds and costs far from overflow.
const MAX_FACTOR: f64 = 1e30;

/// The minimum and maximum of a set of absolute values.
#[derive(Clone, Copy)]
pub(crate) struct MagnitudeRange {
    min: f64,
    max: f64,
}

impl MagnitudeRange {
    const EMPTY: Self = Self { min: f64::INFINITY, max: 0.0 };

    pub fn from_values(values: impl Iterator<Item = f64>) -> Self {
        values.fold(Self::EMPTY, Self::include_value)
    }

    fn include_value(self, value: f64) -> Self {
        let size = value.abs();
        Self {
            min: if size < self.min { size } else { self.min },
            max: if size > self.max { size } else { self.max },
        }
    }

    pub fn geometric_mean(self) -> f64 {
        if self.max > 0.0 { self.min.sqrt() * self.max.sqrt() } else { 1.0 }
    }

    pub fn max_or_one(self) -> f64 {
        if self.max > 0.0 { self.max } else { 1.0 }
    }
}

/// The unit in which each variable, and then each row's activity, is scaled.
pub fn compute_scaling_units(problem: &Problem) -> Vec<f64> {
    let rows = || problem.row_bounds().indices().map(|row| problem.row_terms(row));
    let column_count = problem.variables().len();
    let mut units = vec![1.0; column_count + rows().len()];
    let all = MagnitudeRange::from_values(rows().flatten().map(|term| term.coefficient));
    if all.min >= WELL_SCALED_RATIO.recip() && all.max <= WELL_SCALED_RATIO {
        return units;
    }
    let (col_units, row_units) = units.split_at_mut(column_count);
    let mut ranges = vec![MagnitudeRange::EMPTY; column_count];
    for pass in 1..=GEOMETRIC_PASSES {
        for (terms, unit) in rows().zip(&mut *row_units) {
            let scaled = terms.iter().map(|term| term.coefficient * col_units[term.col.index()]);
            *unit = round_to_power_of_two(MagnitudeRange::from_values(scaled).geometric_mean());
            let inverse = unit.recip();
            for term in terms {
                let range = &mut ranges[term.col.index()];
                *range = range.include_value(term.coefficient * inverse);
            }
        }
        for (range, unit) in ranges.iter_mut().zip(&mut *col_units) {
            let size =
                if pass < GEOMETRIC_PASSES { range.geometric_mean() } else { range.max_or_one() };
            (*unit, *range) = (round_to_power_of_two(size.recip()), MagnitudeRange::EMPTY);
        }
    }
    units
}

/// The factor that brings `costs` to a typical size.
pub fn compute_cost_factor(costs: &[f64]) -> f64 {
    let nonzero = costs.iter().filter(|&&cost| cost != 0.0);
    let (sum, count) =
        nonzero.fold((0, 0), |(sum, count), &cost| (sum + get_exponent(cost), count + 1));
    let mean = (sum as f64 / f64::from(count.max(1))).exp2();
    round_to_power_of_two(mean.clamp(TYPICAL_COST_RANGE.0, TYPICAL_COST_RANGE.1) / mean)
}

/// The power of two nearest to a positive number, by ratio.
pub(crate) fn round_to_power_of_two(value: f64) -> f64 {
    let value = value.clamp(MAX_FACTOR.recip(), MAX_FACTOR) * std::f64::consts::SQRT_2;
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}

fn get_exponent(value: f64) -> i64 {
    (value.abs().to_bits() >> (f64::MANTISSA_DIGITS - 1)) as i64 - i64::from(f64::MAX_EXP - 1)
}
