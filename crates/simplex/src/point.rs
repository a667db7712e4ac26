//! The primal side of the current basis: which variables are basic, and the values of all
//! variables.

use orbitope_base::SparseEntry;
use orbitope_model::{BasisStatus, Bounds};

use crate::blocks::dot;
use crate::factor::Factor;
use crate::far_bounds::BoundFilter;
use crate::program::Program;
use crate::tolerances::NEGLIGIBLE;

/// The directions in which a nonbasic variable can move.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MoveDirections(u8);

impl MoveDirections {
    #[inline]
    pub fn new(can_increase: bool, can_decrease: bool) -> Self {
        Self(u8::from(can_increase) | u8::from(can_decrease) << 1)
    }

    /// Whether the variable can move at all.
    #[inline]
    pub fn any(self) -> bool {
        self.0 != 0
    }

    /// Whether it can move in one of the directions of `other`.
    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether the variable can move the way that the sign of `direction` points.
    #[inline]
    pub fn allows(self, direction: f64) -> bool {
        self.0 >> u8::from(direction.is_sign_negative()) & 1 != 0
    }
}

/// A basic variable's value, beside a copy of its bounds so that one cache line holds both.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BasicValue {
    pub value: f64,
    pub bounds: Bounds,
}

impl BasicValue {
    /// How far outside its bounds the value is. It is negative inside.
    #[inline]
    pub fn violation(&self) -> f64 {
        let (below, above) = (self.bounds.lower - self.value, self.value - self.bounds.upper);
        if below > above { below } else { above }
    }
}

/// A basic solution under the *working* bounds, which a solve may change temporarily.
#[derive(Clone, Debug, Default)]
pub(crate) struct Point {
    /// Every variable's status. The rest is derived from this by [`rebuild`](Self::rebuild).
    pub statuses: Vec<BasisStatus>,
    /// The variable at each position of the basis.
    pub basic: Vec<usize>,
    /// The value of each basic variable, by position.
    pub basic_values: Vec<BasicValue>,
    /// Turns the program's bounds into working bounds.
    pub bound_filter: BoundFilter,
    /// The position of each variable that is basic.
    positions: Vec<u32>,
    bounds: Vec<Bounds>,
    /// The value of each nonbasic variable, and zero for the basic ones.
    nonbasic_values: Vec<f64>,
    all_move_directions: Vec<MoveDirections>,
    /// Moves of nonbasic variables that the basic values do not reflect yet.
    pending: Vec<SparseEntry>,
    /// Whether any working bound differs from the program's.
    is_modified: bool,
    residual: Vec<SparseEntry>,
}

impl Point {
    /// Derives everything from the statuses. Basic values are zero until they are refined.
    pub fn rebuild(&mut self, program: &Program) {
        let count = program.variable_count();
        self.bounds.clear();
        self.bounds
            .extend(program.bounds.iter().map(|&bounds| self.bound_filter.relax_bounds(bounds)));
        self.is_modified = false;
        self.positions.resize(count, 0);
        self.nonbasic_values.resize(count, 0.0);
        self.all_move_directions.resize(count, MoveDirections::default());
        for var in 0..count {
            self.set_status(var, self.statuses[var]);
        }
        self.renumber_basic_variables();
    }

    /// Renumbers the basic variables. Their values are zero until they are refined.
    pub fn renumber_basic_variables(&mut self) {
        self.basic.clear();
        self.basic.extend(
            (0..self.statuses.len()).filter(|&var| self.statuses[var] == BasisStatus::Basic),
        );
        self.basic_values.clear();
        for (position, &var) in self.basic.iter().enumerate() {
            self.positions[var] = position as u32;
            self.basic_values.push(BasicValue { value: 0.0, bounds: self.bounds[var] });
        }
    }

    pub fn position(&self, var: usize) -> Option<usize> {
        (self.statuses[var] == BasisStatus::Basic).then(|| self.positions[var] as usize)
    }

