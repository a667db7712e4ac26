//! Maps the items of a packing to the variables of the problem.

use orbitope_base::IndexVec;
use orbitope_model::Col;

use super::elimination::{Definition, restore_defined_values};
use crate::packing::{Item, Weight};

/// Turns solutions back into solutions of the problem.
pub(crate) struct Translation {
    /// The solution in which no item is chosen, and each auxiliary variable is at its lower bound.
    pub(super) base_values: IndexVec<Col, f64>,
    pub(super) base_objective: f64,
    pub(super) auxiliary_cols: Vec<Col>,
    pub(super) definitions: Vec<Definition>,
    /// For each item, its variable and the value that choosing it gives.
    pub choices: Vec<(Col, f64)>,
    /// The improvement of the objective for each unit of weight. It is 0 if a row gave the weights.
    pub gain_per_weight: f64,
    /// 1 for a minimisation, and -1 for a maximisation.
    pub sense_sign: f64,
    /// A variable without a cost, some of whose values the reductions have discarded.
    pub zero_cost_col: Option<Col>,
}

impl Translation {
    pub fn objective(&self, weight: Weight) -> f64 {
        self.base_objective - self.sense_sign * self.gain_per_weight * weight as f64
    }

    pub fn is_item_chosen(&self, values: &IndexVec<Col, f64>, item: Item) -> bool {
        let (col, value) = self.choices[item as usize];
        values[col] == value
    }

    /// An item's variable, and its value when the item is chosen or when it is not.
    pub fn value(&self, item: Item, is_chosen: bool) -> (Col, f64) {
        let (col, value) = self.choices[item as usize];
        (col, if is_chosen { value } else { self.base_values[col] })
    }

    /// `auxiliary_values` are measured from the variables' lower bounds.
    pub fn restore_values(
        &self,
        chosen: impl IntoIterator<Item = Item>,
        auxiliary_values: &[i64],
    ) -> IndexVec<Col, f64> {
        let mut values = self.base_values.clone();
        for (col, value) in chosen.into_iter().map(|item| self.choices[item as usize]) {
            values[col] = value;
        }
        for (&col, &value) in self.auxiliary_cols.iter().zip(auxiliary_values) {
            values[col] += value as f64;
        }
        restore_defined_values(&self.definitions, &mut values);
        // Adding zero turns negative zero into zero.
        values.iter_mut().for_each(|value| *value += 0.0);
        values
    }
}
