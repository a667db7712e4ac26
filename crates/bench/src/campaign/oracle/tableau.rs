//! The simplex method in integers of any size, so that nothing is ever rounded.
//!
//! Variables are the problem's columns, then its rows. Each basic one is an integer combination of the
//! others over one shared denominator, which pivoting keeps as small as a determinant (Edmonds;
//! Bareiss). Every choice takes the eligible variable with the smallest index, so nothing cycles (Bland).

use std::cmp::Ordering;

use dashu_int::IBig;
use dashu_int::ops::Abs;

/// A lower and an upper bound, either of which may be missing.
#[derive(Clone, Default)]
pub struct Range(pub Option<IBig>, pub Option<IBig>);

#[derive(Clone)]
pub struct Tableau {
    /// One row for each basic variable, then the objective, over the nonbasic variables.
    rows: Vec<Vec<IBig>>,
    /// Always positive.
    denominator: IBig,
    basic: Vec<usize>,
    nonbasic: Vec<usize>,
    /// The value of each nonbasic variable.
    nonbasic_values: Vec<IBig>,
    ranges: Vec<Range>,
}

impl Tableau {
    /// Minimises the last of `rows`. Every variable is free until it is restricted.
    pub fn new(rows: Vec<Vec<IBig>>) -> Self {
        let (row_count, column_count) = (rows.len() - 1, rows[0].len());
        Self {
            rows,
            denominator: IBig::ONE,
            basic: (column_count..column_count + row_count).collect(),
            nonbasic: (0..column_count).collect(),
            nonbasic_values: vec![IBig::ZERO; column_count],
            ranges: vec![Range::default(); column_count + row_count],
        }
    }

    pub fn denominator(&self) -> &IBig {
        &self.denominator
    }

    /// A variable's value, times the denominator.
    pub fn value(&self, variable: usize) -> IBig {
        match self.basic.iter().position(|&basic| basic == variable) {
            Some(row) => self.activity(row),
            None => {
                &self.nonbasic_values
                    [self.find_nonbasic_position(variable).expect("it is nonbasic")]
                    * &self.denominator
            }
        }
    }

    /// The objective value, times the denominator.
    pub fn objective(&self) -> IBig {
        self.activity(self.basic.len())
    }

    pub fn is_within(&self, variable: usize, range: &Range) -> bool {
        self.find_violated_bound(&self.value(variable), range).is_none()
    }

    /// Narrows a variable's range. Returns whether the range is still nonempty.
    pub fn restrict(&mut self, variable: usize, Range(lower, upper): &Range) -> bool {
        let (position, range) = (self.find_nonbasic_position(variable), &mut self.ranges[variable]);
        range.0 = range.0.iter().chain(lower).max().cloned();
        range.1 = range.1.iter().chain(upper).min().cloned();
        if let Some(value) = position.map(|position| &mut self.nonbasic_values[position]) {
            *value = range.0.iter().fold(&*value, Ord::max).clone();
            *value = range.1.iter().fold(&*value, Ord::min).clone();
        }
        !matches!(&*range, Range(Some(lower), Some(upper)) if lower > upper)
    }

    /// The dual simplex method. Returns whether there is a solution. If the last one `was_optimal`
    /// so is this; otherwise the objective is ignored.
    pub fn make_feasible(&mut self, was_optimal: bool) -> bool {
        loop {
            let violations = self.basic.iter().enumerate().filter_map(|(row, &variable)| {
                let (bound, is_low) =
                    self.find_violated_bound(&self.activity(row), &self.ranges[variable])?;
                Some((variable, row, bound.clone(), is_low))
            });
            let Some((_, row, bound, is_low)) = violations.min() else { return true };
            let (entries, costs) = (&self.rows[row], &self.rows[self.basic.len()]);
            let candidates = (0..entries.len()).filter(|&position| {
                !entries[position].is_zero()
                    && self.may_move(position, (entries[position] > IBig::ZERO) == is_low)
            });
            let entering = candidates.min_by(|&a, &b| {
                let by_cost = || compare_ratios([&costs[a], &entries[a]], [&costs[b], &entries[b]]);
                let order = if was_optimal { by_cost() } else { Ordering::Equal };
                order.then(self.nonbasic[a].cmp(&self.nonbasic[b]))
            });
            let Some(position) = entering else { return false };
            self.pivot(row, position, bound);
        }
    }