    pub fn value(&self, var: usize) -> f64 {
        self.position(var)
            .map_or(self.nonbasic_values[var], |position| self.basic_values[position].value)
    }

    /// The sum of each variable's value times its entry in `costs`.
    pub fn objective(&self, costs: &[f64]) -> f64 {
        let basic = self.basic.iter().zip(&self.basic_values);
        dot(costs, &self.nonbasic_values)
            + basic.map(|(&var, basic)| costs[var] * basic.value).sum::<f64>()
    }

    pub fn bounds(&self, var: usize) -> Bounds {
        self.bounds[var]
    }

    pub fn all_bounds(&self) -> &[Bounds] {
        &self.bounds
    }

    /// Returns the largest absolute value of a basic variable.
    pub fn compute_max_basic_value(&self) -> f64 {
        let sizes = self.basic_values.iter().map(|basic| basic.value.abs());
        sizes.fold(0.0, |max, size| if size > max { size } else { max })
    }

    pub fn all_move_directions(&self) -> &[MoveDirections] {
        &self.all_move_directions
    }

    /// The distance between a variable's bounds.
    pub fn range(&self, var: usize) -> f64 {
        self.bounds[var].upper - self.bounds[var].lower
    }

    /// The bound of a variable that is nearer to `value`.
    pub fn find_nearest_bound(&self, var: usize, value: f64) -> BasisStatus {
        let Bounds { lower, upper } = self.bounds[var];
        if upper - value < value - lower { BasisStatus::AtUpper } else { BasisStatus::AtLower }
    }

    pub fn is_feasible(&self, tolerance: f64) -> bool {
        self.basic_values.iter().all(|basic| basic.violation() <= tolerance)
    }

    /// Gives a variable the status nearest to `requested_status` that its bounds allow, and returns
    /// how far that moves it. The caller must update the basic values.
    #[inline]
    pub fn set_status(&mut self, var: usize, requested_status: BasisStatus) -> f64 {
        let Bounds { lower, upper } = self.bounds[var];
        let (status, value, move_directions) =
            match (requested_status, lower.is_finite(), upper.is_finite()) {
                (BasisStatus::Basic, ..) => (requested_status, 0.0, MoveDirections::default()),
                (_, false, false) => (BasisStatus::Free, 0.0, MoveDirections::new(true, true)),
                (BasisStatus::AtUpper, _, true) | (_, false, true) => {
                    (BasisStatus::AtUpper, upper, MoveDirections::new(false, lower < upper))
                }
                _ => (BasisStatus::AtLower, lower, MoveDirections::new(lower < upper, false)),
            };
        (self.statuses[var], self.all_move_directions[var]) = (status, move_directions);
        value - std::mem::replace(&mut self.nonbasic_values[var], value)
    }

    /// Loads `values`, even if a nonbasic variable is then *superbasic*: between its bounds.
    /// Only crossover does this.
    pub fn load_values(&mut self, values: &[f64]) {
        for (var, &value) in values.iter().enumerate() {
            let Bounds { lower, upper } = self.bounds[var];
            if let Some(position) = self.position(var) {
                self.basic_values[position].value = value;
            } else if lower < value && value < upper {
                (self.nonbasic_values[var], self.all_move_directions[var]) =
                    (value, MoveDirections::new(true, true));
            } else {
                self.set_status(var, self.find_nearest_bound(var, value));
            }
        }
    }

    /// Whether a nonbasic variable is between its bounds.
    pub fn is_superbasic(&self, var: usize) -> bool {
        self.all_move_directions[var].allows(1.0) && self.all_move_directions[var].allows(-1.0)
    }

    /// Like [`set_status`](Self::set_status), but leaves the basic values to
    /// [`apply_pending_moves`](Self::apply_pending_moves).
    pub fn queue_status_change(&mut self, var: usize, requested_status: BasisStatus) {
        let distance = self.set_status(var, requested_status);
        if distance != 0.0 {
            self.pending.push(SparseEntry::new(var, distance));
        }
    }

    /// Updates the working bounds after a change in the program's bounds.
    pub fn set_bounds(&mut self, var: usize, bounds: Bounds) {
        let relaxed = self.bound_filter.relax_bounds(bounds);
        self.set_working_bounds(var, relaxed);
    }

    fn set_working_bounds(&mut self, var: usize, bounds: Bounds) {
        self.bounds[var] = bounds;
        match self.position(var) {
            Some(position) => self.basic_values[position].bounds = bounds,
            None => self.queue_status_change(var, self.statuses[var]),
        }
    }

    /// Changes a variable's working bounds until they are [restored](Self::restore_bounds).
    pub fn modify_bounds(&mut self, var: usize, bounds: Bounds) {
        self.is_modified = true;
        self.set_working_bounds(var, bounds);
    }

    pub fn restore_bounds(&mut self, program: &Program) {
        if std::mem::take(&mut self.is_modified) {
            self.reload_bounds(program);
        }
    }

    /// Derives all working bounds from the program's.
    pub fn reload_bounds(&mut self, program: &Program) {
        for (var, &bounds) in program.bounds.iter().enumerate() {
            if self.bounds[var] != bounds {
                self.set_bounds(var, bounds);
            }
        }
    }

    /// Makes `entering` basic at `position`, `step` from where it was. Its predecessor leaves for
    /// `bound_status`.
    pub fn apply_pivot(
        &mut self,
        position: usize,
        entering: usize,
        step: f64,
        bound_status: BasisStatus,
    ) {
        let leaving = std::mem::replace(&mut self.basic[position], entering);
        let value = self.nonbasic_values[entering] + step;
        self.basic_values[position] = BasicValue { value, bounds: self.bounds[entering] };
        self.positions[entering] = position as u32;
        self.set_status(entering, BasisStatus::Basic);
        self.set_status(leaving, bound_status);
    }

    /// Moves the basic values as a nonbasic variable with this tableau `column` moves by `step`.
    pub fn apply_step(&mut self, column: &[SparseEntry], step: f64) {
        column
            .iter()
            .for_each(|entry| self.basic_values[entry.index()].value -= step * entry.value);
    }

    /// Applies the pending moves to the basic values. Returns the sum of the changes' sizes, if
    /// there were moves.
    pub fn apply_pending_moves(&mut self, program: &Program, factor: &mut Factor) -> Option<f64> {
        if self.pending.is_empty() {
            return None;
        }
        let mut forward = factor.begin_forward_solve();
        for moved in self.pending.drain(..) {
            forward.add(0, &program.columns[moved.index()], moved.value);
        }
        let mut size = 0.0;
        forward.solve(|position, [change]| {
            self.basic_values[position].value -= change;
            size += change.abs();
        });
        Some(size)
    }

    /// Corrects the basic values by one step of iterative refinement.
    /// Returns the maximum residual before the step, relative to the values if those are large.
    pub fn refine_values(&mut self, program: &Program, factor: &mut Factor) -> f64 {
        self.pending.clear();
        let mut size = 1.0;
        for (&var, basic) in self.basic.iter().zip(&self.basic_values) {
            self.nonbasic_values[var] = basic.value;
            size = basic.value.abs().max(size);
        }
        let (values, activities) = self.nonbasic_values.split_at(program.column_count());
        let mut max_residual = 0.0;
        self.residual.clear();
        for (row, (entries, activity)) in program.rows.iter().zip(activities).enumerate() {
            let sum: f64 = entries.iter().map(|entry| entry.value * values[entry.index()]).sum();
            let residual = sum - activity;
            if residual.abs() > NEGLIGIBLE {
                self.residual.push(SparseEntry::new(row, residual));
                max_residual = residual.abs().max(max_residual);
            }
        }
        self.basic.iter().for_each(|&var| self.nonbasic_values[var] = 0.0);
        let mut forward = factor.begin_forward_solve();
        forward.add(0, &self.residual, 1.0);
        forward.solve(|position, [change]| self.basic_values[position].value -= change);
        max_residual / size
    }
}