    /// The primal simplex method, from a solution. Returns whether the objective is bounded.
    pub fn optimise(&mut self) -> bool {
        loop {
            let costs = &self.rows[self.basic.len()];
            let improving = (0..costs.len()).filter(|&position| {
                !costs[position].is_zero() && self.may_move(position, costs[position] < IBig::ZERO)
            });
            let Some(position) = improving.min_by_key(|&position| self.nonbasic[position]) else {
                return true;
            };
            let rises = costs[position] < IBig::ZERO;
            let rows = (0..self.basic.len()).filter(|&row| !self.rows[row][position].is_zero());
            let blocking_bounds = rows
                .map(|row| (self.basic[row], Some(row), &self.rows[row][position]))
                .chain([(self.nonbasic[position], None, &self.denominator)])
                .filter_map(|(variable, row, rate)| {
                    let bound = self.bound(variable, (*rate > IBig::ZERO) == rises)?;
                    Some((
                        bound * &self.denominator - self.value(variable),
                        rate,
                        variable,
                        row,
                        bound,
                    ))
                });
            let first = blocking_bounds
                .min_by(|a, b| compare_ratios([&a.0, a.1], [&b.0, b.1]).then(a.2.cmp(&b.2)));
            match first {
                Some((.., Some(row), bound)) => self.pivot(row, position, bound.clone()),
                Some((.., None, bound)) => self.nonbasic_values[position] = bound.clone(),
                None => return false,
            }
        }
    }

    /// The basic variable of `row` becomes nonbasic at `bound`, and the variable at `position` enters.
    fn pivot(&mut self, row: usize, position: usize, bound: IBig) {
        let mut solved: Vec<_> =
            std::mem::take(&mut self.rows[row]).into_iter().map(|entry| -entry).collect();
        let mut pivot = -std::mem::replace(&mut solved[position], self.denominator.clone());
        if pivot < IBig::ZERO {
            solved.iter_mut().chain([&mut pivot]).for_each(|entry| *entry = -&*entry);
        }
        for other in self.rows.iter_mut().filter(|other| !other.is_empty()) {
            let factor = std::mem::take(&mut other[position]);
            for (entry, replacement) in other.iter_mut().zip(&solved) {
                if !(entry.is_zero() && (factor.is_zero() || replacement.is_zero())) {
                    *entry = (&*entry * &pivot + &factor * replacement) / &self.denominator;
                }
            }
        }
        (self.rows[row], self.denominator, self.nonbasic_values[position]) = (solved, pivot, bound);
        std::mem::swap(&mut self.basic[row], &mut self.nonbasic[position]);
    }

    fn activity(&self, row: usize) -> IBig {
        let pairs = self.rows[row].iter().zip(&self.nonbasic_values);
        pairs.filter(|(_, value)| !value.is_zero()).map(|(entry, value)| entry * value).sum()
    }

    /// The bound that a value times the denominator is beyond, and whether it is the lower.
    fn find_violated_bound<'a>(&self, value: &IBig, range: &'a Range) -> Option<(&'a IBig, bool)> {
        match range {
            Range(Some(lower), _) if *value < lower * &self.denominator => Some((lower, true)),
            Range(_, Some(upper)) if *value > upper * &self.denominator => Some((upper, false)),
            _ => None,
        }
    }

    fn bound(&self, variable: usize, is_upper: bool) -> Option<&IBig> {
        let Range(lower, upper) = &self.ranges[variable];
        if is_upper { upper } else { lower }.as_ref()
    }

    fn may_move(&self, position: usize, upwards: bool) -> bool {
        self.bound(self.nonbasic[position], upwards) != Some(&self.nonbasic_values[position])
    }

    fn find_nonbasic_position(&self, variable: usize) -> Option<usize> {
        self.nonbasic.iter().position(|&nonbasic| nonbasic == variable)
    }
}

/// Compares the magnitudes of two fractions.
fn compare_ratios([a, b]: [&IBig; 2], [c, d]: [&IBig; 2]) -> Ordering {
    (a * d).abs().cmp(&(c * b).abs())
}
